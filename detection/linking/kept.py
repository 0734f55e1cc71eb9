"""A frame that shows new ground, with the fruit that was followed into it."""

import tempfile
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from detection.arrays import Array
from detection.linking import following
from detection.linking.ground import ground_after, ground_of, is_on
from detection.linking.motion import Motion, Move, motion_between
from detection.linking.views import View

LEAVES_A_FRAME = 32
GROUND_HOLDS = 3  # frames
LEAST_FOR_SCALE = 8  # features seen in three frames
SIGHTING = np.dtype(
    [("id", "i4"), ("point", "f4", 3), ("is_beyond", "?")]
    + [(name, "f4") for name in ("side", "score", "ripeness", "doubt", "on_ground")]
)


@dataclass(eq=False)
class Kept:
    frame: int
    half: Array  # of its width and height
    stretch: "list[Kept]"
    followed: Array
    sightings: Array  # of SIGHTING, one for each fruit found; NaN for what no other frame has told
    nearness: Array  # of each feature, or NaN
    parent: "Kept | None" = None
    move: Move | None = None  # from its parent
    place: Array = field(default_factory=lambda: np.zeros(2))  # the sum of the slides that led here
    walked: float = 0  # and of their lengths
    usual_nearness: float = 1
    ground: Array | None = None
    ground_age: int = 0  # frames since it last showed
    leaves: Array = field(default_factory=lambda: np.zeros((0, 3), np.float32))  # points above the ground

    def forget_depths(self) -> None:
        """They take most of its memory, and a frame can be linked to without them."""
        self.nearness = np.broadcast_to(np.nan, self.nearness.shape)


def put_on_disk(frames: list[Kept]) -> None:
    """The fruit that they followed, which is needed again only on a way back, and at the end."""
    ends = np.cumsum([len(kept.followed) for kept in frames])
    if not ends[-1]:
        return
    with tempfile.TemporaryFile() as file:
        np.concatenate([kept.followed for kept in frames]).tofile(file)
        stored = np.asarray(np.memmap(file, following.FOLLOWED, "r"))
    for kept, followed in zip(frames, np.split(stored, ends[:-1]), strict=True):
        kept.followed = followed


class Link(NamedTuple):
    source: Kept
    source_view: View
    motion: Motion  # at the source's scale
    is_rescaled: bool  # if too little was seen in three frames to carry the scale over exactly

    @property
    def place(self) -> Array:
        return self.source.place - self.motion.slide

    def expectations(self) -> tuple[Array, Array]:
        """The source's fruit, there and here."""
        there = following.with_depths(self.source.followed, self.motion, self.source_view, is_rescaled=self.is_rescaled)
        return there, following.carried(there, self.motion)


def link_from(source: Kept, source_view: View, view: View) -> Link | None:
    if not (motion := motion_between(source_view, view)):
        return None
    earlier, now = source.nearness[motion.before], motion.points[:, 2]
    known = (earlier > 0) & (now > 3 * motion.doubt)
    if known.sum() >= LEAST_FOR_SCALE:
        return Link(source, source_view, motion.scaled(float(np.median(earlier[known] / now[known]))), False)
    return Link(source, source_view, motion.scaled(source.usual_nearness / usual_nearness(motion)), True)


def usual_nearness(motion: Motion) -> float:
    return max(float(np.quantile(motion.points[:, 2], 0.75)), motion.doubt)


def first_kept(frame: int, view: View, ids: Array) -> Kept:
    followed, sightings = following.first_seen(view, ids), np.zeros(len(ids), SIGHTING)
    sightings["id"], sightings["point"], sightings["side"] = ids, followed["point"], followed["side"]
    sightings["score"], sightings["ripeness"] = view.fruit.scores, view.fruit.ripeness
    sightings["point"][:, 2] = sightings["doubt"] = sightings["on_ground"] = np.nan
    return Kept(frame, view.half, [], followed, sightings, np.full(len(view.features), np.nan, np.float32))


def follow(kept: Kept, view: View, link: Link, *, has_ground: bool) -> None:
    """Join a frame to its parent, and note in both what the pair tells of their fruit."""
    source, motion = link.source, link.motion
    kept.stretch, kept.parent, kept.move = source.stretch, source, motion.move
    kept.place, kept.walked, kept.usual_nearness = link.place, source.walked + motion.step, usual_nearness(motion)
    there, here = link.expectations()
    old, new = following.recognised(there, here, view, motion)
    kept.followed = following.updated(here, kept.followed, view, old, new)
    kept.sightings["id"] = kept.followed["id"][: len(view.fruit)]
    points = motion.move.of(motion.points)[0]
    kept.nearness[motion.after] = np.where(points[:, 2] > 3 * motion.doubt, points[:, 2], np.nan)

    ground, found = ground_of(motion) if has_ground else None, kept.followed[new]
    if ground is None and source.ground_age < GROUND_HOLDS and not link.is_rescaled:
        ground, kept.ground_age = source.ground, source.ground_age + 1
    if ground is not None:
        kept.ground = ground_after(ground, motion.move)
    back, slopes = motion.move.reversed().of(found["point"])
    standing = points[~is_on(ground, motion.points, motion.doubt) & (points[:, 2] > 3 * motion.doubt)]
    kept.leaves = standing[:: -(-len(points) // LEAVES_A_FRAME)].astype(np.float32)

    shown = len(source.sightings)
    there["point"][old] = back
    there["covariance"][old, 2, 2] = found["covariance"][:, 2, 2] * slopes[:, 2, 2] ** 2
    note(source.sightings, np.arange(shown), there[:shown], motion.move)
    note(kept.sightings, new, found, motion.move)
    if ground is not None:
        source.sightings["on_ground"] = is_on(ground, there["point"][:shown], motion.doubt)


def note(sightings: Array, which: Array, followed: Array, move: Move) -> None:
    sightings["point"][which, 2] = followed["point"][:, 2]
    sightings["doubt"][which] = np.sqrt(followed["covariance"][:, 2, 2])
    # Walking round a tree, what is beyond its trunk slides the other way.
    slide, turn = move.translation[:2], move.rotation[:2, 2]
    sightings["is_beyond"][which] = 0.9 * followed["point"][:, 2] * (slide @ slide) < -turn @ slide
