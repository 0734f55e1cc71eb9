"""A farm's details, cultivars, detectors and tokens."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from detection.crops import CROPS, LYCHEE
from frontend.access import FarmRequest, farm_page
from frontend.forms.settings import CultivarForm, FarmDetailsForm, ModelForm, TokenForm
from frontend.views.saving import saved
from orchards.counting.detectors import add_detector, choose_detector
from orchards.errors import Refused
from orchards.farms.tokens import issue_token
from orchards.models import Cultivar, Role
from orchards.register.cultivars import save_cultivar


@farm_page(to_see=Role.AGRONOMIST)
def overview(request: FarmRequest) -> HttpResponse:
    upload = ModelForm(request.POST or None, request.FILES or None)
    if upload.is_valid():
        file = upload.cleaned_data["file"]
        try:
            add_detector(farm=request.farm, name=file.name, content=file.read())
        except Refused as error:
            upload.add_error(error.field, str(error))
        else:
            messages.success(request, _("New runs will be counted with %(name)s.") % {"name": file.name})
            return redirect("settings", request.farm.id)
    return render(
        request,
        "frontend/settings.html",
        {
            "upload": upload,
            "tokens": request.farm.tokens.filter(device=None),
            "crops": list(CROPS),
            "rigs": request.farm.rigs.prefetch_related("cameras"),
            "detectors": request.farm.detectors.order_by("id"),
        },
    )


@farm_page(to_see=Role.OWNER)
def details(request: FarmRequest) -> HttpResponse:
    form = FarmDetailsForm(request.POST or None, instance=request.farm)
    if form.is_valid():
        request.farm.change(**form.cleaned_data)
        return redirect("settings", request.farm.id)
    return render(request, "frontend/farm_details.html", {"form": form, "title": _("Farm details")})


@farm_page(to_see=Role.AGRONOMIST)
def cultivar(request: FarmRequest, cultivar_id: int | None = None) -> HttpResponse:
    new = Cultivar(farm=request.farm, crop=CROPS.get(request.GET.get("crop", ""), LYCHEE).name)
    edited = get_object_or_404(request.farm.cultivars, id=cultivar_id) if cultivar_id else new
    form = CultivarForm(request.POST or None, edited)
    if saved(form, lambda: save_cultivar(cultivar=edited, **form.changes)):
        return redirect("settings", request.farm.id)
    return render(request, "frontend/form.html", {"form": form, "title": edited.name or _("New cultivar")})


@farm_page()
@require_POST
def detector(request: FarmRequest, detector_id: int) -> HttpResponse:
    choose_detector(detector=get_object_or_404(request.farm.detectors, id=detector_id), chosen="use" in request.POST)
    return redirect("settings", request.farm.id)


def shown_once(request: FarmRequest, secret: str, about: str = "") -> HttpResponse:
    response = render(request, "frontend/token.html", {"secret": secret, "about": about or _("This is the new token.")})
    response["Cache-Control"] = "no-store"
    return response


@farm_page(to_see=Role.OWNER)
def new_token(request: FarmRequest) -> HttpResponse:
    form = TokenForm(request.POST or None)
    if form.is_valid():
        secret = issue_token(farm=request.farm, member=request.member, **form.cleaned_data)[0]
        return shown_once(request, secret)
    return render(request, "frontend/form.html", {"form": form, "title": _("New API token")})


@farm_page(to_see=Role.OWNER)
@require_POST
def revoke_token(request: FarmRequest, token_id: int) -> HttpResponse:
    get_object_or_404(request.farm.tokens, id=token_id).set_deleted(True)
    return redirect("settings", request.farm.id)
