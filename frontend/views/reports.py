"""The farm's downloads."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from frontend.access import FarmRequest, farm_page
from frontend.reports import downloads
from frontend.views.saving import refusals_shown
from orchards.harvest.kept import farm_estimates
from orchards.register.models import crop_choices


@farm_page()
def reports(request: FarmRequest) -> HttpResponse:
    found = farm_estimates(request.farm)
    context = {
        "blocks": [estimate.block for estimate in found],
        "seasons": sorted({season for estimate in found for season in estimate.seasons}, reverse=True),
        "crops": [(name, word) for name, word in crop_choices() if any(one.crop == name for one in found)],
    }
    return render(request, "frontend/reports.html", context)


@farm_page()
def download(request: FarmRequest, name: str) -> HttpResponseBase:
    with refusals_shown(request):
        return downloads.download(request, request.farm, name)
    return redirect("reports", request.farm.id)
