"""How the camera moved between two frames.

A point is (x, y, nearness): its place in the frame, and the inverse of its depth. Two frames give depth only up
to a scale, which `Motion.scaled` sets.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import cv2
import numpy as np
from scipy.spatial import KDTree

from detection.arrays import Array
from detection.linking.views import LONG_SIDE, View

FIELD_OF_VIEW_DEG = 70  # a phone's. Another lens stretches depth, but hardly changes where a point goes next
FOCAL = LONG_SIDE / 2 / np.tan(np.radians(FIELD_OF_VIEW_DEG / 2))
LEAST_MATCHES, MOST_FITTED = 16, 250
LEAST_LIKENESS = 0.6
NEIGHBOURS_WITHIN, NEIGHBOURS_AGREE = 90, 14  # in place, and in how they moved
LEAST_SPREAD = 40  # matches huddled in one spot may be a caption, or one leaf like another
STILL, LEAST_STILL_SHARE = 1.5, 0.3
LEAST_NOISE, MOST_NOISE = 0.5, 4
LIKELY_TURN, LIKELY_VEER = 0.2, 0.3  # radians; and travel in the other two directions, as a share of the main one


class Move(NamedTuple):
    """Takes the first camera's coordinates (x right, y down, z ahead) to the second's."""

    rotation: Array
    translation: Array

    def reversed(self) -> "Move":
        return Move(self.rotation.T, -self.rotation.T @ self.translation)

    def of(self, points: Array) -> tuple[Array, Array]:
        """Points as the second camera sees them, and the (n, 3, 3) derivatives of that."""
        moved = rays(points) @ self.rotation.T + np.outer(points[:, 2], self.translation)
        depth = np.maximum(moved[:, 2:], 0.05)
        after = np.column_stack([FOCAL * moved[:, :2], points[:, 2]]) / depth
        slopes = np.column_stack([self.rotation[:, :2] / FOCAL, self.translation])
        direct = np.vstack([FOCAL * slopes[:2], [0, 0, 1]])
        return after, (direct - after[:, :, None] * slopes[2]) / depth[:, :, None]


@dataclass(frozen=True)
class Motion:
    before: Array  # indices of the features that match
    after: Array
    points: Array  # of those, in the first frame
    move: Move
    noise: float  # how far matches stray from it
    slide: Array  # how far near things moved, as (x, y): in the frame, or against the horizon if that is more

    @property
    def step(self) -> float:
        return float(np.hypot(*self.slide))

    @property
    def doubt(self) -> float:
        """The error of a match's nearness."""
        return 2 * self.noise / FOCAL / float(np.linalg.norm(self.move.translation))

    def scaled(self, factor: float) -> Self:
        """With everything that much nearer."""
        move = Move(self.move.rotation, self.move.translation / factor)
        return replace(self, points=self.points * (1, 1, factor), move=move)

    @cached_property
    def _neighbours(self) -> KDTree:
        return KDTree(self.points[:, :2])

    def nearness_around(self, places: Array) -> Array:
        """That of the three closest matches, (n, 3)."""
        return self.points[self._neighbours.query(places[:, :2], 3)[1], 2]


