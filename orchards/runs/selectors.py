"""Reading runs."""

from typing import Any, NamedTuple

from django.db.models import Count, Exists, F, FilteredRelation, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from orchards.models import Block, File, Job, Run, TreeCount


class Progress(NamedTuple):
    files: int
    counted: int
    unreadable: int


def progress(run: Run) -> Progress:
    waiting = Job.objects.filter(analysis__run=run, state__in=Job.UNFINISHED).exclude(file=None).values("file")
    counts = run.files.aggregate(
        files=Count("id"),
        counted=Count("id", filter=Q(error="") & ~Q(id__in=waiting)),
        unreadable=Count("id", filter=~Q(error="")),
    )
    return Progress(**counts)


def share_done(run: Run) -> float:
    jobs = Job.objects.filter(analysis__run=run).aggregate(
        all=Count("id"), left=Count("id", filter=Q(state__in=Job.UNFINISHED))
    )
    return 1 - jobs["left"] / max(jobs["all"], 1)


def runs_in(block: Block) -> QuerySet[Run]:
    counted = Exists(TreeCount.objects.filter(block=block, analysis__run=OuterRef("id")))
    return block.farm.runs.filter(Q(block=block) | (Q(block=None) & counted))


def images(run: Run) -> QuerySet[Any]:
    """The run's photos, videos and unreadable files in the order they came, each with its first frame's details."""
    analysis = run.analyses.get(active=True)
    of_photo = analysis.frame_results.filter(frame=OuterRef("frame_id"), frame__of_pass__video=None)
    of_video = analysis.pass_results.filter(of_pass__video=OuterRef("id"), stretches__len=1)
    files = run.files.filter(Q(kind__in=[File.Kind.PHOTO, File.Kind.VIDEO]) | ~Q(error=""))
    return files.annotate(
        first=FilteredRelation("frames", condition=Q(frames__offset_s=0)),
        frame_id=F("first__id"),
        **{field: F(f"first__{field}") for field in ("width", "height", "lat", "lon", "taken_at")},
        tree=F("first__of_pass__tree__label"),
        tree_id=F("first__of_pass__tree_id"),
        side=F("first__of_pass__side"),
        unusable=Subquery(of_photo.values("unusable")),
        fruit=Coalesce(
            Subquery(of_photo.values("fruit")), Subquery(of_video.values("stretches__0")), output_field=IntegerField()
        ),
    ).order_by("id")
