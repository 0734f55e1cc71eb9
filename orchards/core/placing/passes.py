"""What placing is given for a pass, and what it gives back."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from detection.arrays import Array
from detection.linking.distinct import Linked

NO_TREE = -1
SEEN_ELSEWHERE = -2  # on a side of a tree that another visit stands for


class Mount(NamedTuple):
    """Linked frames tell left from right by themselves, so `facing` may be empty."""

    facing: str = ""  # left, right or down
    ahead_m: float = 0  # of the antenna
    right_m: float = 0
    clock_ahead_s: float | None = None  # none if it should be found


@dataclass(frozen=True)
class Filmed:
    """A pass. Each array has an entry for each linked frame, NaN for what the frame didn't come with."""

    linked: Linked
    times_s: Array  # since 1970, by the camera's clock
    coordinates: Array
    headings_deg: Array  # of the vehicle
    looks_deg: Array  # of the camera
    is_rtk: bool = False
    mount: Mount = field(default_factory=Mount)
    row: Array = field(default_factory=lambda: np.zeros(0, int))  # its trees, in order, if the row was named
    by_order: bool = False  # the pass goes from the first of those trees to the last
    is_dated: bool = True  # or else its times only say how far into it each frame is

    def along(self, row: Array, *, by_order: bool) -> "Filmed":
        return replace(self, row=row, by_order=by_order)

    @property
    def is_timed(self) -> bool:
        return not np.isnan(self.times_s).any()

    def unmounted(self) -> "Filmed":
        """For positions that are the camera's own, and in a plane that has no north."""
        return replace(self, mount=Mount(self.mount.facing), headings_deg=np.full(len(self.times_s), np.nan))


class Problem(StrEnum):
    NO_TREES = "no trees"
    NO_POSITION = "no position"
    CLOCK = "clock"
    FAR = "far"
    UNSURE = "unsure"
    BROKEN = "broken"


class Unplaceable(Exception):
    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class SideSeen(NamedTuple):
    tree: int
    side: str
    ripeness: Array  # of each fruit
    frames: list[tuple[int, int]]  # the pass and frame of each that faced the tree, the most central first


@dataclass
class Placed:
    trees: Array  # of each counted fruit, or NO_TREE or SEEN_ELSEWHERE
    fruit_places: Array
    frame_places: Array
    problem: Problem | None = None
    clock_ahead_s: float | None = None  # as it was taken, if a track was used
    correction_m: float = 0  # how far positions were usually moved to fit the trees
