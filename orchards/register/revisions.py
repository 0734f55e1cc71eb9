"""Noting that what a block's figures rest on has changed. Call it in the change's transaction, or after it."""

import uuid

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower

from orchards.models import Block


@transaction.atomic(savepoint=False)
def revise(blocks: QuerySet[Block], *, is_settled: bool = True) -> None:
    """Also the blocks that share their calibration. Unless more is about to change, a worker freezes a forecast."""
    groups = blocks.exclude(calibration_group="").values_list(Lower("calibration_group"))
    touched = Block.with_deleted.alias(group=Lower("calibration_group")).filter(
        Q(id__in=blocks.values("id")) | Q(group__in=groups, farm__in=blocks.values("farm"))
    )
    in_turn = touched.order_by("id").select_for_update(no_key=True).values("id")  # so that two can't deadlock
    due = {"forecast_is_due": True} if is_settled else {}
    Block.with_deleted.filter(id__in=in_turn).update(revision=uuid.uuid4(), **due)


def changed(block: Block) -> None:
    revise(Block.with_deleted.filter(id=block.id))
