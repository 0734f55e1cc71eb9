"""A block's yield, with what it rests on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from natsort import natsorted

from orchards.core import readiness
from orchards.core.estimating import sampling
from orchards.core.estimating.calibration import LEAST_FOR_INTERVAL, likely_slips
from orchards.core.estimating.totals import Total, margin_with_more, part_of, totals
from orchards.core.estimating.uncertain import Uncertain, total
from orchards.counting.standing import Standing, TreeStanding, standing
from orchards.harvest.evidence import Evidence
from orchards.harvest.lots import Lot
from orchards.harvest.pairing import Pair
from orchards.models import Block, ColourTally, Farm, HandCount

ADVISED_IN_A_GROUP, MORE = 18, 6  # hand counts


class Basis(TextChoices):
    SEEN = "seen", _("not calibrated")
    CARRIED = "carried", _("calibration carried over")
    CALIBRATED = "calibrated", _("calibrated")


def summed(figures: Iterable[Uncertain | None]) -> Uncertain | None:
    known = [figure for figure in figures if figure]
    return total(known) if known else None


@dataclass(frozen=True)
class Estimate:
    evidence: Evidence
    total: Total | None
    group: Sequence[Evidence]  # the blocks whose hand counts it rests on, itself among them

    @property
    def standing(self) -> Standing:
        return self.evidence.standing

    @property
    def block(self) -> Block:
        return self.standing.block

    @cached_property
    def seen(self) -> int:
        return sum(scan.fruit for _, scan in self.standing.scanned)

    @property
    def seen_kg(self) -> float:
        grams = {lot.cultivar: lot.weight_g.figure.value for lot in self.lots}
        return sum(scan.fruit * grams[entry.cultivar] for entry, scan in self.standing.scanned) / 1000

    @property
    def trees_scanned(self) -> int:
        return len(self.standing.scanned)

    @property
    def scanned_on(self) -> date | None:
        return self.evidence.scanned_on

    @property
    def basis(self) -> Basis:
        is_own = self.evidence.sample and all(pair.is_current for pair in self.evidence.sample)
        return Basis.SEEN if not self.total else Basis.CALIBRATED if is_own else Basis.CARRIED

    @property
    def trees(self) -> int:
        """How many the figures cover."""
        return len(self.evidence.counts.camera) if self.total else self.trees_scanned

    @property
    def is_whole_block(self) -> bool:
        return self.standing.bearing_trees is not None and self.trees >= self.standing.bearing_trees

    @cached_property
    def lots(self) -> list[Lot]:
        numbers, trees = defaultdict(list), self.evidence.trees
        for number, entry in enumerate(trees):
            numbers[entry.cultivar].append(number)
        numbers = numbers or {self.block.cultivar: []}  # type: ignore[assignment]
        by_tree = self.total.by_tree if self.total else np.nan_to_num(self.evidence.counts.camera)
        sizes = np.array([by_tree[some].sum() for some in numbers.values()]) + 1e-9
        shares, lots = sizes / sizes.sum(), []
        for part, (cultivar, some) in enumerate(numbers.items()):
            picks = [
                (pick, pick.weight_kg * (1 if cultivar and pick.cultivar == cultivar else float(shares[part])))
                for pick in self.evidence.picks
                if pick.cultivar == cultivar or not pick.cultivar or pick.cultivar not in numbers
            ]
            fruit = self.total and part_of(self.total.fruit, shares, part, self.block.id)
            lots.append(Lot(self.evidence, cultivar, [trees[number] for number in some], fruit, picks))
        return lots

    @cached_property
    def fruit(self) -> Uncertain | None:
        return summed(lot.fruit for lot in self.lots)

    @cached_property
    def kg(self) -> Uncertain | None:
        return summed(lot.kg for lot in self.lots)

    @property
    def area_ha(self) -> float | None:
        """That the figures cover."""
        return self.block.area_ha if self.is_whole_block else None

    @property
    def t_per_ha(self) -> Uncertain | None:
        return self.kg * (0.001 / self.area_ha) if self.kg and self.area_ha else None

    @property
    def picked_kg(self) -> float:
        return sum(pick.weight_kg for pick in self.evidence.picks)

    @property
    def remaining_kg(self) -> float | None:
        return max(self.kg.value - self.picked_kg, 0) if self.kg else None

    @property
    def is_finished(self) -> bool:
        return all(lot.is_finished for lot in self.lots)

    @property
    def is_before_drop(self) -> bool:
        return not all(lot.stays or lot.is_finished for lot in self.lots)

    @cached_property
    def stages(self) -> readiness.Stages:
        return readiness.summed([lot.stages for lot in self.lots])

    @property
    def is_tallied(self) -> bool:
        return all(lot.colouring.tally for lot in self.lots)

    @property
    def tallies_used(self) -> list[ColourTally]:
        return [lot.colouring.tally[0] for lot in self.lots if lot.colouring.tally]

    @property
    def seen_per_tree(self) -> float:
        return float(np.nanmean(self.evidence.counts.camera))

    @property
    def factor(self) -> float | None:
        """Fruit that hangs for each fruit seen."""
        return self.total.fruit.value / self.trees / self.seen_per_tree if self.total and self.seen_per_tree else None

    @property
    def per_m2_for_each_seen(self) -> float | None:
        """What turns a count into a density, once quadrats have given a factor and the area of a section."""
        counts = [pair.hand for pair in self.evidence.sample if pair.hand.method == HandCount.Method.QUADRAT]
        return (
            self.factor / float(np.mean([count.measurements["section_m2"] for count in counts]))
            if self.factor and counts
            else None
        )

    @cached_property
    def sample(self) -> list[Pair]:
        return [pair for evidence in self.group for pair in evidence.sample]

    @cached_property
    def likely_slips(self) -> list[int]:
        """Ids of hand counts."""
        counts = np.array([(pair.scan and pair.scan.fruit, pair.hand.fruit) for pair in self.sample], float).reshape(
            -1, 2
        )
        return [self.sample[index].hand.id for index in np.flatnonzero(likely_slips(*counts.T))]

    @property
    def margins(self) -> tuple[float, float] | None:
        """Half the interval of its fruit, as a share: now, and with MORE hand counts."""
        now, later = (self.total and margin_with_more(self.total.fruit, len(self.sample), more) for more in (0, MORE))
        return (now, later) if now and later else None

    @cached_property
    def trees_to_count(self) -> list[TreeStanding]:
        """The rest of the advised sample."""
        shared = max(-(-ADVISED_IN_A_GROUP // len(self.group)), LEAST_FOR_INTERVAL)
        return self.to_count(min(shared, sampling.ADVISED_HAND_COUNTS))

    def to_count(self, in_all: int) -> list[TreeStanding]:
        counts, trees = self.evidence.counts, self.evidence.trees
        counted = np.flatnonzero(np.asarray(counts.is_current))
        chosen = sampling.to_count([entry.tree.label for entry in trees], counts.camera, counts.places, in_all, counted)
        return [trees[index] for index in sorted(chosen, key=lambda index: tuple(counts.places[index]))]

    def to_photograph(self, count: int) -> list[TreeStanding]:
        """Of the register; none if the block has none."""
        trees, places = self.evidence.trees if self.block.has_register else [], self.evidence.places
        chosen = sampling.to_photograph([entry.tree.label for entry in trees], places[: len(trees)], count)
        return [trees[index] for index in sorted(chosen, key=lambda index: tuple(places[index]))]


def estimates(blocks: Sequence[Block], season: int | None = None) -> list[Estimate]:
    """By default each in its latest season. Blocks of a group share hand counts if they were scanned alike."""
    groups = defaultdict(list)
    for block in blocks:
        evidence = Evidence(standing(block, season))
        name = block.calibration_group.casefold() if evidence.kind else ""
        groups[name or block.id, block.crop, evidence.standing.season, evidence.kind].append(evidence)
    found = {}
    for (name, crop, of_season, kind), members in groups.items():
        if isinstance(name, str):
            others = members[0].block.farm.blocks.filter(
                calibration_group__iexact=members[0].block.calibration_group, crop=crop
            )
            peers = (
                Evidence(standing(peer, of_season)) for peer in others.exclude(id__in=[one.block.id for one in members])
            )
            members = sorted([*members, *(peer for peer in peers if peer.kind == kind)], key=lambda one: one.block.id)
        for evidence, fruit in zip(members, totals([one.counts for one in members]), strict=True):
            found[evidence.block.id, of_season] = Estimate(evidence, fruit, members)
    asked = {one.block.id: one.standing.season for members in groups.values() for one in members}
    return [found[block.id, asked[block.id]] for block in blocks]


def farm_estimates(farm: Farm, season: int | None = None) -> list[Estimate]:
    return estimates(natsorted(farm.blocks.all(), key=str), season)


def estimate_of(block: Block, season: int | None = None) -> Estimate:
    return estimates([block], season)[0]
