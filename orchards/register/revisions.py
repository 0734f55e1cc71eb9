"""Noting that what a block's figures rest on has changed. Call it in the change's transaction, or after it."""

import uuid
from collections.abc import Iterable

from django.db import transaction

from orchards.models import Block


@transaction.atomic(savepoint=False)
def revise(blocks: Iterable[Block], *, is_settled: bool = True) -> None:
    """Also the blocks that share their calibration. Unless more is about to change, a worker freezes a forecast."""
    blocks = list(blocks)
    ids = {block.id for block in blocks}
    for block in {(one.farm_id, one.calibration_group): one for one in blocks if one.calibration_group}.values():
        ids.update(block.peers.values_list("id", flat=True))
    touched, due = Block.with_deleted.filter(id__in=ids), {"forecast_is_due": True} if is_settled else {}
    if len(ids) > 1:
        list(touched.order_by("id").select_for_update(no_key=True).values("id"))  # in turn, so that two can't deadlock
    touched.update(revision=uuid.uuid4(), **due)
