"""A job of looking at a photo, or at a part of a video."""

from collections import defaultdict
from typing import NamedTuple

from detection.detectors import Detector
from detection.linking.choosing import chosen_frames
from detection.linking.looking import Look, look_at
from detection.photos import Photo
from detection.videos import Video
from orchards.counting.tally import tally
from orchards.models import Analysis, Frame, FrameResult, Job
from orchards.review.applying import apply, in_force


class Looked(NamedTuple):
    offset_s: float
    width: int
    height: int
    look: Look


def look(job: Job, detector: Detector) -> list[Looked]:
    assert job.file
    with job.file.original.open() as original:
        if job.start_s is not None:
            frames = chosen_frames(Video(original, may_be_cut=True), job.start_s)
            return [Looked(frame.offset_s, frame.width, frame.height, look_at(frame, detector)) for frame in frames]
        photo = Photo(original.read())
    # Most labelled photos are the only one of their side, and have nothing to be linked to.
    to_link = job.file.frames.filter(of_pass__tree=None).exists()
    return [Looked(0, photo.width, photo.height, look_at(photo, detector, to_link=to_link))]


def store_looks(analysis: Analysis, looks: dict[Job, list[Looked]]) -> None:
    firsts = Frame.objects.filter(file__in=[job.file_id for job in looks], offset_s=0).select_related("of_pass")
    first_of = {frame.file_id: frame for frame in firsts}
    results = []
    for job, looked in looks.items():
        first = first_of[job.file_id or 0]
        for offset_s, width, height, (fruit, fault, view) in looked:
            frame = first
            if offset_s:
                details = {"of_pass": first.of_pass, "width": width, "height": height}
                frame = Frame.objects.get_or_create(file_id=first.file_id, offset_s=offset_s, defaults=details)[0]
            found = {"detections": fruit.pack(), "unusable": fault, "view": view and view.pack()}
            results.append(FrameResult(analysis=analysis, frame=frame, **found))
    corrections = defaultdict(list)
    for correction in [] if analysis.active else in_force().filter(frame__file__in=first_of):  # only a recount has any
        corrections[correction.frame_id].append(correction)
    for result in results:
        apply(result, corrections[result.frame_id])
    FrameResult.objects.bulk_create(results, ignore_conflicts=True)  # a video may give two frames one time
    if trees := {first.of_pass.tree_id for first in firsts if first.of_pass.tree_id and not first.of_pass.video_id}:
        tally(analysis, trees)
