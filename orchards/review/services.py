"""Correcting a frame. Counts follow at once, or as soon as a worker has linked its pass again."""

from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count
from django.utils.translation import gettext as _

from detection import correcting
from detection.ripeness import skin_colour
from orchards.counting.steps import locked, mark_changed, place_again
from orchards.counting.tally import tally
from orchards.counting.tasks import wake_workers
from orchards.errors import Conflict, Refused
from orchards.models import Analysis, Correction, Frame, FrameResult, Job, Pass, Run, Side, Tree
from orchards.register.trees import tree_named
from orchards.review.applying import APPLIED, Kind, apply, in_force
from orchards.runs.passes import pass_for
from orchards.runs.pictures import preview_of

MOST_A_FRAME = 5000


@transaction.atomic
def correct(*, frame: Frame, author: User | None, kind: str, **given: Any) -> FrameResult:
    run = locked(frame.file.run_id)
    analysis, frame = run.analyses.latest("id"), Frame.objects.get(id=frame.id)
    if run.deleted_at or run.state == Run.State.FAILED or not analysis.active:
        raise Conflict(_("This run is deleted, has failed or is being counted again, so it can't be corrected now."))
    if frame.corrections.count() >= MOST_A_FRAME:
        raise Refused(_("A photo can have at most 5,000 corrections."))
    result, before = analysis.frame_results.get(frame=frame), frame.of_pass
    details = details_of(result, frame, kind, **given)
    Correction.objects.create(frame=frame, author=author, detector_id=analysis.detector_id, kind=kind, **details)
    counted = result.corrected, result.unusable
    apply(result, in_force().filter(frame=frame))
    result.save(update_fields=[*APPLIED, "updated_at"])
    if counted != (result.corrected, result.unusable) or frame.of_pass != before:
        count_again(run, analysis, {before, frame.of_pass})
    return result


def details_of(
    result: FrameResult,
    frame: Frame,
    kind: str,
    box: list[float] | None = None,
    ripeness: float | None = None,
    tree: str = "",
    side: str = Side.BOTH,
) -> dict[str, Any]:
    """What the correction stores. A move is made, or taken back, here."""
    if kind == Kind.UNDO:
        return {"undoes": undo_last(frame)}
    if kind == Kind.MOVE:
        if frame.of_pass.video_id or not (block := frame.file.run.block):
            raise Refused(_("Only a photo can be moved, in a run that names its block."), "tree")
        was = {"tree": frame.of_pass.tree_id, "side": frame.of_pass.side, "camera": frame.of_pass.camera}
        frame.change(of_pass=pass_for(frame.file, tree_named(block=block, label=tree), side, ""))
        return {"moved_from": was}
    if kind in (Kind.CONFIRM, Kind.LEAVE_OUT):
        return {"fruit": result.marks.pack()} if kind == Kind.CONFIRM else {}
    if (
        not box
        or min(box[2:]) < 1
        or not (0 <= box[0] + box[2] / 2 <= frame.width and 0 <= box[1] + box[3] / 2 <= frame.height)
    ):
        raise Refused(_("Give the fruit's box as x, y, width and height, within the upright photo."), "box")
    if kind != Kind.ADD and correcting.at(result.marks, box, result.marks.scores != correcting.STRUCK) is None:
        raise Conflict(_("No fruit is marked there."), "box")
    if kind == Kind.REMOVE:
        return {"box": box}
    if ripeness is None:
        pixels = preview_of(frame)
        ripeness = float(skin_colour(pixels, np.array([box]) * pixels.shape[1] / frame.width)[0])
    return {"box": box, "ripeness": ripeness}


def undo_last(frame: Frame) -> Correction:
    if not (last := in_force().filter(frame=frame).last()):
        raise Conflict(_("There is nothing to undo."))
    if was := last.moved_from:
        tree = Tree.with_deleted.filter(id=was["tree"]).first()
        frame.change(of_pass=pass_for(frame.file, tree, was["side"], was["camera"]))
    return last


def count_again(run: Run, analysis: Analysis, passes: set[Pass]) -> None:
    """A pass's last linking stands until its next."""
    ids, trees = [one.id for one in passes], {one.tree_id for one in passes if one.tree_id}
    sized = run.passes.filter(id__in=ids).annotate(size=Count("frames"))
    analysis.pass_results.filter(of_pass__in=sized.filter(size=1, tree__in=trees).values("id")).delete()
    sized.filter(size=0).delete()
    analysis.jobs.filter(kind=Job.Kind.LINK, of_pass__in=ids).delete()
    tally(analysis, trees)
    mark_changed(run, is_settled=False)
    place_again(run)
    transaction.on_commit(wake_workers)
