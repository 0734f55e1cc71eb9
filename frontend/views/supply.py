"""Weekly supply across all the farms that someone belongs to."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any, NamedTuple

from django.contrib.auth.decorators import login_required
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from frontend import units
from orchards.api.base import csv_download
from orchards.harvest.kept import farm_estimates
from orchards.harvest.plans import Calendar, calendar
from orchards.harvest.supply import Week, together, weeks_of
from orchards.models import Block, Farm


class Supply(NamedTuple):
    farm: Farm
    plan: Calendar
    weeks: dict[date, Week]

    @property
    def is_before_drop(self) -> bool:
        return any(not lot.stays for lot, *_ in self.plan.lots)

    @property
    def partly_covered(self) -> list[str]:
        return list(dict.fromkeys(lot.block.name for lot, *_ in self.plan.lots if not lot.is_of_whole_block))


def supplies(request: Any) -> Iterator[Supply]:
    """A simulated farm is never added to real ones."""
    farms = list(
        Farm.objects.filter(Exists(Block.objects.filter(farm=OuterRef("id"))), members__user=request.user).order_by(
            "name", "id"
        )
    )
    for farm in [farm for farm in farms if not farm.simulated] or farms:
        plan = calendar(farm, found := farm_estimates(farm))
        yield Supply(farm, plan, weeks_of(found, plan, farm.today()))


@login_required
def supply(request: HttpRequest) -> HttpResponse:
    farms = list(supplies(request))
    known = sorted({monday for one in farms for monday in one.weeks})
    mondays = [known[0] + timedelta(days) for days in range(0, (known[-1] - known[0]).days + 1, 7)] if known else []
    by_week = {monday: [one.weeks.get(monday, Week()) for one in farms] for monday in mondays}
    most_kg = max((together(weeks).kg for weeks in by_week.values()), default=0) or 1
    rows = [
        {"monday": monday, "farms": weeks, "all": (week := together(weeks))}
        | {"picked": f"{week.picked_kg / most_kg:.1%}", "width": f"{week.kg / most_kg:.1%}"}
        for monday, weeks in by_week.items()
    ]
    systems = {one.farm.units for one in farms}
    with units.using(systems.pop() if len(systems) == 1 else Farm.Units.METRIC):
        return render(request, "frontend/supply.html", {"farms": farms, "rows": rows})


@login_required
def supply_csv(request: HttpRequest) -> HttpResponse:
    rows: list[list[Any]] = [["monday", "farm", "picked_kg", "planned_kg", "low_kg", "high_kg"]]
    for one in supplies(request):
        for monday, week in one.weeks.items():
            figures = week.picked_kg, week.planned.value, week.planned.low, week.planned.high
            rows.append([monday, one.farm.name, *(kg and round(kg) for kg in figures)])
    return csv_download("weekly-supply.csv", rows)
