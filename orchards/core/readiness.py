"""From each fruit's ripeness to the stages that pickers go by."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from detection.arrays import Array

BINS = 20
STORED_BINS = np.dtype(("<i4", BINS))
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


def distribution(ripeness: Array) -> Array:
    """Fruit in each twentieth of ripeness. This is what is stored, so that a picking colour can change later."""
    bins = np.minimum(ripeness.astype(float) * BINS, BINS - 1).astype(int)
    return np.bincount(bins, minlength=BINS).astype(STORED_BINS.base)


def first_bins(ready_from: float, overripe_from: float | None) -> list[int]:
    """Where turning, ready and over-ripe begin."""
    limits = (min(TURNING_FROM, ready_from), ready_from, 1 if overripe_from is None else overripe_from)
    return [round(limit * BINS) for limit in limits]


def stage_of(ripeness: float, ready_from: float, overripe_from: float | None) -> str:
    return Stages._fields[bisect_right(first_bins(ready_from, overripe_from), min(int(ripeness * BINS), BINS - 1))]


def by_stage(counts: Array, ready_from: float, overripe_from: float | None) -> Array:
    """From fruit in each bin, (..., BINS), to fruit at each stage, (..., 4)."""
    return np.stack([part.sum(-1) for part in np.split(counts, first_bins(ready_from, overripe_from), -1)], -1)


def stages(counts: Array, ready_from: float, overripe_from: float | None) -> Stages:
    return Stages(*by_stage(counts, ready_from, overripe_from).tolist())


def summed(parts: Sequence[Stages]) -> Stages:
    return Stages(*map(sum, zip(*parts, strict=True)))
