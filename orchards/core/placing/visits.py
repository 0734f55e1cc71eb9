"""Each time that a camera went past a tree, and the fruit that it saw there."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from detection.arrays import Array
from orchards.core.groups import grouped
from orchards.core.placing.matching import SEEN_WITHIN, SEEN_WITHIN_M, aim_of
from orchards.core.placing.plan import Plan, xy
from orchards.core.placing.sweeps import Sweep

ASKEW = np.cos(np.radians(35))  # travel further than this from a row's line is a turn
CANDIDATES = 12
ON_TREE = 1.7  # crown radii
LEAST_LEAVES = 5  # or the camera saw nothing where the tree should be
HALF_VIEW = 0.6  # of the distance
CLEARLY_NEAREST = 0.7


class Visit(NamedTuple):
    """Across the tree, places are crown radii to the camera's right of the trunk."""

    tree: int
    of_pass: int
    frames: Array  # the most central first
    look: complex  # the mean of unit steps, so it is short if the camera went round the tree
    covers: tuple[float, float]
    fruit: Array
    across: Array  # of each fruit


def is_along_rows(sweeps: list[Sweep], plan: Plan) -> list[Array]:
    """For each frame, whether it is clear of turns and headlands. A vehicle may work across rows, if it mostly does."""
    angles = [sweep.travels * plan.alongs[plan.nearest(sweep.places)[0]].conj() for sweep in sweeps]
    lines = np.nan_to_num(np.concatenate(angles) ** 2).real
    way = -1j if (lines < -0.5).sum() > (lines > 0.5).sum() else 1
    return [sweep.is_lone | ~(np.abs((angle * way).real) < ASKEW) for sweep, angle in zip(sweeps, angles, strict=True)]


def visits_of(sweep: Sweep, plan: Plan) -> Iterator[Visit]:
    """Frames whose place is NaN part the sweep into legs."""
    is_placed = ~np.isnan(sweep.places)
    if sweep.is_lone:
        yield from lone_visit(sweep, plan) if is_placed.all() else ()
        return
    legs = np.where(is_placed, np.cumsum(~is_placed), -1)
    legs = np.where(is_placed, np.searchsorted(np.unique(legs[is_placed]), legs), -1)
    parts = (grouped(legs[turns], legs.max() + 1) for turns in (np.s_[:], sweep.fruit_turns, sweep.leaf_turns))
    for turns, fruit, leaves in zip(*parts, strict=True):
        yield from visits_in_leg(sweep, plan, turns, fruit, leaves)


def lone_visit(sweep: Sweep, plan: Plan) -> Iterator[Visit]:
    metres, found = plan.index.query(xy(aim_of(sweep, plan)), 2)
    tree, look = plan.located[found[0]], sweep.looks.mean()
    is_near = metres[0] < (SEEN_WITHIN_M if np.isnan(look) else 0) + ON_TREE * plan.crowns_m[tree]
    if is_near and metres[0] < CLEARLY_NEAREST * metres[1] and plan.is_standing[tree]:
        seen = sweep.frames, complex(np.nan_to_num(look)), (-np.inf, np.inf), sweep.fruit, np.zeros(len(sweep.fruit))
        yield Visit(int(tree), sweep.of_pass, *seen)


def visits_in_leg(sweep: Sweep, plan: Plan, turns: Array, fruit: Array, leaves: Array) -> Iterator[Visit]:
    places, looks, travels = sweep.places[turns], sweep.looks[turns], sweep.travels[turns]
    walked = np.cumsum((np.diff(places, prepend=places[0]) * travels.conj()).real)
    fronts = in_front(places, looks, plan)
    fruit_places = sweep.places[sweep.fruit_turns[fruit]] + sweep.fruit_offsets[fruit]
    fruit_walked = walked[sweep.fruit_turns[fruit] - turns[0]]
    of_fruit = on_trees(fruit_places, plan)
    of_leaves = on_trees(sweep.places[sweep.leaf_turns[leaves]] + sweep.leaf_offsets[leaves], plan)
    for tree in np.unique(fronts[fronts >= 0]).tolist():
        if len(of_leaves.get(tree, ())) < LEAST_LEAVES:
            continue
        facing, crown_m, own = np.flatnonzero(fronts == tree), plan.crowns_m[tree], of_fruit.get(tree, fruit[:0])
        for one in np.split(facing, np.flatnonzero(np.diff(walked[facing]) > 2 * SEEN_WITHIN * crown_m) + 1):
            one = one[np.argsort(np.abs(places[one] - plan.sites[tree]), kind="stable")]
            to_trunk, look = plan.sites[tree] - places[one[0]], complex(looks[one].mean())
            right = -1j * look / abs(look) if look else np.nan_to_num(plan.alongs[tree]) or 1
            abreast = walked[one[0]] + (to_trunk / travels[one[0]]).real
            in_view_m = HALF_VIEW * max(abs((to_trunk / travels[one[0]]).imag) - crown_m / 2, 0)
            ends = np.array([walked[0] - in_view_m, walked[-1] + in_view_m]) - abreast
            low, high = sorted(ends * np.copysign(1, (travels[one[0]] / right).real) / crown_m)
            here = own[np.abs(fruit_walked[own] - abreast) < np.ptp(walked[one]) + SEEN_WITHIN * crown_m]
            across = ((fruit_places[here] - plan.sites[tree]) / right).real / crown_m
            yield Visit(
                tree, sweep.of_pass, sweep.frames[turns[one]], look, (low, high), sweep.fruit[fruit[here]], across
            )


def on_trees(places: Array, plan: Plan) -> dict[int, Array]:
    """Which of the places are on each tree."""
    trees, radii = plan.nearest(places)
    found, which = np.unique(trees, return_inverse=True)
    return dict(zip(found.tolist(), grouped(np.where(radii < ON_TREE, which, -1), len(found)), strict=True))


def in_front(places: Array, looks: Array, plan: Plan) -> Array:
    """For each frame, the nearest site on the side that it looks to, or -1."""
    metres, found = plan.index.query(xy(places), list(range(1, min(CANDIDATES, len(plan.located)) + 1)))
    trees = plan.located[found]
    is_ahead = ((plan.sites[trees] - places[:, None]) * looks[:, None].conj()).real >= 0.3 * metres * np.abs(
        looks[:, None]
    )
    is_seen = is_ahead & (metres < SEEN_WITHIN_M + SEEN_WITHIN * plan.crowns_m[trees])
    return np.where(is_seen.any(1), trees[np.arange(len(places)), is_seen.argmax(1)], -1)
