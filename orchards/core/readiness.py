"""From each fruit's ripeness to the stages that pickers go by."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from detection.arrays import Array

BINS = 20
TURNING_FROM = 0.25


class Stages(NamedTuple):
    """Numbers of fruit."""

    green: int = 0
    turning: int = 0
    ready: int = 0
    overripe: int = 0

    @property
    def pickable_share(self) -> float | None:
        """Fruit at or past its picking colour; None with no fruit."""
        return (self.ready + self.overripe) / sum(self) if sum(self) else None


def distribution(ripeness: Array) -> list[int]:
    """Fruit in each twentieth of ripeness. This is what is stored, so that a picking colour can change later."""
    return [
        int(count)
        for count in np.bincount(np.minimum(ripeness.astype(float) * BINS, BINS - 1).astype(int), minlength=BINS)
    ]


def first_bins(ready_from: float, overripe_from: float | None) -> list[int]:
    """Where turning, ready and over-ripe begin."""
    limits = (min(TURNING_FROM, ready_from), ready_from, 1 if overripe_from is None else overripe_from)
    return [round(limit * BINS) for limit in limits]


def stage_of(ripeness: float, ready_from: float, overripe_from: float | None) -> str:
    return Stages._fields[bisect_right(first_bins(ready_from, overripe_from), min(int(ripeness * BINS), BINS - 1))]


def stages(counts: Sequence[int], ready_from: float, overripe_from: float | None) -> Stages:
    turning, ready, overripe = first_bins(ready_from, overripe_from)
    return Stages(
        sum(counts[:turning]), sum(counts[turning:ready]), sum(counts[ready:overripe]), sum(counts[overripe:])
    )


def summed(parts: Sequence[Stages]) -> Stages:
    return Stages(*map(sum, zip(*parts, strict=True)))
