"""Joining frames into stretches, and keeping only those that show new ground.

A frame from a stop, or from ground already passed, adds nothing, so a count doesn't depend on how the vehicle moved.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from detection.arrays import Array
from detection.linking import following
from detection.linking.kept import Kept, Link, first_kept, follow, link_from, put_on_disk
from detection.linking.views import LONG_SIDE, View

LEAST_STEP = 0.05 * LONG_SIDE
OVERLAP_WITHIN, RECENT_WITHIN = 0.7 * LONG_SIDE, 1.2 * LONG_SIDE
LOOKS_BACK = 12  # kept frames to try when the link to the nearest fails
LOOP_WITHIN = 200  # kept frames; no way round one tree takes more
PUT_AWAY_EVERY = 400  # kept frames; each time holds a file open, and the longest video has some 100,000
LEAST_TO_RETURN = 40  # matches; to say that a place was seen before takes more than to follow on


class Reading(NamedTuple):
    stretch: list[Kept]
    odometer: Array  # how far the camera has gone to its own right, down and ahead, and turned right, in radians


def odometer_of(link: Link) -> Array:
    move = link.motion.move
    return np.array([*-move.translation, np.arctan2(move.rotation[2, 0], move.rotation[2, 2])])


class Chain:
    def __init__(self, views: Sequence[View], *, has_ground: bool) -> None:
        self.views, self.has_ground = views, has_ground
        self.readings: dict[int, Reading] = {}
        self.same_fruit = DisjointSet()  # only of ids that were found to be one fruit
        self._kept: list[Kept] = []
        self._places = np.zeros((64, 2))
        self._nearest: dict[int, tuple[Kept, Array]] = {}  # by stretch: where it has got to, and the odometer there
        self._current: Kept | None = None
        self._fruit_found = 0

    def add(self, frame: int) -> None:
        view = self.views[frame]
        link = next(self._links(self._candidates(), view), None)
        if link is None:
            kept = self._new(frame, view)
            self.readings[frame] = Reading(kept.stretch, np.zeros(4))
            self._keep(kept)
            return
        last, odometer = self._nearest[id(link.source.stretch)]
        odometer = (odometer if last is link.source else self.readings[link.source.frame].odometer) + odometer_of(link)
        self.readings[frame] = Reading(link.source.stretch, odometer)

        returns = self._links(self._passed_before(link) if link.motion.step >= LEAST_STEP else [], view)
        other = next((found for found in returns if len(found.motion.before) >= LEAST_TO_RETURN), None)
        nearest = other if other and other.motion.step < link.motion.step else link
        is_between = other is not None and other.motion.slide @ link.motion.slide < 0
        if nearest.motion.step < LEAST_STEP * (2 if is_between else 1):
            self._reach(nearest.source, odometer - odometer_of(nearest))
            return
        kept = self._new(frame, view)
        follow(kept, view, link, has_ground=self.has_ground)
        if other:
            self._join(kept, view, other)
        self._keep(kept)

    def _links(self, sources: Iterable[Kept], view: View) -> Iterator[Link]:
        return filter(None, (link_from(source, self.views[source.frame], view) for source in sources))

    def _candidates(self) -> list[Kept]:
        """The nearest frame first, unless it began a stretch so lately that the one before may yet go on."""
        if not self._current:
            return []
        recent = [self._current, *self._kept[: -LOOKS_BACK - 1 : -1]]
        if len(self._current.stretch) < LOOKS_BACK / 2:
            recent.insert(0, self._nearest[id(max((kept.stretch for kept in recent), key=len))][0])
        return list(dict.fromkeys(recent))

    def _passed_before(self, link: Link) -> list[Kept]:
        """Frames that may overlap this one without having led to it: on the way back, or at the end of a loop."""
        source, led_here = link.source, {link.source}
        earlier = source.parent
        while earlier and source.walked - earlier.walked < RECENT_WITHIN:
            if np.hypot(*(earlier.place - link.place)) > link.motion.step:
                led_here.add(earlier)
            earlier = earlier.parent
        distances = np.hypot(*(self._places[: len(self._kept)] - link.place).T)
        near = np.flatnonzero(distances < OVERLAP_WITHIN)
        others = (self._kept[index] for index in near[np.argsort(distances[near], kind="stable")])
        passed = [kept for kept in others if kept.stretch is source.stretch and kept not in led_here][:1]
        has_turned = abs(self.readings[source.frame].odometer[3]) > 1
        if len(source.stretch) < LOOP_WITHIN and (has_turned or len(source.stretch) < 4 * LOOKS_BACK):
            passed += [first for first in source.stretch[:1] if first not in {*led_here, *passed}]
        return passed

    def _join(self, kept: Kept, view: View, link: Link) -> None:
        there, here = link.expectations()
        old, new = following.recognised(there, here, view, link.motion)
        for pair in zip(there["id"][old].tolist(), kept.sightings["id"][new].tolist(), strict=True):
            for number in pair:
                self.same_fruit.add(number)
            self.same_fruit.merge(*pair)
        kept.place = link.place

    def _new(self, frame: int, view: View) -> Kept:
        self._fruit_found += len(view.fruit)
        return first_kept(frame, view, np.arange(self._fruit_found - len(view.fruit), self._fruit_found))

    def _keep(self, kept: Kept) -> None:
        if len(self._kept) == len(self._places):
            self._places = np.vstack([self._places, self._places])
        self._places[len(self._kept)] = kept.place
        self._kept.append(kept)
        kept.stretch.append(kept)
        if len(self._kept) > LOOP_WITHIN:
            self._kept[-LOOP_WITHIN - 1].forget_depths()
        if len(self._kept) % PUT_AWAY_EVERY == 0:
            put_on_disk(self._kept[-PUT_AWAY_EVERY:])
        self._reach(kept, self.readings[kept.frame].odometer)

    def _reach(self, kept: Kept, odometer: Array) -> None:
        self._current, self._nearest[id(kept.stretch)] = kept, (kept, odometer)
