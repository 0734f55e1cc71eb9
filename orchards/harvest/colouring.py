"""How a cultivar of a block is colouring, from scan to scan."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from detection.arrays import Array
from detection.crops import CROPS
from orchards.core import readiness, ripening
from orchards.core.ripening import Method, Ripening
from orchards.counting.standing import TreeStanding, picking_colours
from orchards.harvest.evidence import Evidence
from orchards.models import ColourTally, Cultivar

ONE_ROUND_DAYS = 2  # scans this close are one look at the block
LEAST_COVER = 0.25  # of the trees in the fullest round
TALLY_WITHIN_DAYS = 3
METHODS = {
    Method.SCANS: _("from repeated scans"),
    Method.ONE_SCAN: _("from one scan"),
    Method.BLOOM: _("from the bloom date"),
}


class Round(NamedTuple):
    day: date
    picks_before: int
    by_tree: dict[int, Array]  # fruit in each bin

    @property
    def counts(self) -> Array:
        return np.sum(list(self.by_tree.values()), axis=0)


class Window(NamedTuple):
    """Of the day on which half the fruit is ready."""

    day: date
    earliest: date
    latest: date
    method: Method

    @property
    def label(self) -> str:
        return str(METHODS[self.method])


@dataclass(frozen=True)
class Colouring:
    evidence: Evidence
    cultivar: Cultivar | None
    trees: list[TreeStanding]

    @property
    def ready_from(self) -> float:
        return picking_colours(self.cultivar)[0]

    @cached_property
    def rounds(self) -> list[Round]:
        by_day: dict[date, dict[int, Array]] = defaultdict(dict)
        for entry in self.trees if CROPS[self.evidence.block.crop].is_fruit else []:
            for scan in entry.scans:
                if scan.finished or scan is entry.current:
                    by_day[self.evidence.day_of(scan)][entry.tree.id] = np.array(scan.ripeness)
        rounds: list[Round] = []
        for day in sorted(by_day):
            last, picks = rounds[-1] if rounds else None, self.evidence.picks_before(day)
            if last and (day - last.day).days <= ONE_ROUND_DAYS and picks == last.picks_before:
                is_fuller = len(by_day[day]) >= len(last.by_tree)
                rounds[-1] = Round(day if is_fuller else last.day, picks, last.by_tree | by_day[day])
            else:
                rounds.append(Round(day, picks, by_day[day]))
        fullest = max((len(one.by_tree) for one in rounds), default=0)
        usable = [one for one in rounds if one.picks_before <= self.evidence.picks_before_scan]
        return [one for one in usable if len(one.by_tree) >= LEAST_COVER * fullest]

    @cached_property
    def tally(self) -> tuple[ColourTally, Round] | None:
        """The latest that has a scan beside it."""
        tallies = self.evidence.this_season(
            self.evidence.block.colour_tallies.filter(Q(cultivar=self.cultivar) | Q(cultivar=None))
        )
        for tally in reversed(tallies):
            near = [one for one in self.rounds if one.picks_before == self.evidence.picks_before(tally.day)]
            for one in sorted(near, key=lambda one: abs(one.day - tally.day))[:1]:
                if abs(one.day - tally.day).days <= TALLY_WITHIN_DAYS:
                    return tally, one
        return None

    @cached_property
    def correction(self) -> Array:
        if not self.tally:
            return np.ones(readiness.BINS)
        tally, scanned = self.tally
        return ripening.missed_by_camera(scanned.counts, (tally.green, tally.turning, tally.ready), self.ready_from)

    def stages_of(self, counts: Array) -> readiness.Stages:
        """As many fruit as were seen, shared out as the tally corrects them."""
        corrected = counts * self.correction
        corrected = np.diff(np.round(corrected.cumsum() * counts.sum() / max(corrected.sum(), 1e-9)), prepend=0)
        return readiness.stages(corrected.astype(int).tolist(), *picking_colours(self.cultivar))

    def shares_ready(self, one: Round) -> dict[int, float | None]:
        """By tree; None for one with no fruit."""
        counts = np.array(list(one.by_tree.values())) * self.correction
        ready = counts[:, readiness.first_bins(self.ready_from, None)[1] :].sum(1)
        return {
            tree: some / whole if whole else None
            for tree, some, whole in zip(one.by_tree, ready.tolist(), counts.sum(1).tolist(), strict=True)
        }

    @cached_property
    def ripening(self) -> Ripening | None:
        from_bloom, from_break = (
            (self.cultivar.days_from_bloom, self.cultivar.days_from_colour_break) if self.cultivar else (None, None)
        )
        found = [(one, ripening.state_of(one.day.toordinal(), one.counts * self.correction)) for one in self.rounds]
        told = [(one.picks_before, state) for one, state in found if state]
        if told:
            since_pick = sum(picks < told[-1][0] for picks, _ in told)
            return ripening.from_scans([state for _, state in told], self.ready_from, from_break, since_pick)
        known = self.evidence.block.seasons.filter(season=self.evidence.standing.season).first()
        if not (known and known.bloom_on and CROPS[self.evidence.block.crop].is_fruit):
            return None
        green_on = max(
            (one.day.toordinal() for one in self.rounds if one.counts.sum() >= ripening.LEAST_FRUIT), default=None
        )
        return ripening.from_bloom(known.bloom_on.toordinal(), self.ready_from, from_bloom, from_break, green_on)

    @property
    def window(self) -> Window | None:
        if not self.ripening:
            return None
        earliest, latest = self.ripening.window
        days = round(self.ripening.day), int(np.floor(earliest)), int(np.ceil(latest))
        return Window(
            date.fromordinal(days[0]), date.fromordinal(days[1]), date.fromordinal(days[2]), self.ripening.method
        )

    def days_ready(self, shares: list[float]) -> dict[int, list[float]]:
        """By tree, the day on which each share of its fruit will be ready. Trees with no fruit are left out."""
        latest = {tree: (one.day.toordinal(), counts) for one in self.rounds for tree, counts in one.by_tree.items()}
        latest = {tree: found for tree, found in latest.items() if found[1].any()}
        if not self.ripening or not latest:
            return {}
        days, counts = map(np.array, zip(*latest.values(), strict=True))
        return dict(
            zip(
                latest, ripening.days_ready(self.ripening, counts * self.correction, days, shares).tolist(), strict=True
            )
        )
