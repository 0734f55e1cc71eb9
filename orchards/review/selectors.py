"""Frames as a reviewer sees them."""

from typing import Any

import numpy as np
from django.db.models import QuerySet

from detection.correcting import STRUCK, VOUCHED
from detection.crops import CROPS
from detection.linking.distinct import Linked
from detection.linking.judging import COUNTED
from detection.videos import timecode
from orchards.core.readiness import stage_of
from orchards.counting.standing import picking_colours
from orchards.models import Farm, FrameResult, PassResult, Run, Tree


def results_on(farm: Farm) -> QuerySet[FrameResult]:
    results = FrameResult.objects.filter(
        analysis__run__farm=farm, analysis__active=True, analysis__run__deleted_at=None
    ).defer("view")
    related = "frame__file__run__block__cultivar", "frame__of_pass__tree__cultivar", "analysis__detector"
    return results.select_related(*related)


def to_review(run: Run) -> QuerySet[FrameResult]:
    """The least certain first."""
    results = run.analyses.get(active=True).frame_results
    return results.filter(is_reviewed=False, is_spare=False, unusable="").order_by("-doubt", "frame")


def not_counted(results: list[FrameResult]) -> dict[int, set[int]]:
    """By frame, which of its fruit linking found to be fallen, behind the row or doubtful."""
    wanted, found = {result.frame_id for result in results}, {}
    linkings = PassResult.objects.filter(analysis__active=True, of_pass__in={one.frame.of_pass_id for one in results})
    for frames, packed in linkings.values_list("frames", "linked"):
        linked = Linked.unpack(packed)
        for frame in wanted.intersection(frames):
            verdicts = linked.fruit["verdict"][linked.fruit_of(frames.index(frame))]
            found[frame] = set(np.flatnonzero(verdicts != COUNTED).tolist())
    return found


def described(results: list[FrameResult], tree: Tree | None = None) -> list[dict[str, Any]]:
    """`tree` is the one that they were placed on, if they have no label."""
    doubted = not_counted(results)
    return [one_described(result, tree, doubted.get(result.frame_id, set())) for result in results]


def one_described(result: FrameResult, tree: Tree | None, doubted: set[int]) -> dict[str, Any]:
    frame, of_pass, crop = result.frame, result.frame.of_pass, result.analysis.detector.crop
    tree = tree or of_pass.tree
    block = frame.file.run.block or (tree and tree.block)
    colours = picking_colours((tree and tree.cultivar) or (block and block.cultivar) or None)
    marks = [
        {
            "box": [round(number, 2) for number in box],
            "ripeness": round(ripeness, 3),
            "stage": stage_of(ripeness, *colours) if CROPS[crop].is_fruit else "ready",
            "score": None if score == VOUCHED else round(score, 3),
            "is_counted": number not in doubted,
        }
        for number, (*box, score, ripeness) in enumerate(result.marks.rows.tolist())
        if score != STRUCK
    ]
    return {
        "id": frame.id,
        "run": frame.file.run_id,
        "file": frame.file_id,
        "name": f"{frame.file.name}, {timecode(frame.offset_s)}" if of_pass.video_id else frame.file.name,
        "width": frame.width,
        "height": frame.height,
        "tree": of_pass.tree and of_pass.tree.label,
        "side": of_pass.side,
        "can_move": bool(frame.file.run.block_id and not of_pass.video_id),
        "ready_from": colours[0],
        "overripe_from": colours[1],
        "fruit": result.fruit,
        "marks": marks,
        "unusable": result.unusable or None,
        "is_spare": result.is_spare,
        "is_reviewed": result.is_reviewed,
    }
