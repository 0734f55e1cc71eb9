"""Bringing a register into a block. A tree that is listed again keeps its counts and hand counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from detection.errors import BadInput
from orchards.copying import copying
from orchards.core.earth import distances_m
from orchards.core.registers.layout import laid_out
from orchards.core.registers.register import BLOCK_WITHIN_M, Register, read_register
from orchards.counting.steps import place_season_again
from orchards.counting.tasks import wake_workers
from orchards.errors import Refused
from orchards.models import Block, Cultivar, Tree
from orchards.register.revisions import revise

FIELDS = ["label", "row", "position", "lat", "lon", "status", "status_season", "cultivar"]
SAME_SPOT_DECIMALS = 6  # of a degree: about 10 cm


@dataclass(frozen=True)
class Changes:
    trees: list[Tree]  # as the register has them; none is saved
    added: list[Tree]
    changed: list[Tree]
    absent: list[Tree]  # the block's others
    new_cultivars: list[Cultivar]
    boundary: shapely.Geometry | None


def register_in(*, block: Block, name: str, content: bytes, crs: str = "") -> Register:
    try:
        register = read_register(name, content, block=block.name, system=crs)
    except BadInput as error:
        raise Refused(str(error), "file") from error
    ours = np.array([(tree["lat"], tree["lon"]) for tree in register.trees if tree.get("lat") is not None][:1])
    known = np.array(
        Tree.objects.filter(block__farm=block.farm_id)
        .exclude(block=block)
        .exclude(lat=None)
        .values_list("lat", "lon")[:1]
    )
    if len(ours) and len(known) and distances_m(ours[:, ::-1], known)[0] < BLOCK_WITHIN_M < distances_m(ours, known)[0]:
        raise Refused(
            _("%(name)s: its trees are far from the farm's others. Are latitude and longitude swapped?")
            % {"name": name},
            "file",
        )
    return register


def changes_to(block: Block, register: Register) -> Changes:
    """A new label where a tree that is no longer listed stood, renames that tree."""
    stored = {tree.label: tree for tree in block.trees.select_related("cultivar")}
    listed = {entry["label"] for entry in register.trees}
    unlisted = {key: tree for label, tree in stored.items() if label not in listed for key in aliases(vars(tree))}
    cultivars, season = cultivars_for(block, register), block.farm.season_of(block.farm.today())
    trees, changed, taken = [], [], set()
    for entry in register.trees:
        keys = aliases(entry) if unlisted else []
        renamed = (unlisted[key] for key in keys if key in unlisted and unlisted[key].id not in taken)
        tree = stored.get(entry["label"]) or next(renamed, None) or Tree(block_id=block.id)
        values = entry | ({"cultivar": cultivars.get(entry["cultivar"])} if "cultivar" in entry else {})
        if tree.id and any(getattr(tree, field) != value for field, value in values.items()):
            changed.append(tree)
        if tree.id and values.get("status", tree.status) != tree.status:
            tree.status_season = season
        for field, value in values.items():
            setattr(tree, field, value)
        trees.append(tree)
        taken.add(tree.id)
    absent = [tree for tree in stored.values() if tree.id not in taken]
    new = list({cultivar.name: cultivar for cultivar in cultivars.values() if not cultivar.id}.values())
    return Changes(trees, [tree for tree in trees if not tree.id], changed, absent, new, register.boundary)


def aliases(tree: dict[str, Any]) -> list[tuple[Any, ...]]:
    """What else tells a tree, the surest first."""
    keys: list[tuple[Any, ...]] = [(tree["label"].casefold(),)]
    if tree.get("lat") is not None:
        keys.append((round(tree["lat"], SAME_SPOT_DECIMALS), round(tree["lon"], SAME_SPOT_DECIMALS)))
    if tree.get("row") and tree.get("position") is not None:
        keys.append((tree["row"], tree["position"]))
    return keys


def cultivars_for(block: Block, register: Register) -> dict[str, Cultivar]:
    """By the file's spelling. “Guiwei 桂味” is known by either of its names."""
    known = {
        name.casefold(): cultivar
        for cultivar in Cultivar.objects.filter(farm=block.farm_id, crop=block.crop)
        for name in (*cultivar.names, cultivar.name)
    }
    return {
        name: known.setdefault(name.casefold(), Cultivar(farm_id=block.farm_id, crop=block.crop, name=name))
        for name in dict.fromkeys(entry.get("cultivar", "") for entry in register.trees)
        if name
    }


@transaction.atomic
def import_register(*, block: Block, register: Register, remove_absent: bool = False) -> Changes:
    place_season_again(block.farm, block.farm.runs.filter(Q(block=block) | Q(block=None)))
    revise([block])  # which also makes a second import wait
    changes = changes_to(block, register)
    Cultivar.objects.bulk_create(changes.new_cultivars)
    if remove_absent and changes.trees:
        now = timezone.now()
        block.trees.filter(id__in=[tree.id for tree in changes.absent]).update(deleted_at=now, updated_at=now)
    Tree.objects.bulk_create(
        changes.changed, 2000, update_conflicts=True, unique_fields=["id"], update_fields=[*FIELDS, "updated_at"]
    )
    insert(block, changes.added)
    boundary = shapely.geometry.mapping(register.boundary) if register.boundary else block.boundary
    block.change(boundary=boundary, has_register=block.has_register or bool(changes.trees))
    transaction.on_commit(wake_workers)
    return changes


def insert(block: Block, trees: list[Tree]) -> None:
    """By COPY, since the ORM takes longer to write a tree than all the rest of its import."""
    columns = "block_id", "created_at", "updated_at", "cultivar_id", "label", "row", "position", "lat", "lon", "status"
    now = timezone.now()
    with connection.cursor() as cursor, copying(cursor, Tree._meta.db_table, columns, "FROM STDIN") as copy:
        for tree in trees:
            listed = tree.label, tree.row, tree.position, tree.lat, tree.lon, tree.status
            copy.write_row((block.id, now, now, tree.cultivar and tree.cultivar.id, *listed))


@transaction.atomic
def lay_out_block(
    *, block: Block, corners: list[tuple[float, float]], preview: bool = False, **layout: float
) -> Changes:
    """`corners` are latitudes and longitudes, and `layout` is the row direction and both spacings."""
    try:
        register = laid_out(shapely.Polygon([corner[::-1] for corner in corners]), **layout)
    except BadInput as error:
        raise Refused(str(error), "corners") from error
    if preview:
        return changes_to(block, register)
    block.change(**layout)
    # Trees that an earlier drawing set out go with it, unless something was recorded of them.
    unused = Q(row__gt="", counts=None, hand_counts=None, passes=None, label__regex=r"^R\d+-\d+$")
    changes = changes_to(block, register)
    block.trees.filter(unused, id__in=[tree.id for tree in changes.absent]).update(deleted_at=timezone.now())
    return import_register(block=block, register=register)
