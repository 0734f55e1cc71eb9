"""Deleting a block, and bringing back whatever was deleted."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from rest_framework.generics import get_object_or_404

from frontend.access import FarmRequest, farm_page
from frontend.views.saving import refusals_shown
from orchards.deleting import services
from orchards.models import Role


@farm_page(to_see=Role.AGRONOMIST)
def deleted(request: FarmRequest) -> HttpResponse:
    if (kind := request.POST.get("kind", "")) not in services.KINDS:
        return render(request, "frontend/deleted.html", {"deleted": services.deleted_on(request.farm)})
    row = get_object_or_404(services.restorable(request.farm, kind), id=request.POST.get("id"))
    with refusals_shown(request):
        services.restore(farm=request.farm, row=row)
        messages.success(request, _("%(name)s is back.") % {"name": services.name_of(row)})
    return redirect("deleted", request.farm.id)


@farm_page()
@require_POST
def delete_block(request: FarmRequest, block_id: int) -> HttpResponse:
    services.delete_block(block=get_object_or_404(request.farm.blocks, id=block_id))
    return redirect("deleted", request.farm.id)
