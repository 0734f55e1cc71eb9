"""Freezing forecasts as they are made."""

from typing import Any

from django.db import transaction

from orchards.harvest import kept
from orchards.harvest.estimates import Estimate, summed
from orchards.harvest.figures import block_figures
from orchards.locks import Lock, try_lock
from orchards.models import Block, Forecast


@transaction.atomic
def freeze_one() -> bool:
    """For a block whose figures have changed, and those that share its calibration. False if there is none."""
    due = Block.objects.filter(forecast_is_due=True).select_related("farm")
    first = due.order_by("?").first()  # so that one that fails holds up no other
    if not first or not try_lock(Lock.FORECASTS, first.farm_id):
        return False
    blocks = list(due.filter(id__in=first.peers.values("id")))
    kept.keep(blocks, kept.FORMS, None)
    for block, estimate in zip(blocks, kept.estimates(blocks), strict=True):
        freeze(block, estimate)
    for block in sorted(blocks, key=lambda block: block.id):
        due.filter(id=block.id, revision=block.revision).update(forecast_is_due=False)
    return True


def freeze(block: Block, estimate: Estimate) -> None:
    """Unless it is the same as the last."""
    today: dict[str, Any] = {"block": block, "season": estimate.season, "made_on": block.farm.today()}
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
        "is_before_drop": estimate.is_before_drop,
        "cultivars": [lot.cultivar and lot.cultivar.id for lot in estimate.lots],
        "harvest_on": min((lot.window.day for lot in estimate.lots if lot.window), default=None),
    }
    if block.forecasts.filter(season=estimate.season).values(*figures).last() != figures:
        Forecast.objects.update_or_create(**today, defaults=figures | {"working": block_figures(estimate)})
