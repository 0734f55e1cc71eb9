"""What a worker does with its jobs."""

import logging
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, transaction
from django.db.models.functions import Now
from django.utils import translation

from detection.detectors import Detector
from detection.errors import BadInput
from detection.wording import _
from orchards.counting import leases
from orchards.counting.detectors import loaded
from orchards.counting.linking import link_pass, store_link
from orchards.counting.looking import look, store_looks
from orchards.counting.placing import place_run, store_placing
from orchards.counting.steps import locked, mark_changed, settle
from orchards.models import Analysis, Job, Run

MOST_ATTEMPTS = 5
log = logging.getLogger(__name__)


def work_once() -> bool:
    """Do one batch. False if there was none."""
    if not (jobs := leases.lease()):
        return False
    analysis = jobs[0].analysis
    translation.activate(jobs[0].farm.language or settings.LANGUAGE_CODE)  # for the errors that are stored
    try:
        if detector := detector_of(analysis):
            record(analysis, {job: outcome(job, detector) for job in jobs})
    except (OSError, OperationalError, InterfaceError):  # an outage or a full disk, which no file is to blame for
        leases.give_back(jobs)
        raise
    except Exception:
        leases.release(jobs)
        raise
    log.info("Did %s jobs", len(jobs), extra={"farm": jobs[0].farm_id, "run": analysis.run_id, "kind": jobs[0].kind})
    return True


def detector_of(analysis: Analysis) -> Detector | None:
    try:
        return loaded(analysis.detector.model.name)
    except (BadInput, FileNotFoundError) as error:
        log.exception("The detector of run %s can't be loaded", analysis.run_id)
        cause = error if isinstance(error, BadInput) else _("Its file is gone.")
        fail(analysis, _("The run's detector can't be loaded. {cause}", cause=cause))
        return None


def outcome(job: Job, detector: Detector) -> Any:
    """What the job found, or the reason why it can't be done."""
    if job.attempts >= MOST_ATTEMPTS:
        return BadInput(_("Counting this failed {times} times, and was given up.", times=MOST_ATTEMPTS))
    try:
        if job.kind == Job.Kind.LOOK:
            return look(job, detector)
        return link_pass(job) if job.kind == Job.Kind.LINK else place_run(job.analysis)
    except BadInput as error:
        return error
    except FileNotFoundError:
        return BadInput(_("A stored file is gone. Run tallyrow doctor on the server."))


@transaction.atomic
def record(analysis: Analysis, outcomes: dict[Job, Any]) -> None:
    """Only a job's first outcome is kept, should two workers come to hold it."""
    run = locked(analysis.run_id)
    unfinished = set(Job.objects.filter(id__in=[job.id for job in outcomes], state__in=Job.UNFINISHED))
    done = {job: found for job, found in outcomes.items() if job in unfinished and not isinstance(found, BadInput)}
    for job in outcomes.keys() & unfinished - done.keys():
        if not job.file:
            return fail(analysis, str(outcomes[job]))
        job.change(state=Job.State.FAILED)
        job.file.change(error=str(outcomes[job]))
    if looks := {job: found for job, found in done.items() if job.kind == Job.Kind.LOOK}:
        store_looks(analysis, looks)
    for job, found in done.items():
        if job.kind == Job.Kind.LINK:
            store_link(found)
        elif job.kind == Job.Kind.PLACE:
            store_placing(analysis, run, found)
    Job.objects.filter(id__in=[job.id for job in done]).update(state=Job.State.DONE, updated_at=Now())
    mark_changed(run, is_settled=False)
    return settle(run)


@transaction.atomic
def fail(analysis: Analysis, reason: str) -> None:
    """A recount that fails leaves the run as it was."""
    run = locked(analysis.run_id)
    analysis.jobs.filter(state__in=Job.UNFINISHED).update(state=Job.State.FAILED, updated_at=Now())
    is_recount = bool(run.analyses.filter(id=analysis.id, active=False).delete()[0])
    run.change(state=Run.State.DONE if is_recount and run.was_done else Run.State.FAILED, error=reason)
    mark_changed(run)
