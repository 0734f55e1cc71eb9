"""A tree, and the frames that its count comes from."""

from django.core.paginator import Paginator
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, render

from frontend.access import FarmRequest, farm_page
from frontend.words import words_of
from orchards.counting.standing import standing
from orchards.models import File, Frame, Side, Tree
from orchards.review.selectors import described, results_on
from orchards.runs.api import download
from orchards.runs.pictures import preview_response

PHOTOS_A_PAGE = 12


@farm_page()
def tree(request: FarmRequest, tree_id: int) -> HttpResponse:
    shown = get_object_or_404(Tree, block__farm=request.farm, block__deleted_at=None, id=tree_id)
    counts = shown.counts.filter(analysis__active=True).values_list("side", "frames")
    sides = {frame: side for side, frames in counts for frame in frames}
    photos = shown.passes.filter(video=None).values_list("frames", flat=True)
    results = results_on(request.farm).filter(frame__in=[*sides, *photos])
    results = results.order_by("-analysis__run__captured_at", "analysis", "frame__of_pass__side", "frame")
    page = Paginator(results, PHOTOS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "tree": shown,
        "entry": standing(shown.block, trees=Tree.objects.filter(id=shown.id)).entry(0),
        "hand_counts": shown.hand_counts.order_by("-counted_on"),
        "page": page,
        "photos": [
            (photo, Side(sides.get(result.frame_id, result.frame.of_pass.side)).label, result.frame.file.run)
            for result, photo in zip(page, described(list(page), shown), strict=True)
        ],
    }
    return render(request, "frontend/tree.html", context)


@farm_page()
def photo(request: FarmRequest, frame_id: int) -> HttpResponse:
    result = get_object_or_404(results_on(request.farm), frame=frame_id)
    context = {"photo": described([result])[0], "tree": result.frame.of_pass.tree, "run": result.frame.file.run}
    return render(request, "frontend/photo.html", context | words_of(result.analysis.detector.crop))


@farm_page()
def preview(request: FarmRequest, frame_id: int) -> HttpResponse:
    return preview_response(get_object_or_404(Frame, file__run__in=request.farm.runs.all(), id=frame_id))


@farm_page()
def original(request: FarmRequest, file_id: int) -> FileResponse:
    return download(get_object_or_404(File, run__in=request.farm.runs.all(), id=file_id))
