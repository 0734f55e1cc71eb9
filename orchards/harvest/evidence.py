"""What a block's estimate rests on in a season: its scans, hand counts and picks."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np

from detection.arrays import Array
from orchards.core.earth import Plane
from orchards.core.estimating.totals import Counts
from orchards.core.scans import NONE, of_each
from orchards.counting.standing import Standing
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
        return self.block.farm.season_days(self.standing.season)

    def this_season(self, measurements: Any) -> list[Any]:
        start, end = self.season_days
        return list(measurements.filter(day__gte=start, day__lt=end))

    @cached_property
    def picks(self) -> list[Pick]:
        return self.this_season(self.block.picks.select_related("cultivar"))

    def picks_before(self, days: Any) -> Any:
        """Each day, an ordinal. A scan or a count on the day of a pick is taken to have come first."""
        return np.searchsorted([pick.day.toordinal() for pick in self.picks], days)

    @cached_property
    def picks_before_scans(self) -> Array:
        return self.picks_before(self.standing.scans.day)

    @cached_property
    def picks_before_scan(self) -> int:
        """Scans from either side of a pick can't be mixed. The later stand once they cover half as many trees."""
        was_scanned = np.zeros((len(self.picks) + 1, len(self.standing.trees)), bool)
        was_scanned[self.picks_before_scans, self.standing.scans.tree] = True
        trees = was_scanned[:, self.standing.is_scanned].sum(1)
        return int(np.flatnonzero(2 * trees >= trees.max())[-1]) if trees.any() else 0

    @cached_property
    def _scans(self) -> Array:
        scans = self.standing.scans
        among = self.standing.is_scanned[scans.tree] & (self.picks_before_scans == self.picks_before_scan)
        return scans.current(len(self.standing.trees), among)

    @cached_property
    def kind(self) -> int | None:
        """The usual kind of scan. One factor can't fit another kind, so those trees are filled in as if unscanned."""
        kinds, trees = np.unique(self.standing.scans.kind[self._scans[self._scans != NONE]], return_counts=True)
        return int(kinds[trees == trees.max()][-1]) if len(kinds) else None

    @cached_property
    def scans(self) -> Array:
        """By tree, the one that the estimate uses, or NONE."""
        return np.where(np.append(self.standing.scans.kind, 0)[self._scans] == self.kind, self._scans, NONE)

    @cached_property
    def scanned_on(self) -> date | None:
        days = self.standing.scans.day[self.scans[self.scans != NONE]]
        return date.fromordinal(days.max()) if len(days) else None

    @cached_property
    def is_covered(self) -> Array:
        """By tree, whether the estimate is of it."""
        return self.standing.bears if self.block.has_register else self.standing.is_scanned

    @cached_property
    def trees(self) -> Array:
        """The numbers of those that are covered."""
        return np.flatnonzero(self.is_covered)

    @cached_property
    def places(self) -> Array:
        trees = self.standing.trees
        coordinates = trees.coordinates[self.trees]
        if len(coordinates) and not np.isnan(coordinates).any() and not all(trees.rows):
            return Plane(*coordinates[0]).places(coordinates).view(float).reshape(-1, 2)
        return trees.cells[self.trees]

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
        """The trees that are covered, and then any more that the block is said to have."""
        total = max(self.standing.bearing_trees or 0, len(self.trees))
        camera, hand, paired = np.full((3, total), np.nan)
        variance, is_current, places = np.zeros(total), np.zeros(total, bool), np.full((total, 2), np.nan)
        places[: len(self.trees)] = self.places
        camera[: len(self.trees)] = of_each(self.standing.scans.fruit, self.scans[self.trees])
        counted = self.standing.trees.numbers_of(np.array([pair.tree.id for pair in self.sample], int))
        for at, pair in zip(np.searchsorted(self.trees, counted), self.sample, strict=True):
            hand[at], paired[at], variance[at], is_current[at] = pair.fruit, pair.camera, pair.variance, pair.is_current
        return Counts(self.block.id, camera, hand, places, paired, variance, is_current)
