"""From the counts of trees' sides to their scans, and which scan stands as a tree's current one."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from detection.arrays import Array
from orchards.core.readiness import STORED_BINS

WHOLE, SIDES = "whole", ("a", "b")
SIDES_WITHIN_S = 2 * 86_400  # two runs that each saw one side make one scan if they are this close
NONE = -1

RUN = np.dtype([("time_s", "f8"), ("day", "i4"), ("finished", "?"), ("setup", "i8")])  # a setup is a detector and rig
# One side of one tree, in one run. A side is its first letter.
SIDE_COUNT = np.dtype(
    [("tree", ">i8"), ("run", ">i8"), ("photos", ">i4", 2), ("side", "S1"), ("ripeness", STORED_BINS)]
)


@dataclass(frozen=True)
class Scans:
    """Looks at trees, each at the whole, both sides or only one. They are in order of tree, and then oldest first."""

    tree: Array
    ripeness: Array  # (n, BINS): fruit in each bin
    time_s: Array
    day: Array  # an ordinal
    finished: Array
    all_round: Array
    setup: Array
    photos: Array  # (n, 2): all that were taken, and those used

    def __len__(self) -> int:
        return len(self.tree)

    def __getitem__(self, which: Array) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    @cached_property
    def fruit(self) -> Array:
        return self.ripeness.sum(1)

    @cached_property
    def kind(self) -> Array:
        """Scans of one kind see about the same share of the fruit, so one factor fits them. All round is higher."""
        return self.all_round * (1 << 62) + self.setup

    def current(self, trees: int, among: Array | None = None) -> Array:
        """Each tree's latest complete scan, or NONE. One that is unfinished or one-sided stands until a better."""
        some = np.arange(len(self)) if among is None else np.flatnonzero(among)
        best = np.full(trees, NONE)
        np.maximum.at(best, self.tree[some], (2 * self.finished[some] + self.all_round[some]) * len(self) + some)
        return np.where(best == NONE, NONE, best % max(len(self), 1))


def of_each(values: Array, scans: Array) -> Array:
    """The value of each of these scans; NaN for NONE."""
    found = np.full((len(scans), *values.shape[1:]), np.nan)
    found[scans != NONE] = values[scans[scans != NONE]]
    return found


def scans_of(counts: Array, runs: Array) -> Scans:
    """`counts` are of SIDE_COUNT, and index `runs`, which are of RUN and oldest first.

    The two sides add up. `whole` stands for both, so it is never added to them.
    """
    keys, looks = np.unique(counts["tree"] * len(runs) + counts["run"], return_inverse=True)
    ripeness = np.vstack(
        [counts["ripeness"], np.zeros(STORED_BINS.shape, np.int32)], dtype=np.int32
    )  # NONE is no fruit
    photos, fruit = np.vstack([counts["photos"], [0, 0]], dtype=int), ripeness.sum(1)
    whole, a, b = parts = np.full((3, len(keys)), NONE)
    parts[(counts["side"] == b"a") + 2 * (counts["side"] == b"b"), looks] = np.arange(len(counts))

    has_both, taken = (a != NONE) & (b != NONE), photos[parts, 0].sum(0)
    by_whole = (whole != NONE) & (~has_both | (fruit[whole] >= fruit[a] + fruit[b]))
    first, second = np.where(by_whole, whole, a), np.where(by_whole, NONE, b)
    tree, run = np.divmod(keys, max(len(runs), 1))
    of_run = runs[run]
    scans = Scans(
        tree,
        ripeness[first] + ripeness[second],
        of_run["time_s"],
        of_run["day"],
        of_run["finished"],
        by_whole | has_both,
        of_run["setup"],
        np.column_stack([taken, photos[first, 1] + photos[second, 1]]),
    )
    return with_sides_joined(scans, is_a=a != NONE)


def with_sides_joined(scans: Scans, is_a: Array) -> Scans:
    """A scan of one side, soon after one of the other, is followed by a scan that is both."""
    lone = np.flatnonzero(~scans.all_round)
    lone = lone[np.lexsort((lone, scans.setup[lone], scans.tree[lone]))]
    last_a, last_b = (
        np.maximum.accumulate(np.where(side, np.arange(len(lone)), NONE)) for side in (is_a[lone], ~is_a[lone])
    )
    other = np.where(is_a[lone], last_b, last_a)
    later, earlier = lone[other != NONE], lone[other[other != NONE]]
    fits = (scans.tree[later] == scans.tree[earlier]) & (scans.setup[later] == scans.setup[earlier])
    fits &= scans.time_s[later] - scans.time_s[earlier] <= SIDES_WITHIN_S
    if not fits.any():
        return scans
    later, earlier = later[fits], earlier[fits]
    order = np.sort(np.concatenate([np.arange(len(scans)), later]))
    joined, both = scans[order], np.searchsorted(order, later) + 1
    joined.ripeness[both] += scans.ripeness[earlier]
    joined.photos[both] += scans.photos[earlier]
    joined.finished[both] &= scans.finished[earlier]
    joined.all_round[both] = True
    return joined
