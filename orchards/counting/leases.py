"""Sharing jobs among workers that may die at any moment."""

import time
from datetime import timedelta

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import BooleanField, Exists, F, Func, IntegerField, OuterRef, Q
from django.db.models.expressions import RawSQL
from django.db.models.functions import Now

from orchards.models import Farm, Job

BATCH, OUTAGE_S = 8, 600
LEASE, LONG_LEASE = timedelta(minutes=10), timedelta(hours=1)  # linking the longest video takes some 20 minutes
# A worker's database connection ends with it, which tells of its death at once. The lease is for one that hangs.
HOLDER_IS_GONE = RawSQL(
    "NOT EXISTS (SELECT FROM pg_stat_activity WHERE pid = leased_by AND backend_start <= leased_at)", [], BooleanField()
)


@transaction.atomic
def lease() -> list[Job]:
    """A few jobs of one analysis, from the farm that has waited longest."""
    waiting = Job.objects.filter(state=Job.State.WAITING)
    for farm in Farm.objects.filter(Exists(waiting.filter(farm=OuterRef("id")))).order_by("served_at"):
        free = waiting.filter(farm=farm).select_for_update(skip_locked=True, of=["self"], no_key=True)
        jobs = list(free.select_related("farm", "file", "analysis__detector").order_by("id")[:BATCH])
        if not jobs:
            continue
        # A job that was tried before goes alone, so that a file that kills its worker takes no others with it.
        together = [
            job for job in jobs if job.analysis_id == jobs[0].analysis_id and is_quick(job) and not job.attempts
        ]
        jobs = together if jobs[0] in together else jobs[:1]
        Job.objects.filter(id__in=[job.id for job in jobs]).update(
            state=Job.State.LEASED,
            attempts=F("attempts") + 1,
            leased_at=Now(),
            leased_by=Func(function="pg_backend_pid", output_field=IntegerField()),
            updated_at=Now(),
        )
        Farm.objects.filter(id=farm.id).update(served_at=Now())
        return jobs
    return []


def is_quick(job: Job) -> bool:
    return job.kind == Job.Kind.LOOK and job.start_s is None


def release(jobs: list[Job]) -> None:
    Job.objects.filter(id__in=[job.id for job in jobs], state=Job.State.LEASED).update(state=Job.State.WAITING)


def give_back(jobs: list[Job]) -> None:
    """As if they had not been tried. If the database is away, this waits for it."""
    for _second in range(OUTAGE_S):
        try:
            for job in jobs:
                tried = Job.objects.filter(id=job.id, state__in=Job.UNFINISHED, attempts=job.attempts + 1)
                tried.update(state=Job.State.WAITING, attempts=job.attempts)
            return
        except (OperationalError, InterfaceError):
            connection.close()
            time.sleep(1)


def release_abandoned() -> None:
    leased = Job.objects.filter(state=Job.State.LEASED)
    overdue = Q(kind=Job.Kind.LOOK, leased_at__lt=Now() - LEASE) | Q(leased_at__lt=Now() - LONG_LEASE)
    leased.filter(Q(HOLDER_IS_GONE) | overdue).update(state=Job.State.WAITING)
