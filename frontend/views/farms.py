"""The dashboard."""

from django.http import HttpResponse
from django.shortcuts import render

from frontend.access import FarmRequest, farm_page
from orchards.harvest.estimates import farm_estimates
from orchards.harvest.farm_total import farm_totals
from orchards.harvest.plans import calendar


@farm_page()
def dashboard(request: FarmRequest) -> HttpResponse:
    found = farm_estimates(request.farm)
    context = {
        "estimates": found,
        "totals": farm_totals(found),
        "next_pick": calendar(request.farm, found).next_line,
        "runs": request.farm.runs.select_related("block")[:8],
    }
    return render(request, "frontend/dashboard.html", context)
