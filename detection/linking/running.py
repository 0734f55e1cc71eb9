"""A count that keeps up with a pass of any length, by linking it in overlapping windows."""

from typing import NamedTuple

import numpy as np

from detection.arrays import Array
from detection.linking.chain import Chain
from detection.linking.distinct import linked_by
from detection.linking.views import View

WINDOW, OVERLAP = 200, 40  # frames that show new ground


class SoFar(NamedTuple):
    ripeness: Array  # of each fruit
    breaks: int


class RunningCount:
    """A fruit belongs to the window in which it was nearest the middle of the frame."""

    def __init__(self, *, has_ground: bool) -> None:
        self._has_ground, self._settled, self._counts_from = has_ground, SoFar(np.zeros(0), 0), 0
        self._begin([])

    def _begin(self, views: list[View]) -> None:
        self._views = list(views)
        self._chain = Chain(self._views, has_ground=self._has_ground)
        for frame in range(len(views)):
            self._chain.add(frame)

    def add(self, view: View) -> None:
        self._views.append(view)
        self._chain.add(len(self._views) - 1)
        if len(self._views) % WINDOW == 0:
            kept = np.flatnonzero(linked_by(self._chain).frames["is_kept"])
            if len(kept) > 2 * OVERLAP:
                self._settled, self._counts_from = self.so_far(until=kept[-OVERLAP // 2]), OVERLAP // 2
                kept = kept[-OVERLAP:]
            self._begin([self._views[frame] for frame in kept])

    def so_far(self, until: float = np.inf) -> SoFar:
        linked = linked_by(self._chain)
        frames = linked.counted["frame"]
        ripeness = linked.counted["ripeness"][(self._counts_from <= frames) & (frames < until)]
        breaks = sum(self._counts_from <= frame < until for frame in linked.breaks)
        return SoFar(np.concatenate([self._settled.ripeness, ripeness]), self._settled.breaks + breaks)
