"""A lot is one cultivar in one block: what is weighed, watched and picked together."""

import math
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple, Self

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from orchards.core.estimating.uncertain import Uncertain
from orchards.core.readiness import Stages
from orchards.core.ripening import Method, Ripening

METHODS = {
    Method.SCANS: _("from repeated scans"),
    Method.ONE_SCAN: _("from one scan"),
    Method.BLOOM: _("from the bloom date"),
}


class Named(NamedTuple):
    """A block or a cultivar."""

    id: int
    name: str

    def __str__(self) -> str:
        return self.name


class Origin(TextChoices):
    WEIGHED = "weighed", _("weighed in this block")
    WEIGHED_ELSEWHERE = "weighed elsewhere", _("weighed in another block or season")
    STATED = "stated", _("your own figure")
    STARTING = "starting value", _("starting value")
    TAGS = "tagged panicles", _("from tagged panicles")
    SEASONS = "earlier seasons", _("from earlier seasons")


class Factor(NamedTuple):
    figure: Uncertain
    origin: Origin


class Window(NamedTuple):
    """Of the day on which half the fruit is ready."""

    day: date
    earliest: date
    latest: date
    method: Method

    @classmethod
    def of(cls, ripening: Ripening) -> Self:
        earliest, latest = math.floor(ripening.window[0]), math.ceil(ripening.window[1])
        day = date.fromordinal(round(ripening.day))
        return cls(day, date.fromordinal(earliest), date.fromordinal(latest), ripening.method)

    @property
    def label(self) -> str:
        return str(METHODS[self.method])


class Picked(NamedTuple):
    """A lot's share of a pick."""

    day: date
    kg: float
    is_last: bool
    is_since_scan: bool


@dataclass(frozen=True)
class Lot:
    block: Named
    cultivar: Named | None
    is_of_whole_block: bool  # or only of the trees photographed
    share_of_trees: float
    scanned_fruit: Uncertain | None  # that hung when it was scanned; None until it is calibrated
    weight_g: Factor
    stays: Factor | None
    picks: list[Picked]
    stages: Stages
    rounds: list[tuple[date, Stages]]
    tally: int | None  # the id of the one that corrects its stages
    ripening: Ripening | None
    holds_days: int  # that its ready fruit stays good on the tree

    @cached_property
    def window(self) -> Window | None:
        return self.ripening and Window.of(self.ripening)

    @property
    def picked_kg(self) -> float:
        return sum(pick.kg for pick in self.picks)

    @property
    def picked_since_scan_kg(self) -> float:
        return sum(pick.kg for pick in self.picks if pick.is_since_scan)

    @property
    def is_finished(self) -> bool:
        return bool(self.picks) and self.picks[-1].is_last

    @cached_property
    def before_drop_kg(self) -> Uncertain | None:
        return self.scanned_fruit and self.scanned_fruit * self.weight_g.figure * 0.001

    @cached_property
    def kg(self) -> Uncertain | None:
        """The season's: what was picked, and what remains."""
        if not self.before_drop_kg or self.is_finished:
            return self.before_drop_kg and Uncertain(self.picked_kg, least=self.picked_kg)
        scanned = self.before_drop_kg * self.stays.figure if self.stays else self.before_drop_kg
        remaining = max(scanned.value - self.picked_since_scan_kg, 0)
        return replace(scanned, value=self.picked_kg + remaining, least=self.picked_kg)

    @property
    def remaining_kg(self) -> float | None:
        return self.kg.value - self.picked_kg if self.kg else None

    @property
    def fruit(self) -> Uncertain | None:
        """What hangs now."""
        if not self.scanned_fruit or not self.picks:
            return self.scanned_fruit
        if self.is_finished:
            return Uncertain(0)
        picked = Uncertain(1000 * self.picked_since_scan_kg / self.weight_g.figure.value**2) * self.weight_g.figure
        left = self.scanned_fruit + picked * -1
        return replace(left, value=max(left.value, 0), least=0)
