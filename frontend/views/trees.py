"""A tree, and the frames that its count comes from."""

from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import cache_control

from detection.crops import CROPS
from detection.detections import Detections
from detection.errors import BadInput
from detection.linking.distinct import Linked
from detection.linking.judging import COUNTED
from detection.photos import Photo
from detection.pictures import as_jpeg
from detection.videos import Video, timecode
from frontend.access import FarmRequest, farm_page
from orchards.core.readiness import stage_of
from orchards.counting.standing import picking_colours, standing
from orchards.models import Farm, File, Frame, FrameResult, Side, Tree
from orchards.runs.api import download

PHOTOS_A_PAGE = 12
PREVIEW_PX = 2016  # half a 12-megapixel photo, which a JPEG decodes straight to


def results_on(farm: Farm) -> QuerySet[FrameResult]:
    results = FrameResult.objects.filter(analysis__run__farm=farm, analysis__active=True).defer("view")
    return results.select_related("frame__file__run__block", "frame__of_pass__tree", "analysis__detector")


def left_out(result: FrameResult) -> list[int]:
    """Which of a frame's fruit linking found to be fallen, behind the row or doubtful."""
    linking = result.analysis.pass_results.filter(of_pass=result.frame.of_pass).defer("placing").first()
    if not linking or result.frame_id not in linking.frames:
        return []
    linked = Linked.unpack(linking.linked)
    verdicts = linked.fruit["verdict"][linked.fruit_of(linking.frames.index(result.frame_id))]
    return np.flatnonzero(verdicts != COUNTED).tolist()


def marked(result: FrameResult, tree: Tree | None, side: str) -> dict[str, Any]:
    """A frame with an ellipse for each fruit."""
    frame, crop = result.frame, result.analysis.detector.crop
    block = tree.block if tree else frame.file.run.block
    limits = picking_colours((tree and tree.cultivar) or (block and block.cultivar) or None)
    marks = [
        (
            *map(round, (x + w / 2, y + h / 2, w / 2, h / 2)),
            stage_of(ripe, *limits) if CROPS[crop].is_fruit else "ready",
        )
        for x, y, w, h, _, ripe in Detections.unpack(result.detections).rows.tolist()
    ]
    for index in left_out(result):
        marks[index] = (*marks[index][:4], "left-out")
    name = f"{frame.file.name}, {timecode(frame.offset_s)}" if frame.of_pass.video_id else frame.file.name
    found = {"fruit": result.fruit, "marks": marks, "unusable": result.unusable}
    return {"frame": frame, "file": frame.file, "name": name, "side": Side(side).label, "crop": crop} | found


@farm_page()
def tree(request: FarmRequest, tree_id: int) -> HttpResponse:
    shown = get_object_or_404(Tree, block__farm=request.farm, block__deleted_at=None, id=tree_id)
    counts = shown.counts.filter(analysis__active=True).values_list("side", "frames")
    sides = {frame: side for side, frames in counts for frame in frames}
    photos = shown.passes.filter(video=None).values_list("frames", flat=True)
    results = results_on(request.farm).filter(frame__in=[*sides, *photos], analysis__run__deleted_at=None)
    results = results.order_by("-analysis__run__captured_at", "analysis", "frame__of_pass__side", "frame")
    page = Paginator(results, PHOTOS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "tree": shown,
        "entry": standing(shown.block, tree=shown).trees[0],
        "hand_counts": shown.hand_counts.order_by("-counted_on"),
        "page": page,
        "photos": [marked(result, shown, sides.get(result.frame_id, result.frame.of_pass.side)) for result in page],
    }
    return render(request, "frontend/tree.html", context)


@farm_page()
def photo(request: FarmRequest, frame_id: int) -> HttpResponse:
    result = get_object_or_404(results_on(request.farm), frame=frame_id)
    of_pass = result.frame.of_pass
    return render(request, "frontend/photo.html", {"photo": marked(result, of_pass.tree, of_pass.side)})


@farm_page()
@cache_control(private=True, max_age=3600)
def preview(request: FarmRequest, frame_id: int) -> HttpResponse:
    """Upright and in a format that every browser shows."""
    frame = get_object_or_404(Frame, file__run__farm=request.farm, id=frame_id)
    with frame.file.original.open() as file:
        try:
            picture = (
                next(Video(file, may_be_cut=True).frames(frame.offset_s))
                if frame.of_pass.video_id
                else Photo(file.read())
            )
            return HttpResponse(as_jpeg(picture.pixels(PREVIEW_PX)), content_type="image/jpeg")
        except BadInput as error:
            raise Http404 from error


@farm_page()
def original(request: FarmRequest, file_id: int) -> FileResponse:
    return download(get_object_or_404(File, run__farm=request.farm, id=file_id))
