"""A block's yield as plain values, which can be kept until something that it rests on changes."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from detection.crops import CROPS
from orchards.core import readiness
from orchards.core.estimating.uncertain import Uncertain, total
from orchards.harvest.lots import Lot, Named
from orchards.harvest.pairing import Pair
from orchards.register.listing import Spot

MORE = 6  # hand counts


class Basis(TextChoices):
    SEEN = "seen", _("not calibrated")
    CARRIED = "carried", _("calibration carried over")
    CALIBRATED = "calibrated", _("calibrated")


class Change(NamedTuple):
    """In the fruit seen on the trees that were scanned alike before."""

    since: date
    trees: int
    before: int
    now: int

    @property
    def share(self) -> float:
        return self.now / self.before - 1


def summed(figures: Iterable[Uncertain | None]) -> Uncertain | None:
    known = [figure for figure in figures if figure]
    return total(known) if known else None


class OfLots:
    """The figures of any lots together."""

    lots: list[Lot]
    area_ha: float | None  # that they cover

    @cached_property
    def fruit(self) -> Uncertain | None:
        return summed(lot.fruit for lot in self.lots)

    @cached_property
    def kg(self) -> Uncertain | None:
        return summed(lot.kg for lot in self.lots)

    @property
    def t_per_ha(self) -> Uncertain | None:
        return self.kg * (0.001 / self.area_ha) if self.kg and self.area_ha else None

    @property
    def picked_kg(self) -> float:
        return sum(lot.picked_kg for lot in self.lots)

    @property
    def remaining_kg(self) -> float | None:
        return max(self.kg.value - self.picked_kg, 0) if self.kg else None

    @property
    def is_before_drop(self) -> bool:
        return not all(lot.stays or lot.is_finished for lot in self.lots)


@dataclass(frozen=True)
class Estimate(OfLots):
    block: Named
    crop: str
    season: int
    seasons: list[int]  # all that the block has
    lots: list[Lot]
    area_ha: float | None
    basis: Basis
    scanned_on: date | None
    seen: int
    seen_kg: float
    change: Change | None
    trees: int  # that the figures cover
    trees_listed: int
    trees_scanned: int
    trees_scanned_alike: int
    bearing_trees: int | None
    rows_missed: list[str]  # by the latest scan
    seen_per_tree: float
    factor: float | None  # fruit that hangs for each fruit seen
    group: list[Named]  # the blocks whose hand counts it rests on, itself among them
    hand_counts: list[Pair]  # its own
    sample_size: int  # the group's that are used
    likely_slips: list[int]  # ids of hand counts
    margins: tuple[float, float] | None  # half the interval of its fruit, as a share: now, and with MORE hand counts
    trees_to_count: list[Spot]  # the rest of the advised sample

    @property
    def is_fruit(self) -> bool:
        return CROPS[self.crop].is_fruit

    @property
    def is_whole_block(self) -> bool:
        return self.bearing_trees is not None and self.trees >= self.bearing_trees

    @property
    def is_finished(self) -> bool:
        return all(lot.is_finished for lot in self.lots)

    @cached_property
    def stages(self) -> readiness.Stages:
        return readiness.summed([lot.stages for lot in self.lots])

    @property
    def has_densities(self) -> bool:
        """Quadrats have given a factor, and the area of a section."""
        return bool(self.factor) and any(pair.section_m2 and not pair.unused for pair in self.hand_counts)

    @property
    def gains_by_counting(self) -> bool:
        return bool(self.margins and self.margins[0] - self.margins[1] >= 0.01)

    @property
    def tallies(self) -> list[int | None]:
        return [lot.tally for lot in self.lots]

    @property
    def is_tallied(self) -> bool:
        return all(self.tallies)
