"""A run's passes, from positions to each tree's sides."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np

from orchards.core.earth import Plane
from orchards.core.placing import order
from orchards.core.placing.locating import located
from orchards.core.placing.matching import AS_GIVEN, STEADIED, matched, steps_in
from orchards.core.placing.passes import NO_TREE, SEEN_ELSEWHERE, Filmed, Placed, Problem, SideSeen, Unplaceable
from orchards.core.placing.plan import Plan, xy
from orchards.core.placing.sides import sides_of
from orchards.core.placing.sweeps import LEAST_LINKED, TRUSTED_M, Sweep, sweeps_of
from orchards.core.placing.visits import Visit, is_along_rows, visits_of
from orchards.core.tracks import Track

FAR_M = 30


def place(passes: list[Filmed], track: Track | None, plan: Plan, plane: Plane) -> tuple[list[Placed], list[SideSeen]]:
    placed, visits = [], list[Visit]()
    by_receiver = defaultdict(list)
    for number, filmed in enumerate(passes):
        fruit, frames = len(filmed.linked.counted), len(filmed.times_s)
        result = Placed(np.full(fruit, NO_TREE), np.full(fruit, np.nan, complex), np.full(frames, np.nan, complex))
        placed.append(result)
        try:
            if filmed.by_order:
                visits += by_order(number, filmed, plan)
                continue
            antenna, times_s, is_rtk = located(filmed, track, plane, result)
            if not (sweeps := sweeps_of(number, filmed, antenna, times_s)):
                raise Unplaceable(Problem.CLOCK if track and filmed.is_timed else Problem.NO_POSITION)
            show(sweeps, result)
            if not len(plan.standing) or (len(filmed.row) and not np.isin(filmed.row, plan.standing).any()):
                raise Unplaceable(Problem.NO_TREES)
            if plan.index.query(xy(np.concatenate([sweep.places for sweep in sweeps])))[0].min() > FAR_M:
                raise Unplaceable(Problem.FAR)
            # Cameras on one track share its error, and so help each other to find it.
            receiver = is_rtk, number + 1 if result.clock_ahead_s is None else 0, tuple(filmed.row.tolist())
            by_receiver[receiver].append((sweeps, sweeps_of(number, filmed, antenna, times_s, TRUSTED_M[1])))
        except Unplaceable as error:
            result.problem = error.problem
    for (is_rtk, _, row), both_ways in by_receiver.items():
        trees = plan.only(np.array(row)) if row else plan
        raw, reckoned = (list(chain(*sweeps)) for sweeps in zip(*both_ways, strict=True))
        for sweep in corrected([raw] if is_rtk else [raw, reckoned], trees, placed):
            visits += visits_of(sweep, trees)
    return placed, counted(visits, passes, plan, placed)


def show(sweeps: list[Sweep], result: Placed) -> None:
    for sweep in sweeps:
        result.frame_places[sweep.frames], result.fruit_places[sweep.fruit] = sweep.places, sweep.fruit_places


def corrected(choices: list[list[Sweep]], plan: Plan, placed: list[Placed]) -> Iterator[Sweep]:
    """Whichever fits the trees best, moved to fit them; with NaN for frames in a turn, or whose place is unsure."""
    fits = []
    for sweeps, unsteadiness in zip(choices, (1, STEADIED), strict=False):
        along = list(zip(sweeps, is_along_rows(sweeps, plan), strict=True))
        steps = [step for sweep, frames in along for step in steps_in(sweep, plan, frames)]
        if steps and len(choices) > 1:
            fits.append((matched(steps, plan, unsteadiness=unsteadiness if all_linked(sweeps) else 1), along))
        else:
            fits.append((AS_GIVEN, along))
    match, along = max(fits, key=lambda fit: fit[0].evidence)
    for sweep, frames in along:
        corrections, result = match.at(sweep.times_s), placed[sweep.of_pass]
        show([sweep.moved(np.nan_to_num(corrections))], result)
        result.correction_m = max(result.correction_m, float(np.median(np.abs(np.nan_to_num(corrections)))))
        if np.isnan(corrections[sweep.fruit_turns]).any() or np.isnan(corrections).all():
            result.problem = Problem.UNSURE
        yield sweep.moved(np.where(frames, corrections, np.nan))


def all_linked(sweeps: list[Sweep]) -> bool:
    return np.median([len(sweep.frames) for sweep in sweeps]) > 10 * LEAST_LINKED


def by_order(number: int, filmed: Filmed, plan: Plan) -> list[Visit]:
    if not plan.is_standing[filmed.row].any():
        raise Unplaceable(Problem.NO_TREES)
    row, way = order.straightened(plan, filmed.row)
    if sweep := order.along_row(number, filmed, row, way):
        match = matched(steps_in(sweep, row, np.ones(len(sweep.frames), bool)), row, error_m=order.SPACING_M / 8)
        visits = visits_of(sweep.moved(np.interp(sweep.times_s, match.times_s, match.corrections)), row)
    else:
        visits = order.one_a_tree(number, filmed, row, way)
    return [visit._replace(look=visit.look * along_of(plan, visit.tree)) for visit in visits]


def along_of(plan: Plan, tree: int) -> complex:
    """With no row, sides are reckoned from north."""
    return 1j if np.isnan(plan.alongs[tree]) else complex(plan.alongs[tree])


def counted(visits: list[Visit], passes: list[Filmed], plan: Plan, placed: list[Placed]) -> list[SideSeen]:
    by_tree, seen = defaultdict(list), []
    ripeness = [filmed.linked.counted["ripeness"] for filmed in passes]
    for visit in visits:
        by_tree[visit.tree].append(visit)
    for tree, of_tree in by_tree.items():
        sides = sides_of(of_tree, along_of(plan, tree))
        for visit in of_tree:
            if any(cover.stands_for(visit) for cover in sides.values()):
                placed[visit.of_pass].trees[visit.fruit] = SEEN_ELSEWHERE
        for side, cover in sides.items():
            for part in cover.parts:
                placed[part.of_pass].trees[part.fruit] = tree
            fruit = np.concatenate([ripeness[part.of_pass][part.fruit] for part in cover.parts])
            seen.append(
                SideSeen(tree, side, fruit, [(p.of_pass, frame) for p in cover.parts for frame in p.frames.tolist()])
            )
    return seen
