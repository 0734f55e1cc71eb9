"""What a run saw and missed."""

from typing import Any, NamedTuple

import numpy as np
from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Count, Q, QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _

from detection.arrays import Array
from orchards.core.earth import Plane
from orchards.core.placing.passes import NO_TREE, Placed, Problem
from orchards.core.scans import RUN, of_each, scans_of
from orchards.counting.linking import frames_in_order
from orchards.counting.standing import Standing, side_counts, standing_in
from orchards.counting.steps import blocks_in
from orchards.models import Pass, PassResult, Run, Tree
from orchards.records import NOT_DELETED
from orchards.register.drawing import drawing_of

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
    EARLIER = "earlier", _("seen only in an earlier scan")
    NOT_BEARING = "not bearing", _("not bearing")


def seen_of(standing: Standing) -> Array:
    """By tree, its number among `Seen`."""
    all_round = of_each(standing.scans.all_round, standing.current)
    cases = {Seen.NOT_BEARING: ~standing.bears, Seen.ALL_ROUND: all_round == 1, Seen.ONE_SIDE: all_round == 0}
    return np.select(list(cases.values()), list(map(list(Seen).index, cases)), list(Seen).index(Seen.MISSED))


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


def standings_of(run: Run, some: QuerySet[Tree] | None = None) -> list[Standing]:
    """As this run alone saw its block, or each block that it entered."""
    analysis, season = run.analyses.filter(active=True), run.farm.season_of(run.farm.day_of(run.captured_at))
    blocks = blocks_in(run).select_related("farm").order_by("id")
    return [
        standing_in(analysis, block, season, None if some is None else some.filter(block=block)) for block in blocks
    ]


class Coverage(NamedTuple):
    totals: dict[Seen, int]  # of the bearing trees
    unusable: dict[str, int]  # frames, by why
    trees: int  # that were counted
    fruit: int
    not_added_up: int  # trees with photos that could not be linked


def coverage(run: Run) -> Coverage:
    """From sums alone, since a page asks for it every few seconds."""
    analysis = run.analyses.get(active=True)
    blocks = list(blocks_in(run).values_list("id", flat=True))
    bearing = Q(status=Tree.Status.BEARING) & NOT_DELETED
    trees = Tree.with_deleted.filter(block__in=blocks).aggregate(
        bearing=Count("id", filter=bearing),
        others=ArrayAgg("id", filter=~bearing, default=[]),
        deleted=ArrayAgg("id", filter=~NOT_DELETED, default=[]),
    )
    counts = side_counts(analysis.tree_counts.filter(block__in=blocks))
    counts["run"] = 0
    scans = scans_of(counts[~np.isin(counts["tree"], trees["deleted"])], np.zeros(1, RUN))
    one_side, all_round = np.bincount(scans.all_round[~np.isin(scans.tree, trees["others"])], minlength=2).tolist()
    totals = {Seen.ALL_ROUND: all_round, Seen.ONE_SIDE: one_side, Seen.MISSED: trees["bearing"] - all_round - one_side}
    unusable = analysis.frame_results.exclude(unusable="").values_list("unusable").annotate(Count("id"))
    not_added_up = int((scans.photos[:, 0] > scans.photos[:, 1]).sum())
    return Coverage(totals, dict(unusable), len(scans), int(scans.fruit.sum()), not_added_up)


def map_of(run: Run) -> dict[str, Any]:
    placings = [report.placing for report in pass_reports(run) if report.placing]
    return {
        "blocks": [drawing_of(one.block, one.trees) | {"seen": seen_of(one).tolist()} for one in standings_of(run)],
        "routes": [placing.route for placing in placings if len(placing.route) > 1],
        "unplaced": [spot for placing in placings for spot in placing.unplaced_spots],
        "unusable": [spot for placing in placings for spot in placing.unusable_spots],
    }
