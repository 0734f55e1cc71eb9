"""What needs doing on a farm."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q, TextChoices
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orchards.core.placing.passes import Problem
from orchards.harvest.estimates import Basis, Estimate
from orchards.models import Farm, File, PassResult, Run

RUNS_SINCE, OPEN_TOO_LONG = timedelta(days=14), timedelta(hours=12)
MOST_ROWS_NAMED = 8


class Need(TextChoices):
    """The most pressing first."""

    FAILED_RUN = "failed run", _("Counting failed. Open the run to try again.")
    SLIP = "slip", _("A hand count is far from the others. Was it mistyped?")
    CALIBRATE = "calibrate", _("Count by hand to get a yield.")
    ROWS_MISSED = "rows missed", _("The last scan missed %(detail)s.")
    FAILED_FILES = "failed files", _("Files that couldn't be read: %(detail)s.")
    UNPLACED = "unplaced", _("Some of it could not be placed, and is in no yield.")
    UNFINISHED = "unfinished", _("This run was never finished, so it doesn't replace earlier counts.")
    TREE_COUNT = "tree count", _("Say how large the block is. Until then, figures cover only what was photographed.")
    COUNT_MORE = "count more", _("Hand counts still to make: %(detail)s.")
    NO_DATE = "no date", _("Give the bloom date, to get a harvest date.")
    SCAN = "scan", _("Not scanned yet this season.")


class Todo(NamedTuple):
    need: Need
    name: str
    block: int | None = None
    run: UUID | None = None
    detail: object = None

    @property
    def text(self) -> str:
        return str(self.need.label) % {"detail": self.detail}


def todos(farm: Farm, estimates: Sequence[Estimate]) -> list[Todo]:
    season = max((estimate.season for estimate in estimates if estimate.trees_scanned), default=0)
    found = [
        Todo(need, estimate.block.name, estimate.block.id, detail=detail)
        for estimate in estimates
        for need, detail in of_block(estimate, season)
    ]
    return sorted([*found, *of_runs(farm)], key=lambda todo: list(Need).index(todo.need))


def of_block(estimate: Estimate, season: int) -> Iterator[tuple[Need, object]]:
    if not estimate.trees_scanned or estimate.season < season:
        yield Need.SCAN, None
        return
    rows = [_("row %(row)s") % {"row": row} for row in estimate.rows_missed]
    needs = {
        Need.SLIP: any(pair.id in estimate.likely_slips for pair in estimate.hand_counts),
        Need.CALIBRATE: estimate.basis == Basis.SEEN,
        Need.ROWS_MISSED: ", ".join(rows[:MOST_ROWS_NAMED] + ["…"] * (len(rows) > MOST_ROWS_NAMED)),
        Need.TREE_COUNT: estimate.bearing_trees is None,
        Need.COUNT_MORE: estimate.basis != Basis.SEEN and len(estimate.trees_to_count),
        Need.NO_DATE: estimate.is_fruit and not all(lot.window for lot in estimate.lots),
    }
    yield from ((need, detail) for need, detail in needs.items() if detail and not estimate.is_finished)


def of_runs(farm: Farm) -> Iterator[Todo]:
    now = timezone.now()
    recent = farm.runs.filter(Q(updated_at__gt=now - RUNS_SINCE) | Q(state=Run.State.OPEN))
    failed = dict(File.objects.filter(run__in=recent).exclude(error="").values_list("run").annotate(Count("id")))
    unplaced = PassResult.objects.filter(
        analysis__run=OuterRef("id"), analysis__active=True, placing__problem__in=list(Problem)
    )
    for run in recent.select_related("block").annotate(is_unplaced=Exists(unplaced)):
        needs = {
            Need.FAILED_RUN: bool(run.error),
            Need.FAILED_FILES: failed.get(run.id),
            Need.UNPLACED: run.is_unplaced,
            Need.UNFINISHED: run.state == Run.State.OPEN and run.updated_at < now - OPEN_TOO_LONG,
        }
        name = " · ".join(filter(None, [str(run.block or ""), run.name])) or str(_("Run"))
        yield from (Todo(need, name, run.block_id, run.id, detail) for need, detail in needs.items() if detail)
