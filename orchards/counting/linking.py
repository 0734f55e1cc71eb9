"""A job of linking a pass's frames."""

from natsort import natsorted, ns

from detection.crops import CROPS
from detection.detections import Detections
from detection.linking.distinct import link
from detection.linking.looking import view_of
from detection.linking.views import View, ViewsOnDemand
from detection.photos import Photo
from orchards.counting.tally import tally
from orchards.models import File, Job, Pass, PassResult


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
        fields = "view", "detections", "frame__width", "frame__height"
        view, packed, width, height = results.values_list(*fields).get(frame=frame)
        if view is not None:
            return View.unpack(view, Detections.unpack(packed), width, height)
        with File.objects.get(frames=frame).original.open() as original:
            return view_of(Photo(original.read()), Detections.unpack(packed))

    is_fruit, in_order = (
        CROPS[job.analysis.detector.crop].is_fruit,
        bool(job.of_pass.video_id or not job.of_pass.tree_id),
    )
    linked = link(ViewsOnDemand(frames, load), has_ground=is_fruit, in_order=in_order)
    found = {"frames": frames, "linked": linked.pack(), "stretches": linked.fruit_by_stretch.tolist()}
    return PassResult(analysis=job.analysis, of_pass=job.of_pass, **found)


def store_link(result: PassResult) -> None:
    result.save()
    result.analysis.frame_results.filter(frame__of_pass=result.of_pass).update(view=None)  # 40 kB a frame
    if tree := Pass.objects.get(id=result.of_pass_id).tree_id:
        tally(result.analysis, {tree})
