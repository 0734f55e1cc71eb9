"""What a block's estimate rests on in a season: its scans, hand counts and picks."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np

from detection.arrays import Array
from orchards.core import scans
from orchards.core.earth import Plane
from orchards.core.estimating.totals import Counts
from orchards.core.grid import grid
from orchards.core.scans import Kind, Scan
from orchards.counting.standing import Standing, TreeStanding
from orchards.harvest.pairing import Pair, pairs
from orchards.models import Block, Pick

ENOUGH_CURRENT = 8  # hand counts, for earlier ones to be set aside


@dataclass(frozen=True)
class Evidence:
    standing: Standing

    @property
    def block(self) -> Block:
        return self.standing.block

    @property
    def season_days(self) -> tuple[date, date]:
        """The season's first day, and the next season's."""
        start, end = (self.block.farm.season_start(self.standing.season + n).date() for n in (0, 1))
        return start, end

    def this_season(self, measurements: Any) -> list[Any]:
        start, end = self.season_days
        return list(measurements.filter(day__gte=start, day__lt=end))

    @cached_property
    def picks(self) -> list[Pick]:
        return self.this_season(self.block.picks.select_related("cultivar"))

    @cached_property
    def _days(self) -> dict[Any, date]:
        return {}

    def day_of(self, scan: Scan) -> date:
        if (moment := scan.captured_at) not in self._days:
            self._days[moment] = self.block.farm.day_of(moment)
        return self._days[moment]

    def picks_before(self, day: date) -> int:
        """A scan or a count on the day of a pick is taken to have come first."""
        return bisect_left(self.picks, day, key=lambda pick: pick.day) if self.picks else 0

    @cached_property
    def picks_before_scan(self) -> int:
        """Scans from either side of a pick can't be mixed. The later stand once they cover half as many trees."""
        if not self.picks:
            return 0
        trees = Counter(
            n for entry, _ in self.standing.scanned for n in {self.picks_before(self.day_of(s)) for s in entry.scans}
        )
        return max((n for n in trees if 2 * trees[n] >= max(trees.values())), default=0)

    @cached_property
    def _scans(self) -> dict[int, Scan]:
        if not self.picks:
            return {entry.tree.id: scan for entry, scan in self.standing.scanned}
        found = {
            entry.tree.id: [
                scan for scan in entry.scans if self.picks_before(self.day_of(scan)) == self.picks_before_scan
            ]
            for entry, _ in self.standing.scanned
        }
        return {tree: scans.current(some) for tree, some in found.items() if some}

    @cached_property
    def kind(self) -> Kind | None:
        """The usual kind of scan. One factor can't fit another kind, so those trees are filled in as if unscanned."""
        kinds = Counter(scan.kind for scan in self._scans.values())
        return max(kinds, key=lambda kind: (kinds[kind], kind[:2]), default=None)

    @cached_property
    def scans(self) -> dict[int, Scan]:
        """By tree, those that the estimate uses."""
        return {tree: scan for tree, scan in self._scans.items() if scan.kind == self.kind}

    @cached_property
    def scanned_on(self) -> date | None:
        return max(map(self.day_of, self.scans.values()), default=None)

    @cached_property
    def trees(self) -> list[TreeStanding]:
        """Those that the estimate covers and that have a label."""
        if self.block.has_register:
            return list(filter(self.standing.bears, self.standing.trees))
        return [entry for entry, _ in self.standing.scanned]

    @cached_property
    def places(self) -> Array:
        trees = [entry.tree for entry in self.trees]
        if trees and all(tree.lat is not None for tree in trees) and not all(tree.row for tree in trees):
            coordinates = np.array([(tree.lat, tree.lon) for tree in trees])
            return Plane(*coordinates[0]).places(coordinates).view(float).reshape(-1, 2)
        cells = grid([tree.label for tree in trees], [(tree.row, tree.position) for tree in trees])
        return np.array([cells[tree.label] for tree in trees], float).reshape(-1, 2)

    @cached_property
    def hand_counts(self) -> list[Pair]:
        found = list(pairs(self))
        if sum(pair.is_current and not pair.unused for pair in found) < ENOUGH_CURRENT:
            return found
        return [pair if pair.is_current or pair.unused else pair.set_aside() for pair in found]

    @cached_property
    def sample(self) -> list[Pair]:
        return [pair for pair in self.hand_counts if not pair.unused]

    @cached_property
    def counts(self) -> Counts:
        """Its labelled trees, and then any more that the block is said to have."""
        total, numbers = (
            max(self.standing.bearing_trees or 0, len(self.trees)),
            {e.tree.id: n for n, e in enumerate(self.trees)},
        )
        camera, hand, paired = np.full((3, total), np.nan)
        variance, is_current, places = np.zeros(total), np.zeros(total, bool), np.full((total, 2), np.nan)
        places[: len(self.trees)] = self.places
        camera[[numbers[tree] for tree in self.scans]] = [scan.fruit for scan in self.scans.values()]
        for pair in self.sample:
            assert pair.scan
            at = numbers[pair.hand.tree_id]
            hand[at], paired[at], variance[at], is_current[at] = (
                pair.hand.fruit,
                pair.scan.fruit,
                pair.hand.variance,
                pair.is_current,
            )
        return Counts(self.block.id, camera, hand, places, paired, variance, is_current)
