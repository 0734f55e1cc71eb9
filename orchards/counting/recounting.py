"""Counting a finished run again. Its counts stand until the new ones are whole."""

from django.db import transaction
from django.utils.translation import gettext as _

from orchards.counting.detectors import detector_for
from orchards.counting.steps import locked, settle
from orchards.counting.tasks import wake_workers
from orchards.errors import Conflict
from orchards.models import Analysis, Job, Run


@transaction.atomic
def recount(*, run: Run) -> Run:
    """With the detector that the farm now uses."""
    run = locked(run.id)
    if run.state not in (Run.State.DONE, Run.State.FAILED):
        raise Conflict(_("Wait until the run is done."))
    last = run.analyses.get(active=True)
    analysis = Analysis.objects.create(
        run=run, detector=detector_for(farm=run.farm, crop=last.detector.crop), active=False
    )
    looks = last.jobs.filter(kind=Job.Kind.LOOK).order_by("id")
    run.files.filter(id__in=looks.values("file")).exclude(error="").update(error="")
    Job.objects.bulk_create(
        Job(farm_id=run.farm_id, analysis=analysis, file_id=file, start_s=start_s)
        for file, start_s in looks.values_list("file", "start_s")
    )
    run.change(state=Run.State.PROCESSING, error="")
    settle(run)
    transaction.on_commit(wake_workers)
    return run
