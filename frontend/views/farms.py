"""The dashboard."""

from django.http import HttpResponse
from django.shortcuts import render
from natsort import natsorted

from frontend.access import FarmRequest, farm_page
from orchards.harvest.estimates import estimates
from orchards.harvest.farm_total import farm_totals
from orchards.harvest.plans import calendar


@farm_page()
def dashboard(request: FarmRequest) -> HttpResponse:
    found = estimates(natsorted(request.farm.blocks.all(), key=str))
    context = {
        "estimates": found,
        "totals": farm_totals(found),
        "next_pick": calendar(request.farm, found).next_line,
        "runs": request.farm.runs.select_related("block")[:8],
    }
    return render(request, "frontend/dashboard.html", context)
