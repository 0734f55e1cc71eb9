"""A season's course, beside the last one's."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import accumulate
from typing import Any

from dateutil.relativedelta import relativedelta
from django.db.models import Sum
from django.utils.translation import gettext as _

from frontend import units
from frontend.charts import COLOURS, PAST, Series, chart
from orchards.core.readiness import Stages
from orchards.harvest.estimates import Estimate
from orchards.harvest.farm_total import FarmTotal
from orchards.harvest.lots import Lot
from orchards.harvest.outcomes import Outcome
from orchards.harvest.plans import Calendar
from orchards.models import Farm, Forecast, Pick

A_YEAR = relativedelta(years=1)
Chart = dict[str, Any] | None


def mass_chart(title: str, series: list[Series]) -> Chart:
    return chart(
        title,
        series,
        lambda kg: re.sub(r"(\.\d*[1-9])0+\b|\.0+\b", r"\1", units.mass(kg)),
        unit=units.current().mass.size,
    )


def running(days: Iterable[tuple[date, float]], start: float = 0) -> list[tuple[date, float]]:
    listed = list(days)
    return list(
        zip([day for day, _ in listed], list(accumulate((kg for _, kg in listed), initial=start))[1:], strict=True)
    )


def harvest_chart(farm: Farm, total: FarmTotal, plan: Calendar) -> Chart:
    (since, start), (_start, end) = farm.season_days(total.season - 1), farm.season_days(total.season)
    picks = Pick.objects.filter(block__in=[one.block.id for one in total.blocks], day__gte=since, day__lt=end)
    by_day = list(picks.order_by("day").values_list("day").annotate(Sum("weight_kg")))
    picked, blocks = running(pick for pick in by_day if pick[0] >= start), {one.block for one in total.scanned}
    ahead = [(day.day, sum(line.kg - line.short_kg for line in day.lines if line.block in blocks)) for day in plan.days]
    planned = running([day for day in ahead if day[1]], picked[-1][1] if picked else 0)
    return mass_chart(
        _("Harvest so far, and to come"),
        [
            Series(_("last season"), running((day + A_YEAR, kg) for day, kg in by_day if day < start), PAST),
            Series(_("picked"), picked),
            Series(_("planned"), planned and picked[-1:] + planned, is_dashed=True),
        ],
    )


def forecast_series(name: str, forecasts: Sequence[Forecast]) -> Series:
    band = [(one.made_on, one.low_kg, one.high_kg) for one in forecasts if one.low_kg is not None and one.high_kg]
    return Series(name, [(one.made_on, one.kg) for one in forecasts], band=band)


def forecast_chart(farm: Farm, estimate: Estimate) -> Chart:
    """Only of forecasts that covered what the estimate now does."""
    alike = Forecast.objects.filter(block=estimate.block.id, is_whole_block=estimate.is_whole_block).defer("working")
    now, before = (
        [one for one in alike if one.season == season and farm.season_of(one.made_on) == season]
        for season in (estimate.season, estimate.season - 1)
    )
    last = Series(_("last season"), [(one.made_on + A_YEAR, one.kg) for one in before], PAST)
    return mass_chart(_("Expected yield, as it stood"), [last, forecast_series(_("with its interval"), now)])


def outcome_chart(outcome: Outcome) -> Chart:
    forecasts = forecast_series(_("forecast"), outcome.forecasts)
    ends = [(one.made_on, outcome.picked_kg) for one in outcome.forecasts[:1] + outcome.forecasts[-1:]]
    return mass_chart(
        str(outcome.block), [forecasts, Series(_("harvest"), ends * outcome.is_finished, COLOURS[2], True)]
    )


def ripening_chart(lots: Sequence[Lot], last_season: Forecast | None = None) -> Chart:
    """Of those that are to be picked first."""

    def shares(lot: Lot) -> list[tuple[date, float]]:
        return [(day, stages.pickable_share or 0) for day, stages in lot.rounds if sum(stages)]

    soonest = sorted(
        filter(shares, lots), key=lambda lot: (lot.is_finished, lot.window.day if lot.window else date.max)
    )
    series = [
        Series(
            _("last season"),
            [(date.fromisoformat(one.pop("day")) + A_YEAR, Stages(**one).pickable_share or 0) for one in lot["scans"]],
            PAST,
        )
        for lot in (last_season.working["cultivars"] if last_season else [])
    ]
    series += [
        Series(f"{lot.block} {lot.cultivar or ''}", shares(lot), colour)
        for lot, colour in zip(soonest, COLOURS, strict=False)
    ]
    return chart(_("Share ready at each scan"), series, "{:.0%}".format, most=1)
