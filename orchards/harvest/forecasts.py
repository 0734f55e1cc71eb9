"""Freezing forecasts as they are made."""

from datetime import date
from typing import Any

from django.db import transaction

from orchards.harvest.estimates import estimate_of, summed
from orchards.harvest.figures import block_figures
from orchards.models import Block, Forecast


@transaction.atomic
def freeze_one() -> bool:
    """For a block whose figures have changed. False if there is none."""
    due = Block.objects.filter(forecast_is_due=True).order_by("?")  # so that one that fails holds up no other
    if block := due.select_for_update(skip_locked=True, no_key=True).first():
        freeze(block=block, day=block.farm.today())
        due.filter(id=block.id).update(forecast_is_due=False)
    return bool(block)


def freeze(*, block: Block, day: date) -> None:
    """Unless it is the same as the last."""
    estimate = estimate_of(block)
    today: dict[str, Any] = {"block": block, "season": estimate.standing.season, "made_on": day}
    kg, before_drop = estimate.kg, summed(lot.before_drop_kg for lot in estimate.lots)
    if not kg or not before_drop:
        Forecast.objects.filter(**today).delete()
        return
    figures = {
        "kg": kg.value,
        "low_kg": kg.low,
        "high_kg": kg.high,
        "before_drop_kg": before_drop.value,
        "picked_kg": estimate.picked_kg,
        "is_whole_block": estimate.is_whole_block,
        "harvest_on": min((lot.colouring.window.day for lot in estimate.lots if lot.colouring.window), default=None),
    }
    last = block.forecasts.filter(season=estimate.standing.season).values(*figures).last()
    if last != figures:
        Forecast.objects.update_or_create(**today, defaults=figures | {"working": block_figures(estimate)})
