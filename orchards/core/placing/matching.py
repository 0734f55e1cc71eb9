"""Correcting a receiver's error by fitting the foliage that was seen to the trees of the register.

The error wanders slowly, so it is the hidden state of a Markov chain, on a grid of corrections. Trees look alike,
so it is row ends, gaps and outer rows that tell one fit from the next. Where nothing does, the place is unsure.
"""

from typing import NamedTuple

import cv2
import numpy as np

from detection.arrays import Array
from orchards.core.groups import grouped
from orchards.core.placing.plan import Plan
from orchards.core.placing.sweeps import Sweep

PHONE_ERROR_M, PHONE_WANDER_S, REACH_M = 2.5, 120, 9
EXACT_WITHIN = 0.3  # crown radii, for a good receiver and the register together
CELLS_A_CROWN, MOST_CELLS = 4, 45
POINTS_A_STEP, STEP_WEIGHT = 60, 4  # points of one step are not independent; together they weigh as this many
FRONT_OF_CROWN = 0.4  # radii; a camera sees the near side
STRAY = 0.08  # how likely foliage is outside any crown, against inside one
FREEDOM = 0.15  # what a wandering correction gains a step merely by fitting crowns' own shapes
SEEN_WITHIN_M, SEEN_WITHIN = 3, 4  # so many metres and so many crown radii
NEXT_TO_NONE, CLEAR_AT, UNSEEN = 3, np.array([0, 0.8, 1.6, 2.4]), 0.25
SURE = 0.8
STEADIED = 0.5  # the share of a phone's wandering that an odometer leaves
CROWN = 0.85


class Step(NamedTuple):
    time_s: float
    points: Array  # each should be near a trunk
    crown_m: float
    is_clear: bool = False  # nothing was seen, so none should be


class Match(NamedTuple):
    times_s: Array
    corrections: Array
    is_sure: Array
    evidence: float  # the log of how likely the foliage is under it

    def at(self, times_s: Array) -> Array:
        """NaN where it is unsure."""
        is_sure = np.interp(times_s, self.times_s, self.is_sure) > 0.5
        return np.where(is_sure, np.interp(times_s, self.times_s, self.corrections), np.nan)


AS_GIVEN = Match(np.zeros(1), np.zeros(1, complex), np.ones(1), 0)


