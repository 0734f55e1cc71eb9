"""Working a block's estimate out from its evidence."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from detection.arrays import Array
from orchards.core.estimating import sampling
from orchards.core.estimating.calibration import LEAST_FOR_INTERVAL, likely_slips
from orchards.core.estimating.totals import Total, margin_with_more, part_of, totals
from orchards.core.readiness import Stages
from orchards.core.scans import NONE
from orchards.counting.standing import seasons_of, standing
from orchards.harvest import factors, rescans
from orchards.harvest.colouring import Colouring
from orchards.harvest.estimates import MORE, Basis, Estimate
from orchards.harvest.evidence import Evidence
from orchards.harvest.lots import Lot, Named, Picked, Window
from orchards.models import Block
from orchards.register.listing import Spot

ADVISED_IN_A_GROUP = 18  # hand counts


@dataclass(frozen=True)
class Working:
    evidence: Evidence
    total: Total | None
    group: Sequence[Evidence]

    @cached_property
    def colourings(self) -> list[Colouring]:
        """One for each lot."""
        evidence, covered = self.evidence, self.evidence.is_covered
        grown = {one: which & covered for one, which in evidence.standing.by_cultivar.items() if which[covered].any()}
        return [Colouring(evidence, *lot) for lot in (grown or {evidence.block.cultivar: covered}).items()]

    @cached_property
    def lots(self) -> list[Lot]:
        trees = self.evidence.trees
        by_tree = (self.total.by_tree if self.total else np.nan_to_num(self.evidence.counts.camera))[: len(trees)]
        sizes = np.array([by_tree[one.is_of_lot[trees]].sum() for one in self.colourings]) + 1e-9
        return [self._lot(part, sizes / sizes.sum()) for part in range(len(sizes))]

    def _lot(self, part: int, shares: Array) -> Lot:
        evidence, block, colouring = self.evidence, self.evidence.block, self.colourings[part]
        cultivar, grown, ripening = colouring.cultivar, [one.cultivar for one in self.colourings], colouring.ripening
        picks = [
            Picked(
                pick.day,
                pick.weight_kg * (1 if cultivar and pick.cultivar == cultivar else float(shares[part])),
                pick.is_last,
                number >= evidence.picks_before_scan,
            )
            for number, pick in enumerate(evidence.picks)
            if pick.cultivar == cultivar or not pick.cultivar or pick.cultivar not in grown
        ]
        current = np.where(colouring.is_of_lot, evidence.standing.current, NONE)
        return Lot(
            block=Named(block.id, block.name),
            cultivar=Named(cultivar.id, cultivar.name) if cultivar else None,
            is_of_whole_block=evidence.standing.bearing_trees is not None,
            share_of_trees=int(colouring.is_of_lot.sum()) / max(len(evidence.trees), 1),
            scanned_fruit=self.total and part_of(self.total.fruit, shares, part, block.id),
            weight_g=factors.weight_g(evidence, cultivar),
            stays=factors.stays(evidence, cultivar, ripening and Window.of(ripening).day),
            picks=picks,
            stages=colouring.stages_of(current) if colouring.rounds else Stages(),
            rounds=[(one.day, colouring.stages_of(one.scans)) for one in colouring.rounds],
            tally=colouring.tally and colouring.tally[0].id,
            ripening=ripening,
            holds_days=factors.holds_days(cultivar, ripening),
        )

    @cached_property
    def factor(self) -> float | None:
        camera = self.evidence.counts.camera
        return self.total.fruit.value / len(camera) / np.nanmean(camera) if self.total and np.nansum(camera) else None

    def estimate(self) -> Estimate:
        evidence, stands, block = self.evidence, self.evidence.standing, self.evidence.block
        sample, camera = [pair for one in self.group for pair in one.sample], evidence.counts.camera
        slips = likely_slips(*np.array([(pair.camera, pair.fruit) for pair in sample], float).reshape(-1, 2).T)
        now, later = (self.total and margin_with_more(self.total.fruit, len(sample), more) for more in (0, MORE))
        is_own = evidence.sample and all(pair.is_current for pair in evidence.sample)
        scanned, alike = int(stands.is_scanned.sum()), int((evidence.scans != NONE).sum())
        trees = len(camera) if self.total else scanned
        seen = [int(np.nansum(stands.fruit[one.is_of_lot])) for one in self.colourings]
        advised = min(max(-(-ADVISED_IN_A_GROUP // len(self.group)), LEAST_FOR_INTERVAL), sampling.ADVISED_HAND_COUNTS)
        return Estimate(
            block=Named(block.id, block.name),
            crop=block.crop,
            season=stands.season,
            seasons=seasons_of(block).known,
            lots=self.lots,
            area_ha=block.area_ha if trees >= (stands.bearing_trees or np.inf) else None,
            basis=Basis.SEEN if not self.total else Basis.CALIBRATED if is_own else Basis.CARRIED,
            scanned_on=evidence.scanned_on,
            seen=sum(seen),
            seen_kg=sum(fruit * lot.weight_g.figure.value for fruit, lot in zip(seen, self.lots, strict=True)) / 1000,
            change=rescans.change_of(stands),
            trees=trees,
            trees_listed=len(stands.trees),
            trees_scanned=scanned,
            trees_scanned_alike=alike,
            bearing_trees=stands.bearing_trees,
            rows_missed=rescans.rows_missed(stands),
            seen_per_tree=float(np.nansum(camera)) / max(alike, 1),
            factor=self.factor,
            group=[Named(one.block.id, one.block.name) for one in self.group],
            hand_counts=evidence.hand_counts,
            sample_size=len(sample),
            likely_slips=[sample[index].id for index in np.flatnonzero(slips)],
            margins=(now, min(now, later)) if now and later else None,
            trees_to_count=self.to_count(advised),
        )

    def to_count(self, in_all: int) -> list[Spot]:
        counts = self.evidence.counts
        counted = np.flatnonzero(np.asarray(counts.is_current))
        return self._as_walked(sampling.to_count(self._labels, counts.camera, counts.places, in_all, counted))

    def to_photograph(self, count: int) -> list[Spot]:
        """Of the register; none if the block has none."""
        if not self.evidence.block.has_register:
            return []
        return self._as_walked(sampling.to_photograph(self._labels, self.evidence.places, count))

    @property
    def _labels(self) -> list[str]:
        return [self.evidence.standing.trees.labels[tree] for tree in self.evidence.trees.tolist()]

    def _as_walked(self, chosen: Array) -> list[Spot]:
        ordered = sorted(chosen, key=lambda index: tuple(self.evidence.places[index]))
        return [self.evidence.standing.trees.spot(self.evidence.trees[index]) for index in ordered]


def workings(blocks: Sequence[Block], season: int | None = None) -> list[Working]:
    """By default each in its latest season. Blocks of a group share hand counts if they were scanned alike."""
    groups, found = defaultdict(list), {}
    for block in blocks:
        evidence = Evidence(standing(block, season))
        name = block.calibration_group.casefold() if evidence.kind else ""
        groups[name or block.id, block.crop, evidence.standing.season, evidence.kind].append(evidence)
    for (name, crop, of_season, kind), asked in groups.items():
        members, ids = asked, [one.block.id for one in asked]
        if isinstance(name, str):
            others = asked[0].block.peers.filter(crop=crop).exclude(id__in=ids)
            peers = (Evidence(standing(peer, of_season)) for peer in others)
            members = sorted([*asked, *(peer for peer in peers if peer.kind == kind)], key=lambda one: one.block.id)
        for evidence, fruit in zip(members, totals([one.counts for one in members]), strict=True):
            if evidence.block.id in ids:
                found[evidence.block.id] = Working(evidence, fruit, members)
    return [found[block.id] for block in blocks]


def working_of(block: Block, season: int | None = None) -> Working:
    return workings([block], season)[0]
