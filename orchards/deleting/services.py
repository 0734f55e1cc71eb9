"""What has been deleted, and bringing it back."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orchards.errors import Conflict
from orchards.models import Block, ColourTally, Farm, HandCount, Pick, Run, TagCount, Tree, WeightSample
from orchards.records import Deletable
from orchards.register.revisions import revise

UNDO_FOR = timedelta(days=30)
MOST_LISTED = 500  # of a kind


class Kind(NamedTuple):
    model: Any
    label: Any
    block: str  # the path to it


KINDS = {
    "block": Kind(Block, gettext_lazy("Block"), ""),
    "run": Kind(Run, gettext_lazy("Run"), "block"),
    "tree": Kind(Tree, gettext_lazy("Tree"), "block"),
    "hand-count": Kind(HandCount, gettext_lazy("Hand count"), "tree__block"),
    "weight": Kind(WeightSample, gettext_lazy("Weight"), "block"),
    "colour": Kind(ColourTally, gettext_lazy("Tally of colours"), "block"),
    "tag": Kind(TagCount, gettext_lazy("Tagged panicles"), "block"),
    "pick": Kind(Pick, gettext_lazy("Pick"), "block"),
}


class Deleted(NamedTuple):
    kind: str
    id: str
    name: str
    deleted_at: datetime
    gone_at: datetime

    @property
    def label(self) -> str:
        return str(KINDS[self.kind].label)


def restorable(farm: Farm, kind: str) -> QuerySet[Any]:
    """What went with its block comes back with it."""
    model, _label, block = KINDS[kind]
    rows = model.with_deleted.filter(deleted_at__gt=timezone.now() - UNDO_FOR)
    rows = rows.filter(**{"farm" if hasattr(model, "farm") else f"{block}__farm": farm})
    return rows.filter(**{f"{block}__deleted_at": None}).select_related(block) if block else rows


def name_of(row: Any) -> str:
    if isinstance(row, Block):
        return row.name
    if isinstance(row, HandCount):
        return f"{row.tree.block} · {row.tree.label} · {date_format(row.counted_on)}"
    day = timezone.localdate(row.captured_at) if isinstance(row, Run) else getattr(row, "day", None)
    parts = row.block, getattr(row, "name", ""), getattr(row, "label", ""), day and date_format(day)
    return " · ".join(map(str, filter(None, parts)))


def deleted_on(farm: Farm) -> list[Deleted]:
    """The latest first."""
    found = [
        Deleted(kind, str(row.id), name_of(row), row.deleted_at, row.deleted_at + UNDO_FOR)
        for kind in KINDS
        for row in restorable(farm, kind).order_by("-deleted_at")[:MOST_LISTED]
    ]
    return sorted(found, key=lambda one: one.deleted_at, reverse=True)


@transaction.atomic
def delete_block(*, block: Block) -> None:
    """With its runs."""
    now = timezone.now()
    block.runs.update(deleted_at=now, updated_at=now)
    revise(block.farm.blocks.all())  # others may rest on its hand counts and its weights
    block.change(deleted_at=now)


@transaction.atomic
def restore(*, farm: Farm, row: Deletable) -> None:
    if isinstance(row, Block):
        Run.with_deleted.filter(block=row, deleted_at=row.deleted_at).update(deleted_at=None, updated_at=timezone.now())
    try:
        with transaction.atomic():
            row.set_deleted(False)
    except IntegrityError as error:
        raise Conflict(_("Another has taken its place. Remove that one first.")) from error
    revise(farm.blocks.all())