def motion_between(first: View, second: View) -> Motion | None:
    """None if the frames can't be shown to overlap."""
    before, after = matches(first, second)
    if len(before) < LEAST_MATCHES:
        return None
    start, end = first.places[before], second.places[after]
    every = -(-len(start) // MOST_FITTED)
    move, noise = fitted_move(start[::every], end[::every])
    kept = np.abs(off_line(move, rays(start), rays(end))[0]) < 3 * noise
    if kept.sum() < LEAST_MATCHES or noise > MOST_NOISE or start[kept].std(0).max() < LEAST_SPREAD:
        return None
    start, end = start[kept], end[kept]
    nearness = nearness_of(move, rays(start), rays(end))
    if np.median(nearness) < 0:
        move, nearness = Move(move.rotation, -move.translation), -nearness
    near = np.quantile(nearness, 0.85)
    slide = max(move.of(np.array([[0, 0, near]]))[0][0, :2], FOCAL * near * move.translation[:2], key=np.linalg.norm)
    return Motion(before[kept], after[kept], np.column_stack([start, nearness]), move, noise, slide)


def matches(first: View, second: View) -> tuple[Array, Array]:
    """Features that are each other's best likeness, and that moved as some neighbours did."""
    if min(len(first.features), len(second.features)) < LEAST_MATCHES:
        return np.empty(0, int), np.empty(0, int)
    alike = first.looks @ second.looks.T
    before, after = np.arange(len(alike)), alike.argmax(1)
    best = alike[before, after]
    mutual = (best == alike.max(0)[after]) & (best >= LEAST_LIKENESS)
    before, after = before[mutual], after[mutual]
    places, slides = first.places[before], second.places[after] - first.places[before]
    together = KDTree(np.hstack([places / NEIGHBOURS_WITHIN, slides / NEIGHBOURS_AGREE]))
    kept = together.query(together.data, [3], distance_upper_bound=1)[0][:, 0] < 1
    # A few features that stay put are the vehicle's own body, or a time stamp.
    is_still = np.hypot(*slides.T) < STILL
    if (kept & is_still).sum() < LEAST_STILL_SHARE * len(first.features):
        kept &= ~is_still
    return before[kept], after[kept]


def fitted_move(start: Array, end: Array) -> tuple[Move, float]:
    """The move that puts each match on its epipolar line, and the spread of what is left.

    Gauss-Newton from a plain sideways step. Leaning towards that settles what a flat scene leaves open.
    """
    across, down = np.abs(end - start).mean(0)
    main = int(down > 2 * across)  # a bump is not travel, so up and down must be clear
    free, first, second = [1 - main, 2], rays(start), rays(end)
    move, likely = Move(np.eye(3), np.eye(3)[main]), np.array([LIKELY_TURN] * 3 + [LIKELY_VEER] * 2)
    for attempt in range(20):
        errors, slopes = off_line(move, first, second)
        noise = max(1.5 * float(np.partition(np.abs(errors), len(errors) // 2)[len(errors) // 2]), LEAST_NOISE)
        slopes = slopes[:, [0, 1, 2, *np.add(free, 3)]]
        trusted = slopes.T / (1 + (errors / (2 * noise)) ** 2) ** 2
        now = np.concatenate([cv2.Rodrigues(move.rotation)[0][:, 0], move.translation[free]])
        lean = (2 * noise / likely) ** 2
        change = -np.linalg.solve(trusted @ slopes + np.diag(lean), trusted @ errors + lean * now)
        move.translation[free] += change[3:]
        move = Move(cv2.Rodrigues(change[:3])[0] @ move.rotation, move.translation)
        if attempt >= 3 and np.abs(slopes @ change).mean() < 0.01:
            break
    return move, noise


def off_line(move: Move, first: Array, second: Array) -> tuple[Array, Array]:
    """How far each match is from its epipolar line, and the (n, 6) derivatives by rotation and translation."""
    turned, cross = first @ move.rotation.T, np.cross(move.translation, np.eye(3))
    lines = turned @ cross
    lengths = np.maximum(np.hypot(lines[:, :1], lines[:, 1:2]), 0.05)
    errors = (lines * second).sum(1, keepdims=True) / lengths
    feet = second - errors * lines / lengths * (1, 1, 0)
    return FOCAL * errors[:, 0], FOCAL * np.hstack([np.cross(turned, feet @ cross.T), np.cross(turned, feet)]) / lengths


def nearness_of(move: Move, first: Array, second: Array) -> Array:
    turned = first @ move.rotation.T
    left_over = second[:, :2] * turned[:, 2:] - turned[:, :2]
    per_nearness = move.translation[:2] - second[:, :2] * move.translation[2]
    return (left_over * per_nearness).sum(1) / np.maximum((per_nearness**2).sum(1), 1e-3)


def rays(places: Array) -> Array:
    return np.column_stack([places[:, :2] / FOCAL, np.ones(len(places))])
