"""The farm as a whole: its dashboard and its map."""

from django.db.models import Sum
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from frontend import maps
from frontend.access import FarmRequest, farm_page
from frontend.season_charts import harvest_chart, ripening_chart
from frontend.words import words_of
from orchards.harvest.estimates import Estimate
from orchards.harvest.farm_total import farm_totals
from orchards.harvest.kept import farm_estimates
from orchards.harvest.plans import calendar
from orchards.harvest.todos import Need, Todo, todos
from orchards.models import Farm, Pick
from orchards.register.models import crop_choices

WHERE_TO = {
    Need.SLIP: ("block", "hand-counts"),
    Need.CALIBRATE: ("block", "hand-counts"),
    Need.COUNT_MORE: ("block", "hand-counts"),
    Need.ROWS_MISSED: ("block", "map-card"),
    Need.NO_DATE: ("working", "season"),
}


def address_of(farm: Farm, todo: Todo) -> str:
    page, fragment = ("run", None) if todo.run else WHERE_TO.get(todo.need, ("block", None))
    return reverse(page, args=[farm.id, todo.run or todo.block], fragment=fragment)


def picked_a_season_before(farm: Farm, estimates: list[Estimate]) -> list[float]:
    kg = dict.fromkeys(((estimate.block.id, estimate.season - 1) for estimate in estimates), 0.0)
    by_month = Pick.objects.filter(block__farm=farm).order_by().values_list("block", "day__year", "day__month")
    for block, year, month, picked in by_month.annotate(Sum("weight_kg")):
        if (key := (block, farm.season_of(farm.today().replace(year, month, 1)))) in kg:
            kg[key] += picked
    return list(kg.values())


@farm_page()
def dashboard(request: FarmRequest) -> HttpResponse:
    farm, found = request.farm, farm_estimates(request.farm)
    plan = calendar(farm, found)
    context = {
        "rows": list(zip(found, picked_a_season_before(farm, found), strict=True)),
        "totals": [
            (
                total,
                [harvest_chart(farm, total, plan), ripening_chart([lot for one in total.scanned for lot in one.lots])],
            )
            for total in farm_totals(found)
        ],
        "todos": [(todo, address_of(farm, todo)) for todo in todos(farm, found)],
        "next_day": plan.next_day,
        "loss_kg": plan.loss_kg(),
        "runs": farm.runs.select_related("block")[:5],
    }
    return render(request, "frontend/dashboard.html", context)


@farm_page()
def farm_map(request: FarmRequest) -> HttpResponse:
    grown = {estimate.crop for estimate in farm_estimates(request.farm) if estimate.trees_listed}
    if not (crops := {name: word for name, word in crop_choices() if name in grown}):
        return render(request, "frontend/map.html")
    crop = asked if (asked := request.GET.get("crop", "")) in crops else next(iter(crops))
    context = {"crops": list(crops.items()), "map": maps.tree_map(request.farm, "map/", crop, maps.layers_of(crop))}
    return render(request, "frontend/map.html", context | words_of(crop))
