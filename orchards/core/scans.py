"""Which of a tree's counts stands as its current one."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple
from uuid import UUID

WHOLE, SIDES = "whole", ("a", "b")
SIDES_WITHIN = timedelta(days=2)  # two runs that each saw one side make one scan if they are this close

Kind = tuple[bool, int, int | None]


class SideCount(NamedTuple):
    """One side of one tree, in one run."""

    run: UUID
    captured_at: datetime
    finished: bool
    detector: int
    rig: int | None
    side: str
    ripeness: Sequence[int]  # fruit in each bin
    photos: int
    photos_used: int


class Scan(NamedTuple):
    """A look at one tree: the whole of it, both sides, or only one."""

    parts: tuple[SideCount, ...]
    photos: int  # all that were taken

    @property
    def fruit(self) -> int:
        return sum(sum(part.ripeness) for part in self.parts)

    @property
    def ripeness(self) -> list[int]:
        return [sum(counts) for counts in zip(*(part.ripeness for part in self.parts), strict=True)]

    @property
    def captured_at(self) -> datetime:
        return max(part.captured_at for part in self.parts)

    @property
    def all_round(self) -> bool:
        return len(self.parts) == 2 or self.parts[0].side == WHOLE

    @property
    def finished(self) -> bool:
        return all(part.finished for part in self.parts)

    @property
    def kind(self) -> Kind:
        """Scans of one kind see about the same share of the fruit, so one factor fits them."""
        return self.all_round, self.parts[0].detector, self.parts[0].rig


def of_one_run(counts: Iterable[SideCount]) -> Scan:
    """The two sides add up. `whole` stands for both, so it is never added to them."""
    by_side = {count.side: count for count in counts}
    photos = sum(count.photos for count in by_side.values())
    choices = [
        Scan(parts, photos)
        for sides in ((WHOLE,), SIDES)
        if (parts := tuple(by_side[s] for s in sides if s in by_side))
    ]
    return max(choices, key=lambda scan: (scan.all_round, scan.fruit))


def of_one_tree(counts: Iterable[SideCount]) -> list[Scan]:
    """The tree's scans, oldest first, from counts in that order."""
    scans: list[Scan] = []
    for _, of_run in groupby(counts, lambda count: count.run):
        scan = of_one_run(of_run)
        other = next((earlier for earlier in reversed(scans) if completes(earlier, scan)), None)
        scans += [scan, Scan(other.parts + scan.parts, other.photos + scan.photos)] if other else [scan]
    return scans


def completes(earlier: Scan, later: Scan) -> bool:
    other_side = not later.all_round and earlier.kind == later.kind and earlier.parts[0].side != later.parts[0].side
    return other_side and later.captured_at - earlier.captured_at <= SIDES_WITHIN


def current(scans: Sequence[Scan]) -> Scan:
    """The latest complete scan. One that is unfinished or one-sided stands only until there is a better."""
    return max(reversed(scans), key=lambda scan: (scan.finished, scan.all_round))
