"""Placing with no receiver, for a pass that goes along one row from a known tree to a known tree."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import median_filter

from detection.arrays import Array
from orchards.core.placing.passes import Filmed, Problem, Unplaceable
from orchards.core.placing.plan import Plan
from orchards.core.placing.sweeps import LEAST_LINKED, Sweep, offsets_of, steps_of, sweeps_of
from orchards.core.placing.visits import Visit

SPACING_M = 2.2  # for a row with no coordinates. Only proportions matter
FOLIAGE_ENDS = 0.75  # crown radii beyond the end trunks
SIZE_OVER = 101  # fruit


def straightened(plan: Plan, row: Array) -> tuple[Plan, int]:
    """The row laid out eastwards, with side a to the north, and whether the pass goes east (1) or west (-1)."""
    forwards = plan.in_order(np.sort(row))
    way = 1 if forwards[0] == row[0] else -1
    gaps = np.abs(np.diff(plan.sites[forwards]))
    if (
        len(row) > 1
        and ((plan.sites[forwards[1]] - plan.sites[forwards[0]]) * plan.alongs[forwards[0]].conj()).real < 0
    ):
        forwards, gaps, way = forwards[::-1], gaps[::-1], -way
    if np.isnan(gaps).any():
        gaps = np.maximum(np.nan_to_num(np.abs(np.diff(plan.positions[forwards]))), 1)
    sites = np.full(len(plan.sites), np.nan, complex)
    sites[forwards] = np.append(0, gaps.cumsum() * SPACING_M / max(np.median(gaps) if len(gaps) else 1, 1e-3))
    eastwards = np.ones(len(sites), complex)
    return Plan(sites, np.zeros_like(plan.blocks), plan.rows, plan.positions, plan.is_standing, eastwards), way


def one_a_tree(number: int, filmed: Filmed, plan: Plan, way: int) -> Iterator[Visit]:
    """Photos that don't overlap can only be placed if there is one for each tree."""
    linked, trees = filmed.linked, filmed.row[plan.is_standing[filmed.row]]
    stretches = linked.frames["stretch"]
    if stretches.max() + 1 != len(trees) or np.bincount(stretches + 1)[1:].max() >= LEAST_LINKED:
        raise Unplaceable(Problem.BROKEN)
    look = {"left": 1j * way, "right": -1j * way}.get(filmed.mount.facing, 0j)
    for stretch, tree in enumerate(trees.tolist()):
        fruit = np.flatnonzero(stretches[linked.counted["frame"]] == stretch)
        yield Visit(tree, number, np.flatnonzero(stretches == stretch), look, (-np.inf, np.inf), fruit, 0.0 * fruit)


def along_row(number: int, filmed: Filmed, plan: Plan, way: int) -> Sweep | None:
    """The pass stretched so that its foliage reaches from the first tree to the last. None if it has a break."""
    linked, facing, sites = filmed.linked, filmed.mount.facing, plan.sites[plan.standing].real
    stretches = linked.frames["stretch"]
    in_main = (stretches == np.bincount(stretches + 1).argmax() - 1) & linked.frames["is_kept"]
    frames, leaves = np.flatnonzero(in_main), linked.leaves[in_main[linked.leaves["frame"]]]
    if len(frames) < LEAST_LINKED or len(leaves) < 2 or not in_main[linked.counted["frame"]].all():
        return None
    steps, units = np.diff(steps_of(filmed)[frames]), units_of(filmed, frames)
    forwards = steps.sum() / abs(steps.sum())
    gone = np.append(0, np.cumsum((steps / forwards).real * units[1:]))
    turns = np.searchsorted(frames, leaves["frame"])
    offsets = offsets_of(leaves["point"], facing) * units[turns] / forwards
    first, last = np.quantile(gone[turns] + offsets.real, np.clip(0.03 / len(sites) * np.array([1, -1]) + (0, 1), 0, 1))
    crown_m = plan.crowns_m[plan.standing[0]]
    scale = (np.ptp(sites) + 2 * FOLIAGE_ENDS * crown_m) / (last - first)
    aside = np.median(offsets.imag) * scale
    aside += 0 if facing == "down" else np.copysign(crown_m / 2, aside)
    antenna = np.full(len(stretches), np.nan, complex)
    start = sites.min() if way > 0 else sites.max()
    antenna[frames] = start + way * ((gone - first) * scale - FOLIAGE_ENDS * crown_m - 1j * aside)
    # Matching lets a correction wander with time; an odometer's error grows far more slowly than a phone's.
    times_s = np.abs(antenna.real - start) / 10
    return sweeps_of(number, filmed.unmounted(), antenna, times_s)[0]


def units_of(filmed: Filmed, frames: Array) -> Array:
    """How long the odometer's unit is at each frame, in proportion. It drifts, and the size of a fruit doesn't."""
    fruit = np.sort(filmed.linked.counted, order="frame")
    fruit = fruit[fruit["point"][:, 2] > 0]
    if len(fruit) < SIZE_OVER:
        return np.ones(len(frames))
    return np.interp(frames, fruit["frame"], median_filter(fruit["point"][:, 2] / fruit["side"], SIZE_OVER))
