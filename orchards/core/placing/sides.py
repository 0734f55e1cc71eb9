"""From all the visits to one tree, the fruit on each of its sides. What was seen twice is not added."""

from typing import NamedTuple

import numpy as np

from orchards.core.placing.visits import Visit
from orchards.core.scans import SIDES, WHOLE

ALL_ROUND = 0.35  # the mean look of a camera that went at least this far round: some 260°
SAME_SIDE, OPPOSITE = np.cos(np.radians(60)), np.cos(np.radians(120))
MUST_COVER = 0.7  # crown radii each way


class Cover(NamedTuple):
    """Visits that between them saw a side from edge to edge, each with only its own part of the fruit."""

    parts: list[Visit]

    @property
    def fruit(self) -> int:
        return sum(len(part.fruit) for part in self.parts)

    @property
    def look(self) -> complex:
        return self.parts[0].look

    def stands_for(self, visit: Visit) -> bool:
        return abs(self.look) < ALL_ROUND or agreement(self.look, visit.look) >= OPPOSITE


def sides_of(visits: list[Visit], along: complex) -> dict[str, Cover]:
    covers = list(filter(None, (cover_from(visit, visits) for visit in visits)))
    covers.sort(key=lambda cover: -cover.fruit)
    sides = dict(zip([WHOLE], (cover for cover in covers if abs(cover.look) < ALL_ROUND), strict=False))
    for first in [cover for cover in covers if abs(cover.look) >= ALL_ROUND][:1]:
        opposite = [
            cover for cover in covers if abs(cover.look) >= ALL_ROUND and agreement(cover.look, first.look) < OPPOSITE
        ]
        # From side a, which is on the row's left, a camera looks to the row's right.
        pair = sorted([first, *opposite[:1]], key=lambda cover: (cover.look / along).imag)
        sides |= zip(SIDES if opposite or (first.look / along).imag < 0 else SIDES[1:], pair, strict=False)
    return sides


def agreement(first: complex, second: complex) -> float:
    return float(np.cos(np.angle(first) - np.angle(second)))


def cover_from(start: Visit, visits: list[Visit]) -> Cover | None:
    """Where one visit stops short, as when a video ends, the next takes over at that place."""
    if start.covers[0] > -MUST_COVER:
        return None
    parts, reached = [start], start.covers[1]
    while reached < MUST_COVER:
        onward = [
            v for v in visits if agreement(v.look, start.look) > SAME_SIDE and v.covers[0] <= reached < v.covers[1]
        ]
        if not onward:
            return None
        last, following = parts[-1], max(onward, key=lambda visit: visit.covers[1])
        cut = (reached + max(following.covers[0], last.covers[0], -MUST_COVER)) / 2
        parts[-1:] = [part_of(last, last.across < cut), part_of(following, following.across >= cut)]
        reached = following.covers[1]
    return Cover(parts)


def part_of(visit: Visit, kept: np.ndarray) -> Visit:
    return visit._replace(fruit=visit.fruit[kept], across=visit.across[kept])
