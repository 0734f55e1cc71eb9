"""Estimates, maps and tables, kept from one change of a block to the next.

A page then costs the same however many trees there are. Whatever is out of date is worked out before it is shown.
"""

import hashlib
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from operator import methodcaller
from pathlib import Path
from typing import Any

import msgspec
from django.db import OperationalError, transaction
from natsort import natsorted

import detection
import orchards
from orchards.harvest.estimates import Estimate
from orchards.harvest.per_tree import PerTree
from orchards.harvest.working import workings
from orchards.models import Block, Farm, Kept

FORMS: dict[str, Callable[[PerTree], bytes]] = {
    "estimate": lambda trees: msgspec.msgpack.encode(trees.working.estimate(), enc_hook=methodcaller("item")),
    "table": lambda trees: msgspec.json.encode(trees.table()),
    "map": lambda trees: msgspec.json.encode(trees.map()),
}
# Any other release may work the figures out differently.
SOURCES = sorted(path for package in (detection, orchards) for path in Path(package.__path__[0]).rglob("*.py"))
RELEASE = hashlib.sha256(b"".join(map(Path.read_bytes, SOURCES))).hexdigest()


def stamp_of(block: Block) -> str:
    farm = block.farm
    return f"{RELEASE} {block.revision} {farm.time_zone} {farm.season_start_month} {farm.season_of(farm.today())}"


def keep(blocks: Sequence[Block], forms: Collection[str], season: int | None) -> dict[tuple[int, str], bytes]:
    """Each block was read before its evidence, so a change in between leaves what is kept out of date, not wrong."""
    blocks = sorted(blocks, key=lambda block: block.id)
    made = [
        Kept(block=block, season=season or 0, form=form, stamp=stamp_of(block), packed=FORMS[form](trees))
        for block, trees in zip(blocks, map(PerTree, workings(blocks, season)), strict=True)
        for form in forms
    ]
    with suppress(OperationalError), transaction.atomic():  # figures can be read on a full disk
        Kept.objects.bulk_create(
            made, update_conflicts=True, unique_fields=["block", "season", "form"], update_fields=["stamp", "packed"]
        )
    return {(one.block_id, one.form): bytes(one.packed) for one in made}


def kept(blocks: Sequence[Block], form: str, season: int | None) -> list[bytes]:
    stamps = {block.id: stamp_of(block) for block in blocks}
    stored = Kept.objects.filter(block__in=stamps, season=season or 0, form=form)
    found = {
        (id, form): bytes(packed)
        for id, stamp, packed in stored.values_list("block", "stamp", "packed")
        if stamp == stamps[id]
    }
    if outdated := [block for block in blocks if (block.id, form) not in found]:
        found |= keep(outdated, [form], season)
    return [found[block.id, form] for block in blocks]


def have_workers_catch_up() -> None:
    """After an upgrade or a restore, so that the first page need not work out a whole farm."""
    current = Kept.objects.filter(season=0, form="map", stamp__startswith=RELEASE)
    Block.objects.exclude(id__in=current.values("block")).update(forecast_is_due=True)


def blocks_of(farm: Farm) -> list[Block]:
    return natsorted(farm.blocks.all(), key=str)


def estimates(blocks: Sequence[Block], season: int | None = None) -> list[Estimate]:
    """By default each in its latest season."""
    return [msgspec.msgpack.decode(packed, type=Estimate) for packed in kept(blocks, "estimate", season)]


def farm_estimates(farm: Farm, season: int | None = None) -> list[Estimate]:
    return estimates(blocks_of(farm), season)


def estimate_of(block: Block, season: int | None = None) -> Estimate:
    return estimates([block], season)[0]


def tables_of(blocks: Sequence[Block], season: int | None = None) -> list[dict[str, list[Any]]]:
    """Each block's trees, as columns. Days are in ISO's form."""
    return list(map(msgspec.json.decode, kept(blocks, "table", season)))


def map_of(blocks: Sequence[Block], season: int | None = None) -> bytes:
    """As JSON."""
    return msgspec.json.encode({"blocks": list(map(msgspec.Raw, kept(blocks, "map", season)))})
