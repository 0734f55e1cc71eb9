"""What a worker does with its jobs."""

import logging

from django.db import transaction
from django.db.models.functions import Now

from detection.detections import Detections
from detection.detectors import Detector
from detection.errors import BadInput
from detection.photos import Photo
from orchards.counting import leases
from orchards.counting.detectors import loaded
from orchards.counting.tally import settle, tally
from orchards.models import Analysis, Frame, FrameResult, Job, Run

MOST_ATTEMPTS = 5
log = logging.getLogger(__name__)
Outcome = Detections | str  # the fruit, or why the file can't be counted


def work_once() -> bool:
    """Count one batch. False if there was none."""
    if not (jobs := leases.lease()):
        return False
    analysis = jobs[0].analysis
    try:
        detector = loaded(analysis.detector.model.name)
    except (BadInput, FileNotFoundError) as error:
        log.exception("The detector of run %s can't be loaded", analysis.run_id)
        fail(
            analysis,
            f"The run's detector can't be loaded. {error if isinstance(error, BadInput) else 'Its file is gone.'}",
        )
        return True
    try:
        record(analysis, {job: outcome(job, detector) for job in jobs})
    except Exception:
        leases.release(jobs)
        raise
    return True


def outcome(job: Job, detector: Detector) -> Outcome:
    if job.attempts >= MOST_ATTEMPTS:
        return f"Counting this file failed {MOST_ATTEMPTS} times, so it was left out."
    try:
        with job.file.original.open() as original:
            return detector.detect(Photo(original.read()))
    except BadInput as error:
        return str(error)


@transaction.atomic
def record(analysis: Analysis, outcomes: dict[Job, Outcome]) -> None:
    """Only a job's first outcome is kept, should two workers come to hold it."""
    run = Run.with_deleted.select_for_update(no_key=True).get(id=analysis.run_id)
    unfinished = set(
        Job.objects.filter(id__in=[job.id for job in outcomes], state__in=Job.UNFINISHED).values_list("id", flat=True)
    )
    found: dict[int, Detections] = {}
    for job, result in outcomes.items():
        if job.id in unfinished and isinstance(result, str):
            job.change(state=Job.State.FAILED)
            job.file.change(error=result)
        elif job.id in unfinished and isinstance(result, Detections):
            found[job.file_id] = result
    frames = list(Frame.objects.filter(file__in=found))
    FrameResult.objects.bulk_create(
        FrameResult(
            analysis=analysis, frame=frame, fruit=len(found[frame.file_id]), detections=found[frame.file_id].pack()
        )
        for frame in frames
    )
    Job.objects.filter(id__in=unfinished, file__in=found).update(state=Job.State.DONE, updated_at=Now())
    tally(analysis, {frame.of_pass_id for frame in frames})
    settle(run)


@transaction.atomic
def fail(analysis: Analysis, reason: str) -> None:
    Run.with_deleted.filter(id=analysis.run_id).update(state=Run.State.FAILED, error=reason, updated_at=Now())
    analysis.jobs.filter(state__in=Job.UNFINISHED).update(state=Job.State.FAILED, updated_at=Now())
