"""Reading runs."""

from typing import Any, NamedTuple

from django.db.models import Count, F, FilteredRelation, Q, QuerySet, Sum

from orchards.models import FrameResult, Job, Run


class Progress(NamedTuple):
    files: int
    counted: int
    unreadable: int

    @property
    def ended(self) -> int:
        return self.counted + self.unreadable


def progress(run: Run) -> Progress:
    files = run.files.aggregate(all=Count("id"), unreadable=Count("id", filter=~Q(error="")))
    counted = Job.objects.filter(analysis__run=run, analysis__active=True, state=Job.State.DONE).count()
    return Progress(files["all"], counted, files["unreadable"])


def images(run: Run) -> QuerySet[Any]:
    """The run's files in the order they came, each with its frame's details and its fruit."""
    active = Q(frames__results__analysis=run.analyses.get(active=True).id)
    return run.files.annotate(
        result=FilteredRelation("frames__results", condition=active),
        width=F("frames__width"),
        height=F("frames__height"),
        lat=F("frames__lat"),
        lon=F("frames__lon"),
        taken_at=F("frames__taken_at"),
        tree=F("frames__of_pass__tree__label"),
        tree_id=F("frames__of_pass__tree_id"),
        side=F("frames__of_pass__side"),
        fruit=F("result__fruit"),
    ).order_by("id")


def unplaced(run: Run) -> dict[str, int]:
    """Photos that belong to no tree, and their fruit."""
    results = FrameResult.objects.filter(analysis__run=run, analysis__active=True, frame__of_pass__tree=None)
    return results.aggregate(photos=Count("id"), fruit=Sum("fruit", default=0))
