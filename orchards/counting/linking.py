"""A job of linking a pass's frames."""

from itertools import compress

from django.db.models import Q
from natsort import natsorted, ns

from detection.crops import CROPS
from detection.linking.distinct import Linked, link
from detection.linking.looking import view_of
from detection.linking.views import View, ViewsOnDemand
from orchards.counting.tally import tally
from orchards.models import Job, Pass, PassResult
from orchards.runs.pictures import pictures


def frames_in_order(of_pass: Pass) -> list[int]:
    """Photos go by time if all have one, and by name."""
    if of_pass.video_id:
        return list(of_pass.frames.order_by("offset_s").values_list("id", flat=True))
    frames = natsorted(
        of_pass.frames.values_list("file__name", "file__sha256", "taken_at", "id"),
        key=lambda f: f[:2],
        alg=ns.IGNORECASE,
    )
    if all(taken_at for _, _, taken_at, _ in frames):
        frames.sort(key=lambda frame: frame[2] or 0)
    return [frame for *_, frame in frames]


def link_pass(job: Job) -> PassResult:
    assert job.of_pass
    results = job.analysis.frame_results.filter(frame__of_pass=job.of_pass, unusable="")
    usable = set(results.values_list("frame", flat=True))
    frames = [frame for frame in frames_in_order(job.of_pass) if frame in usable]

    def load(frame: int) -> View:
        result = results.select_related("frame__file").get(frame=frame)
        if result.view is not None:
            return View.unpack(result.view, result.marks, result.frame.width, result.frame.height)
        return view_of(picture(result.frame), result.marks)

    is_fruit = CROPS[job.analysis.detector.crop].is_fruit
    with pictures() as picture:
        linked = link(ViewsOnDemand(frames, load), has_ground=is_fruit, in_order=job.of_pass.is_in_order)
    found = {"frames": frames, "linked": linked.pack(), "stretches": linked.fruit_by_stretch.tolist()}
    return PassResult(analysis=job.analysis, of_pass=job.of_pass, **found)


def store_link(result: PassResult) -> None:
    result.analysis.pass_results.filter(of_pass=result.of_pass_id).delete()
    result.save()
    # Any labelled photo may be the fullest of its side, but otherwise only the frames that were kept count.
    kept = list(compress(result.frames, Linked.unpack(result.linked).frames["is_kept"]))
    is_spare = (
        Q(frame__in=result.frames) & ~Q(frame__in=kept) if result.frames and result.of_pass.is_in_order else False
    )
    of_pass = result.analysis.frame_results.filter(frame__of_pass=result.of_pass)
    of_pass.update(view=None, is_spare=is_spare)  # a view has 40 kB
    if tree := Pass.objects.get(id=result.of_pass_id).tree_id:
        tally(result.analysis, {tree})
