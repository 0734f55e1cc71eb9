"""Reviewing a run's photos, and counting it again."""

from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from frontend.access import FarmRequest, farm_page
from frontend.views.saving import refusals_shown
from frontend.words import STAGES, words_of
from orchards.counting import recounting
from orchards.models import Role, Side
from orchards.review.export import reviewed_zip


@farm_page(to_see=Role.AGRONOMIST)
def review(request: FarmRequest, run_id: UUID) -> HttpResponse:
    run = get_object_or_404(request.farm.runs, id=run_id)
    context = {"run": run, "stages": STAGES, "sides": Side.choices}
    return render(request, "frontend/review.html", context | words_of(run.analyses.get(active=True).detector.crop))


@farm_page()
@require_POST
def recount(request: FarmRequest, run_id: UUID) -> HttpResponse:
    with refusals_shown(request):
        recounting.recount(run=get_object_or_404(request.farm.runs, id=run_id))
    return redirect("run", request.farm.id, run_id)


@farm_page(to_see=Role.AGRONOMIST)
def reviewed(request: FarmRequest) -> HttpResponseBase:
    with refusals_shown(request):
        return reviewed_zip(request.farm, request.GET.get("crop", "lychee"))
    return redirect("reports", request.farm.id)
