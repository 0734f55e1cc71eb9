"""How a cultivar of a block is colouring, from scan to scan."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db.models import Q

from detection.arrays import Array
from detection.crops import CROPS
from orchards.core import readiness, ripening
from orchards.core.ripening import Ripening
from orchards.core.scans import NONE, of_each
from orchards.counting.standing import picking_colours
from orchards.harvest.evidence import Evidence
from orchards.models import ColourTally, Cultivar

ONE_ROUND_DAYS = 2  # scans this close are one look at the block
LEAST_COVER = 0.25  # of the trees in the fullest round
TALLY_WITHIN_DAYS = 3


class Round(NamedTuple):
    day: date
    picks_before: int
    scans: Array  # each of the block's trees', or NONE

    @property
    def trees(self) -> int:
        return int((self.scans != NONE).sum())


def latest_of(*scans: Array) -> Array:
    """By tree, since a tree's scans are numbered oldest first."""
    return np.max(scans, axis=0)


@dataclass(frozen=True)
class Colouring:
    evidence: Evidence
    cultivar: Cultivar | None
    is_of_lot: Array  # by tree

    @property
    def ready_from(self) -> float:
        return picking_colours(self.cultivar)[0]

    def counts_of(self, scans: Array) -> Array:
        """Their fruit together, in each bin."""
        return self.evidence.standing.scans.ripeness[scans[scans != NONE]].sum(0)

    @cached_property
    def rounds(self) -> list[Round]:
        standing, scans, rounds = self.evidence.standing, self.evidence.standing.scans, list[Round]()
        stands = scans.finished | (standing.current[scans.tree] == np.arange(len(scans)))
        stands &= self.is_of_lot[scans.tree] & CROPS[standing.block.crop].is_fruit
        for day in np.unique(scans.day[stands]).tolist():
            that_day, by_tree = np.flatnonzero(stands & (scans.day == day)), np.full(len(standing.trees), NONE)
            by_tree[scans.tree[that_day]] = that_day
            one = Round(date.fromordinal(day), int(self.evidence.picks_before(day)), by_tree)
            last = rounds[-1] if rounds else None
            if last and (one.day - last.day).days <= ONE_ROUND_DAYS and one.picks_before == last.picks_before:
                fuller = one if one.trees >= last.trees else last
                rounds[-1] = fuller._replace(scans=latest_of(last.scans, one.scans))
            else:
                rounds.append(one)
        fullest = max((one.trees for one in rounds), default=0)
        usable = [one for one in rounds if one.picks_before <= self.evidence.picks_before_scan]
        return [one for one in usable if one.trees >= LEAST_COVER * fullest]

    @cached_property
    def tally(self) -> tuple[ColourTally, Round] | None:
        """The latest that has a scan beside it."""
        tallies = self.evidence.block.colour_tallies.filter(Q(cultivar=self.cultivar) | Q(cultivar=None))
        for tally in reversed(self.evidence.this_season(tallies)):
            picks_before = self.evidence.picks_before(tally.day.toordinal())
            near = [one for one in self.rounds if one.picks_before == picks_before]
            for one in sorted(near, key=lambda one: abs(one.day - tally.day))[:1]:
                if abs(one.day - tally.day).days <= TALLY_WITHIN_DAYS:
                    return tally, one
        return None

    @cached_property
    def correction(self) -> Array:
        if not self.tally:
            return np.ones(readiness.BINS)
        tally, scanned = self.tally
        tallied = tally.green, tally.turning, tally.ready
        return ripening.missed_by_camera(self.counts_of(scanned.scans), tallied, self.ready_from)

    def by_stage(self, counts: Array) -> Array:
        """As many fruit as were seen, (..., BINS), shared among the stages as the tally corrects them."""
        corrected = readiness.by_stage(counts * self.correction, *picking_colours(self.cultivar)).cumsum(-1)
        corrected *= counts.sum(-1, keepdims=True) / np.maximum(corrected[..., -1:], 1e-9)
        return np.diff(corrected.round(), prepend=0).astype(int)

    def stages_of(self, scans: Array) -> readiness.Stages:
        return readiness.Stages(*self.by_stage(self.counts_of(scans)).tolist())

    def shares_ready(self, scans: Array) -> Array:
        """NaN for a tree with no scan or no fruit."""
        counts = of_each(self.evidence.standing.scans.ripeness, scans) * self.correction
        ready, whole = counts[:, readiness.first_bins(self.ready_from, None)[1] :].sum(1), counts.sum(1)
        return ready / np.where(whole > 0, whole, np.nan)

    @cached_property
    def ripening(self) -> Ripening | None:
        from_bloom, from_break = (
            (self.cultivar.days_from_bloom, self.cultivar.days_from_colour_break) if self.cultivar else (None, None)
        )
        seen = [(one, self.counts_of(one.scans)) for one in self.rounds]
        found = [(one, ripening.state_of(one.day.toordinal(), counts * self.correction)) for one, counts in seen]
        if told := [(one.picks_before, state) for one, state in found if state]:
            since_pick = sum(picks < told[-1][0] for picks, _ in told)
            return ripening.from_scans([state for _, state in told], self.ready_from, from_break, since_pick)
        known = self.evidence.block.seasons.filter(season=self.evidence.standing.season).first()
        if not (known and known.bloom_on and CROPS[self.evidence.block.crop].is_fruit):
            return None
        green = [one.day.toordinal() for one, counts in seen if counts.sum() >= ripening.LEAST_FRUIT]
        bloom_day = known.bloom_on.toordinal()
        return ripening.from_bloom(bloom_day, self.ready_from, from_bloom, from_break, max(green, default=None))

    def days_ready(self, shares: list[float]) -> Array:
        """The day on which each share of each tree's fruit will be ready; NaN for a tree with none."""
        scans, days = self.evidence.standing.scans, np.full((len(self.is_of_lot), len(shares)), np.nan)
        if self.ripening and self.rounds:
            latest = latest_of(*(one.scans for one in self.rounds))
            if (bearing := of_each(scans.fruit, latest) > 0).any():
                counts, on = scans.ripeness[latest[bearing]] * self.correction, scans.day[latest[bearing]]
                days[bearing] = ripening.days_ready(self.ripening, counts, on, shares)
        return days
