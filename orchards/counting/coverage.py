"""What a run saw and missed."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, Q, TextChoices
from django.utils.translation import gettext_lazy as _

from detection.arrays import Array
from orchards.core.earth import Plane
from orchards.core.placing.passes import NO_TREE, Placed, Problem
from orchards.core.scans import SIDES, WHOLE
from orchards.counting.linking import frames_in_order
from orchards.models import Pass, PassResult, Run, Tree

SPOT_M, MOST_ROUTE_POINTS = 2, 2000
ADVICE = {
    Problem.NO_TREES: _("No tree here has coordinates. Import the block's register, or draw the block."),
    Problem.NO_POSITION: _(
        "It has no position; a phone's browser may have removed it from the photos. "
        "Add a GPS track or frames.csv, or name the tree that it starts at."
    ),
    Problem.CLOCK: _(
        "Its time doesn't match the track's, and the difference can't be told from how it moved. "
        "Say how far the camera's clock is ahead, or add the right track."
    ),
    Problem.FAR: _("It is nowhere near the trees. Check the block, the clock, and the register's coordinate system."),
    Problem.UNSURE: _("The GPS is too rough to tell which trees some of it shows. Name its row, or its first tree."),
    Problem.BROKEN: _(
        "Its frames can't all be linked, and there isn't one photo for each tree, so it can't be placed by order."
    ),
}


class Placing(NamedTuple):
    """How a pass was placed. A spot is a longitude, a latitude and how many are there."""

    problem: str | None
    by_order: bool
    clock_ahead_s: float | None
    correction_m: float
    unplaced_fruit: int
    unplaced_frames: int
    route: list[list[float]]
    unplaced_spots: list[list[float]]
    unusable_spots: list[list[float]]


def placing_of(result: PassResult, placed: Placed, plane: Plane, by_order: bool, unplaced_frames: int) -> Placing:
    def spots(places: Array) -> list[list[float]]:
        cells, counts = np.unique(np.round(places[~np.isnan(places)] / SPOT_M), return_counts=True)
        return np.column_stack([plane.coordinates(cells * SPOT_M)[:, ::-1].round(7), counts]).tolist()

    turns = {frame: turn for turn, frame in enumerate(frames_in_order(result.of_pass))}
    is_known, is_unplaced = ~np.isnan(placed.frame_places), placed.trees == NO_TREE
    route, route_turns = placed.frame_places[is_known], np.array([turns[frame] for frame in result.frames])[is_known]
    unusable = result.analysis.frame_results.filter(frame__of_pass=result.of_pass).exclude(unusable="")
    lost_turns = [turns[frame] for frame in unusable.values_list("frame", flat=True)]
    return Placing(
        placed.problem,
        by_order,
        placed.clock_ahead_s,
        round(placed.correction_m, 1),
        int(is_unplaced.sum()),
        unplaced_frames,
        plane.coordinates(route[:: len(route) // MOST_ROUTE_POINTS + 1])[:, ::-1].round(7).tolist(),
        spots(placed.fruit_places[is_unplaced]),
        spots(np.interp(lost_turns, route_turns, route)) if len(route) else [],
    )


class Seen(TextChoices):
    ALL_ROUND = "all round", _("seen all round")
    ONE_SIDE = "one side", _("seen from one side only")
    MISSED = "missed", _("missed")


class PassReport(NamedTuple):
    of_pass: Pass
    stretches: list[int]
    placing: Placing | None

    @property
    def fruit(self) -> int:
        return sum(self.stretches)

    @property
    def breaks(self) -> int:
        return max(len(self.stretches) - 1, 0)

    @property
    def advice(self) -> Any:
        return ADVICE[Problem(self.placing.problem)] if self.placing and self.placing.problem else None


def pass_reports(run: Run) -> list[PassReport]:
    """Of the passes that have no label."""
    results = PassResult.objects.filter(analysis__run=run, analysis__active=True, of_pass__tree=None)
    found = {
        one: (stretches, placing) for one, stretches, placing in results.values_list("of_pass", "stretches", "placing")
    }
    reports = []
    for one in run.passes.filter(tree=None).select_related("video", "first_tree", "last_tree"):
        stretches, placing = found.get(one.id, ([], None))
        reports.append(PassReport(one, stretches, placing and Placing(**placing)))
    return reports


def unplaced(reports: list[PassReport]) -> dict[str, int]:
    placings = [(report.of_pass.video_id, report.placing) for report in reports if report.placing]
    photos = sum(placing.unplaced_frames for video, placing in placings if not video)
    return {"photos": photos, "fruit": sum(placing.unplaced_fruit for _, placing in placings)}


class Coverage(NamedTuple):
    trees: list[tuple[Tree, Seen]]
    unusable: dict[str, int]  # frames, by why

    @property
    def totals(self) -> dict[Seen, int]:
        counts = Counter(seen for _, seen in self.trees)
        return {seen: counts[seen] for seen in Seen}


def coverage(run: Run) -> Coverage:
    """Of the bearing trees in the run's block, or in each block that it entered."""
    analysis, sides = run.analyses.get(active=True), defaultdict(set)
    for tree_id, side in analysis.tree_counts.values_list("tree", "side"):
        sides[tree_id].add(side)
    blocks = Q(block=run.block_id) | Q(block__in=analysis.tree_counts.values("tree__block"))
    trees = []
    for tree in Tree.objects.filter(blocks, status=Tree.Status.BEARING).order_by("id"):
        is_all_round = WHOLE in sides[tree.id] or sides[tree.id] >= {*SIDES}
        trees.append((tree, Seen.ALL_ROUND if is_all_round else Seen.ONE_SIDE if sides[tree.id] else Seen.MISSED))
    unusable = analysis.frame_results.exclude(unusable="").values_list("unusable").annotate(Count("id"))
    return Coverage(trees, dict(unusable))
