"""Uploading a run, and following it."""

from datetime import datetime, time
from uuid import UUID, uuid4

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from detection import photos, videos
from frontend import maps
from frontend.access import FarmRequest, farm_page
from frontend.forms.runs import RunDayForm, RunRigForm, TrackForm
from frontend.views.saving import refusals_shown, valid
from frontend.words import words_of
from orchards.counting import coverage
from orchards.counting.steps import blocks_in
from orchards.models import File, Role, Run
from orchards.register.models import crop_choices
from orchards.runs import selectors, services

ROWS_A_PAGE = 100


@never_cache  # the page carries the new run's id
@farm_page(to_see=Role.FIELD_WORKER)
def upload(request: FarmRequest, run_id: UUID | None = None) -> HttpResponse:
    resumed = get_object_or_404(request.farm.runs, id=run_id, state=Run.State.OPEN) if run_id else None
    context = {
        "resumed": resumed,
        "run_id": run_id or uuid4(),
        "blocks": request.farm.blocks.all(),
        "crops": crop_choices(),
        "max_bytes": photos.MAX_BYTES,
        "max_video_bytes": videos.MAX_BYTES,
        "rigs": request.farm.rigs.all(),
    }
    return render(request, "frontend/upload.html", context)


@farm_page()
def runs(request: FarmRequest) -> HttpResponse:
    listed = request.farm.runs.select_related("block")
    return render(
        request, "frontend/runs.html", {"page": Paginator(listed, ROWS_A_PAGE).get_page(request.GET.get("page"))}
    )


@farm_page()
def run(request: FarmRequest, run_id: UUID) -> HttpResponse:
    shown = get_object_or_404(request.farm.runs, id=run_id)
    is_over = shown.state in (Run.State.DONE, Run.State.FAILED)
    if is_over and "HX-Request" in request.headers:  # the map's script runs only when a page loads
        return HttpResponse(headers={"HX-Refresh": "true"})
    detector, passes, covered = (
        shown.analyses.get(active=True).detector,
        coverage.pass_reports(shown),
        coverage.coverage(shown),
    )
    context = {
        **words_of(detector.crop),
        "run": shown,
        "detector": detector,
        "progress": selectors.progress(shown),
        "share_done": f"{selectors.share_done(shown):.3f}",
        "blocks": blocks_in(shown),
        "passes": passes,
        "unplaced": coverage.unplaced(passes),
        "coverage": covered,
        "map": is_over and maps.tree_map(request.farm, f"runs/{run_id}/map/", detector.crop, [maps.coverage_layer()]),
        "tracks": shown.files.filter(kind__in=[File.Kind.TRACK, File.Kind.TABLE], error=""),
        "track_form": TrackForm(),
        "rig_form": RunRigForm(None, shown) if request.farm.rigs.exists() else None,
        "unreadable": shown.files.exclude(error="").order_by("id")[:500],
        "page": Paginator(selectors.images(shown).filter(error=""), ROWS_A_PAGE).get_page(request.GET.get("page")),
        "day_form": RunDayForm(initial={"day": request.farm.day_of(shown.captured_at)}),
    }
    return render(request, "frontend/run.html", context)


@farm_page(to_change=Role.FIELD_WORKER)
@require_POST
def finish_run(request: FarmRequest, run_id: UUID) -> HttpResponse:
    services.finish_run(run=get_object_or_404(request.farm.runs, id=run_id))
    return redirect("run", request.farm.id, run_id)


@farm_page()
@require_POST
def date_run(request: FarmRequest, run_id: UUID) -> HttpResponse:
    dated = get_object_or_404(request.farm.runs, id=run_id)
    with refusals_shown(request):
        day = valid(RunDayForm(request.POST))["day"]
        services.date_run(run=dated, captured_at=datetime.combine(day, time(12), request.farm.zone))
    return redirect("run", request.farm.id, run_id)


@farm_page()
@require_POST
def delete_run(request: FarmRequest, run_id: UUID) -> HttpResponse:
    services.delete_run(run=get_object_or_404(request.farm.runs, id=run_id))
    return redirect("deleted", request.farm.id)
