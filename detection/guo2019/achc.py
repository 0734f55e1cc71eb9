"""Section 3.2.1, ACHC: a region's state, from its equal-area circle and its Hough circles.

Equations 3 to 8 have lost their inequality signs, so the rule is read from figure 7:

- single: one region, and no Hough circle much smaller than its equal-area circle;
- occluded: one Hough circle that is larger than the region's equal-area circle and holds several regions;
- overlapped: one region whose Hough circles are all smaller than its equal-area circle.
"""

from dataclasses import dataclass
from enum import Enum

import cv2
import numpy as np

from detection.guo2019.regions import Circle, Region, hough_circles

SIMILAR = 0.85  # radii nearer than this are the "similar size" of figure 7A
HELD = 0.85  # of a fragment must lie in the circle of the fruit that it is part of

LEAST_SHOWING = 0.55  # of an occluded fruit's circle


class State(Enum):
    SINGLE = 1
    OCCLUDED = 2
    OVERLAPPED = 3


@dataclass(frozen=True)
class Group:
    """A region with its state; for an occluded fruit, all its fragments."""

    state: State
    regions: list[Region]
    circle: Circle  # the fruit, unless the state is overlapped


def judge(regions: list[Region], least_notch: float = 0.3) -> list[Group]:
    """Give every region to one group. Regions come largest first, so a fruit's largest fragment gathers the rest."""
    groups = []
    centres = np.array([region.equal_area_circle[:2] for region in regions])
    free = np.ones(len(regions), bool)
    for index, region in enumerate(regions):
        if not free[index]:
            continue
        free[index] = False
        equal, hough = region.equal_area_circle, hough_circles(region)
        group = Group(state_alone(region, hough, least_notch), [region], equal)
        for circle in hough[:3]:
            near = np.flatnonzero(free & (circle.distances(centres) < circle.radius))
            others = [i for i in near if is_held(regions[i], circle)]
            fragments = [region, *(regions[i] for i in others)]
            showing = sum(len(fragment.points) for fragment in fragments) / circle.area
            if (
                others
                and SIMILAR * circle.radius > equal.radius
                and is_held(region, circle)
                and showing > LEAST_SHOWING
            ):
                group, free[others] = Group(State.OCCLUDED, fragments, enclosing(fragments)), False
                break
        groups.append(group)
    return groups


def state_alone(region: Region, hough: list[Circle], least_notch: float) -> State:
    """An oval fruit also has small Hough circles, but only touching fruit leaves a notch in the edge."""
    equal = region.equal_area_circle
    inside = [circle for circle in hough if region.area_within(circle) > 0.8 * circle.area]
    largest = max([region.inner_radius, *(circle.radius for circle in inside)])
    is_cluster = largest < SIMILAR * equal.radius and region.notch_px >= least_notch * region.inner_radius
    return State.OVERLAPPED if is_cluster else State.SINGLE


def is_held(region: Region, circle: Circle) -> bool:
    return region.area_within(circle._replace(radius=1.1 * circle.radius)) >= HELD * len(region.points)


def enclosing(fragments: list[Region]) -> Circle:
    (x, y), radius = cv2.minEnclosingCircle(np.vstack([fragment.edge for fragment in fragments]).astype(np.float32))
    return Circle(x, y, radius)
