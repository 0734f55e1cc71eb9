"""From a pass's views to its distinct fruit."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import combinations
from typing import Self

import numpy as np

from detection.arrays import Array
from detection.linking.chain import Chain
from detection.linking.judging import COUNTED, judged
from detection.linking.kept import Kept
from detection.linking.motion import motion_between
from detection.linking.views import View

ANY_ORDER_UP_TO = 12  # photos; more must be in the order they were taken
SKIPPED = -1
FRAME = np.dtype([("stretch", "<i4"), ("odometer", "<f8", 4), ("is_kept", "?")])


@dataclass(frozen=True)
class Linked:
    """Frames in one stretch are linked. Whether two stretches show the same fruit is not known.

    Odometers and depths are in a unit of the stretch's own, which drifts slowly.
    """

    frames: Array  # of FRAME, one for each view. A frame that its neighbours were linked past is SKIPPED
    fruit: Array  # of judging.FRUIT, whether counted or not
    sightings: Array  # of judging.SEEN: which fruit each detection of each kept frame is
    leaves: Array  # of judging.LEAF: points of the row in front

    @property
    def counted(self) -> Array:
        return self.fruit[self.fruit["verdict"] == COUNTED]

    @property
    def fruit_by_stretch(self) -> Array:
        stretches = self.frames["stretch"]
        return np.bincount(stretches[self.counted["frame"]], minlength=stretches.max(initial=-1) + 1)

    @property
    def breaks(self) -> list[int]:
        """The first frame of each stretch with fruit, after the first such stretch."""
        return [
            int(np.argmax(self.frames["stretch"] == number)) for number in np.flatnonzero(self.fruit_by_stretch)[1:]
        ]

    def fruit_of(self, frame: int) -> Array:
        """The number of each detection's fruit; none if the frame was not kept."""
        return self.sightings["fruit"][self.sightings["frame"] == frame]

    def pack(self) -> bytes:
        packed = io.BytesIO()
        np.savez_compressed(packed, **{field.name: getattr(self, field.name) for field in fields(self)})
        return packed.getvalue()

    @classmethod
    def unpack(cls, packed: bytes | memoryview) -> Self:
        return cls(**np.load(io.BytesIO(packed)))


def link(views: Sequence[View], *, has_ground: bool = True, in_order: bool = True) -> Linked:
    """`views` may load each one on demand: only a few are needed at a time."""
    chain = Chain(views, has_ground=has_ground)
    for frame in range(len(views)) if in_order or len(views) > ANY_ORDER_UP_TO else linking_order(views):
        chain.add(frame)
    return linked_by(chain)


def linked_by(chain: Chain) -> Linked:
    order = list(chain.readings)
    frames = np.zeros(len(order), FRAME)
    frames["stretch"] = SKIPPED
    last_turn = {id(chain.readings[frame].stretch): turn for turn, frame in enumerate(order)}
    numbers: dict[int, int] = {}
    stretches: list[list[Kept]] = []
    taken_until = -1
    for turn, frame in enumerate(order):
        stretch, odometer = chain.readings[frame]
        if id(stretch) not in numbers and last_turn[id(stretch)] > taken_until:
            numbers[id(stretch)], taken_until = len(stretches), max(turn, last_turn[id(stretch)])
            stretches.append(stretch)
        frames[frame] = numbers.get(id(stretch), SKIPPED), odometer, False
    frames["is_kept"][[kept.frame for stretch in stretches for kept in stretch]] = True
    return Linked(frames, *judged(stretches, chain.same_fruit))


def linking_order(views: Sequence[View]) -> list[int]:
    """An order in which each photo overlaps an earlier one, wherever there is such an order."""
    shared = np.zeros((len(views), len(views)))
    for first, second in combinations(range(len(views)), 2):
        motion = motion_between(views[first], views[second])
        shared[first, second] = shared[second, first] = len(motion.before) if motion else 0
    order: list[int] = []
    while left := [frame for frame in range(len(views)) if frame not in order]:
        order.append(max(left, key=lambda frame: shared[order, frame].max(initial=0)))
    return order
