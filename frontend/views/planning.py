"""The picking plan, and forecasts beside harvests."""

from django.http import HttpResponse
from django.shortcuts import redirect, render

from frontend.access import FarmRequest, farm_page
from frontend.forms.harvest import CrewDayForm, CrewForm, FixedPickForm
from frontend.season_charts import outcome_chart
from frontend.views.saving import saved
from orchards.api.base import csv_download
from orchards.harvest import plans
from orchards.harvest.kept import blocks_of, farm_estimates
from orchards.harvest.outcomes import outcomes
from orchards.models import Farm


def calendar_of(farm: Farm) -> plans.Calendar:
    return plans.calendar(farm, farm_estimates(farm))


@farm_page()
def plan(request: FarmRequest) -> HttpResponse:
    farm, calendar, action = request.farm, calendar_of(request.farm), request.POST.get("action")
    lots = {f"{lot.block.id}-{lot.cultivar.id if lot.cultivar else ''}": lot for lot, *_ in calendar.lots}
    choices = [(key, f"{lot.block} {lot.cultivar or ''}") for key, lot in lots.items()]
    crew = CrewForm(request.POST if action == "crew" else None, instance=Farm.objects.get(id=farm.id), prefix="crew")
    day = CrewDayForm(request.POST if action == "day" else None, prefix="crew-day")
    pick = FixedPickForm(request.POST if action == "pick" else None, choices)

    def fix() -> None:
        lot = lots[pick.cleaned_data.pop("lot")]
        cultivar = farm.cultivars.get(id=lot.cultivar.id) if lot.cultivar else None
        plans.fix_pick(block=farm.blocks.get(id=lot.block.id), cultivar=cultivar, **pick.cleaned_data)

    if (
        saved(crew, lambda: farm.change(**crew.cleaned_data))
        or saved(day, lambda: plans.set_crew(farm=farm, **day.cleaned_data))
        or saved(pick, fix)
    ):
        return redirect("plan", farm.id)
    return render(
        request, "frontend/plan.html", {"plan": calendar, "crew_form": crew, "day_form": day, "pick_form": pick}
    )


@farm_page()
def plan_csv(request: FarmRequest) -> HttpResponse:
    return csv_download("picking-plan.csv", plans.as_rows(calendar_of(request.farm)))


@farm_page()
def seasons(request: FarmRequest) -> HttpResponse:
    found = outcomes(request.farm, blocks_of(request.farm))
    known = list(dict.fromkeys(outcome.season for outcome in found))
    season = next((one for one in known if str(one) == request.GET.get("season")), known[0] if known else None)
    finished = [[one for one in found if one.season == year and one.error is not None] for year in known]
    context = {
        "season": season,
        "seasons": [
            (
                year,
                some,
                sum(bool(one.held) for one in some),
                sum(abs(one.error or 0) for one in some) / (len(some) or 1),
            )
            for year, some in zip(known, finished, strict=True)
        ],
        "rows": [(outcome, outcome_chart(outcome)) for outcome in found if outcome.season == season],
    }
    return render(request, "frontend/seasons.html", context)
