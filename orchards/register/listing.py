"""Trees as columns, which is quick for any number."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from django.db.models import QuerySet

from detection.arrays import Array
from orchards.core.grid import grid
from orchards.core.scans import NONE
from orchards.models import Tree

COLUMNS = "label", "row", "position", "id", "status", "lat", "lon", "status_season", "cultivar"


class Spot(NamedTuple):
    """A tree, for someone who must find it."""

    id: int
    label: str
    row: str
    position: int | None


@dataclass(frozen=True)
class Trees:
    """In the natural order of their labels."""

    labels: Sequence[str]
    rows: Sequence[str]
    positions: Sequence[int | None]
    ids: Array
    statuses: Array
    coordinates: Array  # (n, 2), NaN where there are none
    status_seasons: Array
    cultivars: Array  # ids; 0 for its block's

    @classmethod
    def of(cls, trees: QuerySet[Tree]) -> Self:
        columns = list(zip(*trees.values_list(*COLUMNS), strict=True)) or [()] * len(COLUMNS)
        labels, rows, positions, ids, statuses, *numbers = columns
        places, others = np.split(np.array(numbers, float), 2)
        seasons, cultivars = np.nan_to_num(others).astype(int)
        return cls(labels, rows, positions, np.array(ids, int), np.array(statuses, str), places.T, seasons, cultivars)

    def __len__(self) -> int:
        return len(self.ids)

    def numbers_of(self, ids: Array) -> Array:
        """Where each is in the columns, or NONE."""
        if not len(self):
            return np.full(len(ids), NONE)
        order = np.argsort(self.ids)
        found = order[np.searchsorted(self.ids[order], ids).clip(max=len(self) - 1)]
        return np.where(self.ids[found] == ids, found, NONE)

    def spot(self, number: int) -> Spot:
        return Spot(int(self.ids[number]), self.labels[number], self.rows[number], self.positions[number])

    @cached_property
    def cells(self) -> Array:
        """Each one's row and column, for drawing with no coordinates."""
        cells = grid(self.labels, list(zip(self.rows, self.positions, strict=True)))
        return np.array([cells[label] for label in self.labels], float).reshape(-1, 2)
