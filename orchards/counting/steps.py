"""What a run needs next: its frames are looked at, then its passes linked, and then its fruit placed."""

from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from orchards.models import Analysis, Block, Farm, Job, Run, TreeCount
from orchards.register.revisions import revise


def locking() -> QuerySet[Run]:
    """All that changes a run's state, jobs or counts holds this lock."""
    return Run.with_deleted.select_for_update(no_key=True, of=["self"]).order_by()


def locked(run_id: UUID) -> Run:
    return locking().get(id=run_id)


def locked_state(run_id: UUID) -> tuple[str, int]:
    """With the id of its active analysis, in one query, since each photo needs both."""
    return locking().values_list("state", "analyses").get(id=run_id, analyses__active=True)


def settle(run: Run) -> None:
    """Once a finished run has no jobs left, give it the next ones or call it done. The caller holds its lock."""
    if run.state != Run.State.PROCESSING or Job.objects.filter(analysis__run=run, state__in=Job.UNFINISHED).exists():
        return
    analysis = run.analyses.latest("id")
    if jobs := next_jobs(run, analysis):
        Job.objects.bulk_create(jobs)
    else:
        if not analysis.active:
            run.analyses.update(active=False)
            analysis.change(active=True)
        run.change(state=Run.State.DONE, was_done=True)
        mark_changed(run)


def blocks_in(run: Run) -> QuerySet[Block]:
    """Its own, or those that it counted."""
    if run.block_id:
        return Block.objects.filter(id=run.block_id)
    counted = TreeCount.objects.filter(block=OuterRef("id"), analysis__run=run)
    return Block.objects.filter(Exists(counted), farm=run.farm_id)


def mark_changed(run: Run, *, is_settled: bool = True) -> None:
    revise(blocks_in(run), is_settled=is_settled)


def next_jobs(run: Run, analysis: Analysis) -> list[Job]:
    linked = analysis.jobs.filter(kind=Job.Kind.LINK).values("of_pass")
    unlinked = run.passes.exclude(id__in=linked).annotate(count=Count("frames")).filter(Q(tree=None) | Q(count__gt=1))
    if jobs := [Job(farm_id=run.farm_id, analysis=analysis, kind=Job.Kind.LINK, of_pass=one) for one in unlinked]:
        return jobs
    needs_placing = run.passes.filter(tree=None).exists() or analysis.tree_counts.filter(by_label=False).exists()
    if needs_placing and not analysis.jobs.filter(kind=Job.Kind.PLACE).exists():
        return [Job(farm_id=run.farm_id, analysis=analysis, kind=Job.Kind.PLACE)]
    return []


def place_again(run: Run) -> Run:
    """From the fruit that is already found. A placing that is under way is outdated, so its result is dropped."""
    run = locked(run.id)
    if run.state in (Run.State.PROCESSING, Run.State.DONE):
        Job.objects.filter(analysis__run=run, kind=Job.Kind.PLACE).delete()
        run.change(state=Run.State.PROCESSING)
        settle(run)
    return run


def place_season_again(farm: Farm, runs: QuerySet[Run]) -> None:
    """Those of the latest season. Earlier runs were placed among the trees of their own time, and stay so."""
    if latest := runs.filter(passes__tree=None).order_by("captured_at").last():
        since = farm.season_start(farm.season_of(farm.day_of(latest.captured_at)))
        never_placed = ~Q(analyses__tree_counts__by_label=False)
        again = runs.filter(Q(captured_at__gte=since) | never_placed, passes__tree=None).distinct().order_by("id")
        for run in [locked(run.id) for run in again]:  # all before any block, as a worker takes them
            place_again(run)
