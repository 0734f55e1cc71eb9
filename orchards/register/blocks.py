"""Changing a block's details."""

from typing import Any

from django.db import transaction

from orchards.models import Block
from orchards.register.revisions import revise


@transaction.atomic
def save_block(*, block: Block, **details: Any) -> Block:
    """Other blocks may have shared its calibration or its weights, or do so now."""
    if not block.id:
        return Block.objects.create(farm=block.farm, **details)
    revise(block.farm.blocks.all())
    block.change(**details)
    return block