def steps_in(sweep: Sweep, plan: Plan, along: Array) -> list[Step]:
    """One for each crown radius of travel, of the frames that are `along` a row."""
    crown_m = float(np.median(plan.crowns_m[plan.nearest(sweep.places)[0]]))
    if sweep.is_lone:
        return [Step(sweep.times_s[0], aim_of(sweep, plan)[None], crown_m)]
    walked = np.abs(np.diff(sweep.places, prepend=sweep.places[0])).cumsum()
    is_near = along[sweep.leaf_turns] & (np.abs(sweep.leaf_offsets) < SEEN_WITHIN_M + SEEN_WITHIN * crown_m)
    turns, offsets = sweep.leaf_turns[is_near], sweep.leaf_offsets[is_near]
    points = (sweep.places + FRONT_OF_CROWN * crown_m * sweep.looks)[turns] + offsets
    abreast = np.clip(walked[turns] + (offsets * sweep.travels[turns].conj()).real, 0, walked[-1])
    middles = np.searchsorted(walked, np.arange(crown_m / 2, walked[-1] + crown_m / 2, crown_m)).clip(
        0, len(walked) - 1
    )
    steps = []
    for turn, some in zip(middles, grouped((abreast / crown_m).astype(int), len(middles)), strict=True):
        if len(some) > NEXT_TO_NONE:
            steps.append(Step(sweep.times_s[turn], points[some[:: -(-len(some) // POINTS_A_STEP)]], crown_m))
        elif along[turn]:
            ray = sweep.places[turn] + sweep.looks[turn] * crown_m * CLEAR_AT
            steps.append(Step(sweep.times_s[turn], ray, crown_m, is_clear=True))
    return steps


def aim_of(sweep: Sweep, plan: Plan) -> Array:
    """Where a lone photo's tree should be: a crown's radius and a little more ahead of the camera."""
    crown_m = plan.crowns_m[plan.nearest(sweep.places[:1])[0][0]]
    return sweep.places.mean() + 1.2 * crown_m * np.nan_to_num(sweep.looks.mean())


def matched(steps: list[Step], plan: Plan, *, error_m: float = PHONE_ERROR_M, unsteadiness: float = 1) -> Match:
    """Positions that fit the trees as they are stay as they are.

    They may start `error_m` off, and wander by `unsteadiness` times as much as a phone's.
    """
    steps = sorted(steps, key=lambda step: step.time_s)
    times_s, crown_m = np.array([step.time_s for step in steps]), float(np.median([step.crown_m for step in steps]))
    cell_m = max(crown_m / CELLS_A_CROWN, REACH_M / MOST_CELLS)
    axis = cell_m * np.arange(-round(REACH_M / cell_m), round(REACH_M / cell_m) + 1)
    grid = axis + 1j * axis[:, None]
    fits = [fit_of(step, plan, axis) for step in steps]
    beliefs, wandering = smoothed(fits, times_s, spread(grid, error_m), unsteadiness * PHONE_ERROR_M / cell_m)
    exact = spread(grid, EXACT_WITHIN * crown_m)
    if (steady := sum(np.log((fit * exact).sum()) + FREEDOM for fit in fits)) > wandering:
        return Match(times_s, np.zeros(len(steps), complex), np.ones(len(steps), bool), steady)
    corrections, is_sure = np.zeros(len(steps), complex), np.zeros(len(steps), bool)
    for number, (step, belief) in enumerate(zip(steps, beliefs, strict=True)):
        near = np.abs(grid - grid.flat[belief.argmax()]) < step.crown_m
        corrections[number] = np.average(grid[near], weights=belief[near])
        is_sure[number] = belief[near].sum() >= SURE * belief.sum()
    return Match(times_s, corrections, is_sure, wandering)


def spread(grid: Array, error_m: float) -> Array:
    likelihood = np.exp(-(np.abs(grid / error_m) ** 2) / 2)
    return (likelihood / likelihood.sum()).astype(np.float32)


def fit_of(step: Step, plan: Plan, axis: Array) -> Array:
    """How likely the step's points are under each correction, (north, east)."""
    cell_m, centre, half = (
        axis[1] - axis[0],
        np.median(step.points.real) + 1j * np.median(step.points.imag),
        len(axis) // 2,
    )
    cells = np.round((step.points - centre) / cell_m)
    cells = cells[np.abs(cells) <= 4 * step.crown_m / cell_m]
    margin = int(np.abs(cells).max(initial=0))
    ground = cell_m * np.arange(-half - margin, half + margin + 1)
    near = plan.located[plan.index.query_ball_point([centre.real, centre.imag], 1.5 * ground[-1] + 2 * step.crown_m)]
    # Crowns are round, but are drawn with a bell across and a bell along, which is many times quicker.
    trunks = (plan.sites[near] - centre)[plan.is_standing[near], None]
    east, north = (np.exp(-(((ground - at) / (CROWN * step.crown_m)) ** 4)) for at in (trunks.real, trunks.imag))
    crowns = np.minimum(north.T @ east, 1)
    likely = np.log(1 - (1 - UNSEEN) * crowns if step.is_clear else STRAY + crowns).astype(np.float32)
    total = np.zeros((len(axis), len(axis)), np.float32)
    for left, bottom in zip((cells.real + margin).astype(int), (cells.imag + margin).astype(int), strict=True):
        total += likely[bottom : bottom + len(axis), left : left + len(axis)]
    return np.exp(
        total
        * (1 if step.is_clear or len(step.points) == 1 else STEP_WEIGHT / max(len(step.points), POINTS_A_STEP / 2))
    )


def smoothed(fits: list[Array], times_s: Array, prior: Array, error_cells: float) -> tuple[list[Array], float]:
    """The belief in each correction at each step, given all steps; and the log of their likelihood."""

    def wandered(belief: Array, seconds: float) -> Array:
        cells = error_cells * np.sqrt(2 * np.clip(seconds / PHONE_WANDER_S, 1e-3, 2))
        return cv2.GaussianBlur(belief, (0, 0), cells, borderType=cv2.BORDER_CONSTANT) + 1e-6 * prior

    # Weighing by a little of the prior at each step is what draws a wandering error back towards zero.
    gaps_s, bell = np.diff(times_s, prepend=times_s[0], append=times_s[-1]), np.log(prior / prior.max() + 1e-30)
    pulls = np.minimum(gaps_s / PHONE_WANDER_S / 2, 1)
    beliefs, belief, free, evidence = [], prior, prior, 0.0
    for number, fit in enumerate(fits):
        if number:
            pull = np.exp(bell * np.float32(pulls[number]))
            belief, free = (wandered(before, gaps_s[number]) * pull for before in (belief, free))
            belief, free = belief / free.sum(), free / free.sum()
        evidence += np.log((belief * fit).sum())
        belief = belief * fit / (belief * fit).sum()
        beliefs.append(belief)
    later = np.ones_like(prior)
    for number in reversed(range(len(fits))):
        beliefs[number] = beliefs[number] * later
        later = wandered(later * fits[number] * np.exp(bell * np.float32(pulls[number])), gaps_s[number])
        later /= later.max()
    return beliefs, evidence
