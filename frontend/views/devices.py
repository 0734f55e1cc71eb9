"""The farm's vehicles: when each was last heard from, and what it has yet to send."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from frontend.access import FarmRequest, farm_page
from frontend.forms.settings import DeviceForm
from frontend.views.saving import saved
from frontend.views.settings import shown_once
from orchards.farms.devices import add_device, remove_device, renew_token
from orchards.models import Role


@farm_page(to_change=Role.OWNER)
def devices(request: FarmRequest) -> HttpResponse:
    form, secrets = DeviceForm(request.POST or None, request.farm), list[str]()
    if saved(form, lambda: secrets.append(add_device(farm=request.farm, **form.cleaned_data)[0])):
        return shown_once(request, secrets[0])
    return render(
        request, "frontend/devices.html", {"form": form, "devices": request.farm.devices.select_related("rig")}
    )


@farm_page(to_change=Role.OWNER)
@require_POST
def device(request: FarmRequest, device_id: int) -> HttpResponse:
    changed = get_object_or_404(request.farm.devices, id=device_id)
    if "renew" in request.POST:
        return shown_once(request, renew_token(device=changed))
    remove_device(device=changed)
    return redirect("devices", request.farm.id)
