"""A tree, and the photos that its count comes from."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import cache_control

from detection.crops import CROPS
from detection.detections import Detections
from detection.errors import BadInput
from detection.photos import Photo
from detection.pictures import as_jpeg
from frontend.access import FarmRequest, farm_page
from orchards.core.readiness import stage_of
from orchards.counting.standing import picking_colours, standing
from orchards.models import Farm, File, FrameResult, Tree
from orchards.runs.api import download

PHOTOS_A_PAGE = 12
PREVIEW_PX = 2016  # half a 12-megapixel photo, which a JPEG decodes straight to


def results_on(farm: Farm) -> QuerySet[FrameResult]:
    results = FrameResult.objects.filter(analysis__run__farm=farm, analysis__active=True)
    return results.select_related("frame__file__run__block", "frame__of_pass__tree", "analysis__detector")


def marked(result: FrameResult) -> dict[str, Any]:
    """A photo with an ellipse for each fruit."""
    tree, block = result.frame.of_pass.tree, result.frame.file.run.block
    limits, crop = (
        picking_colours((tree and tree.cultivar) or (block and block.cultivar) or None),
        result.analysis.detector.crop,
    )
    marks = [
        (
            round(x + w / 2),
            round(y + h / 2),
            round(w / 2),
            round(h / 2),
            stage_of(ripeness, *limits) if CROPS[crop].is_fruit else "ready",
        )
        for x, y, w, h, _, ripeness in Detections.unpack(result.detections).rows.tolist()
    ]
    return {"frame": result.frame, "file": result.frame.file, "fruit": result.fruit, "marks": marks, "crop": crop}


@farm_page()
def tree(request: FarmRequest, tree_id: int) -> HttpResponse:
    shown = get_object_or_404(Tree, block__farm=request.farm, block__deleted_at=None, id=tree_id)
    results = results_on(request.farm).filter(frame__of_pass__tree=shown, analysis__run__deleted_at=None)
    results = results.order_by(
        "-analysis__run__captured_at", "analysis", "frame__of_pass__side", "-fruit", "frame__file__sha256"
    )
    page = Paginator(results, PHOTOS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "tree": shown,
        "entry": standing(shown.block, tree=shown).trees[0],
        "hand_counts": shown.hand_counts.order_by("-counted_on"),
        "page": page,
        "photos": list(map(marked, page)),
    }
    return render(request, "frontend/tree.html", context)


@farm_page()
def photo(request: FarmRequest, file_id: int) -> HttpResponse:
    return render(
        request,
        "frontend/photo.html",
        {"photo": marked(get_object_or_404(results_on(request.farm), frame__file=file_id))},
    )


@farm_page()
@cache_control(private=True, max_age=3600)
def preview(request: FarmRequest, file_id: int) -> HttpResponse:
    """Upright and in a format that every browser shows."""
    with get_object_or_404(File, run__farm=request.farm, id=file_id).original.open() as file:
        try:
            return HttpResponse(as_jpeg(Photo(file.read()).pixels(PREVIEW_PX)), content_type="image/jpeg")
        except BadInput as error:
            raise Http404 from error


@farm_page()
def original(request: FarmRequest, file_id: int) -> FileResponse:
    return download(get_object_or_404(File, run__farm=request.farm, id=file_id))
