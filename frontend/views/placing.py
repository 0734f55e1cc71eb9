"""Correcting how a run's fruit is placed: its track, its passes and its rig."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from frontend.access import FarmRequest, farm_page
from frontend.forms.runs import CameraForms, PassForm, RigForm, RunRigForm, TrackForm
from frontend.views.saving import refusals_shown, saved, valid
from orchards.models import Rig, Role
from orchards.runs import intake, passes, rigs, services


@farm_page(to_change=Role.FIELD_WORKER)
@require_POST
def add_track(request: FarmRequest, run_id: UUID) -> HttpResponse:
    run = get_object_or_404(request.farm.runs, id=run_id)
    with refusals_shown(request):
        file = valid(TrackForm(request.POST, request.FILES))["file"]
        intake.add_file(run=run, name=file.name, content=file.file)
    return redirect("run", request.farm.id, run_id)


@farm_page(to_change=Role.FIELD_WORKER)
@require_POST
def choose_rig(request: FarmRequest, run_id: UUID) -> HttpResponse:
    run = get_object_or_404(request.farm.runs, id=run_id)
    if (form := RunRigForm(request.POST, run)).is_valid():
        services.set_rig(run=run, **form.cleaned_data)
    return redirect("run", request.farm.id, run_id)


@farm_page(to_see=Role.FIELD_WORKER, to_change=Role.FIELD_WORKER)
def correct_pass(request: FarmRequest, run_id: UUID, pass_id: int) -> HttpResponse:
    of_pass = get_object_or_404(get_object_or_404(request.farm.runs, id=run_id).passes, id=pass_id)
    form = PassForm(request.POST or None, of_pass)
    if saved(form, lambda: passes.correct_pass(of_pass=of_pass, **form.cleaned_data)):
        return redirect("run", request.farm.id, run_id)
    return render(request, "frontend/form.html", {"form": form, "title": of_pass.name or _("Photos")})


@farm_page(to_see=Role.AGRONOMIST)
def rig(request: FarmRequest, rig_id: int | None = None) -> HttpResponse:
    edited = get_object_or_404(request.farm.rigs, id=rig_id) if rig_id else Rig(farm=request.farm)
    form, cameras = RigForm(request.POST or None, instance=edited), CameraForms(request.POST or None, instance=edited)
    if form.is_valid() and cameras.is_valid():
        kept = [camera for camera in cameras.cleaned_data if camera and not camera["DELETE"]]
        rigs.save_rig(rig=edited, cameras=[{field: camera[field] for field in rigs.CAMERA_FIELDS} for camera in kept])
        return redirect("settings", request.farm.id)
    return render(request, "frontend/rig.html", {"form": form, "cameras": cameras})
