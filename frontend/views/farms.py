"""The dashboard."""

from django.http import HttpResponse
from django.shortcuts import render
from natsort import natsorted

from frontend.access import FarmRequest, farm_page
from orchards.counting.standing import standing
from orchards.harvest.estimates import Estimate
from orchards.harvest.farm_total import farm_total


@farm_page()
def dashboard(request: FarmRequest) -> HttpResponse:
    estimates = [Estimate(standing(block)) for block in natsorted(request.farm.blocks.all(), key=str)]
    crops = sorted({estimate.standing.block.crop for estimate in estimates})
    totals = {crop: farm_total([e for e in estimates if e.standing.block.crop == crop]) for crop in crops}
    context = {
        "estimates": estimates,
        "totals": [(crop, total) for crop, total in totals.items() if total],
        "runs": request.farm.runs.select_related("block")[:8],
    }
    return render(request, "frontend/dashboard.html", context)
