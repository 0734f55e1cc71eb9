"""A run's life: opened, given files, finished. Each step can be repeated without harm."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from detection.crops import LYCHEE
from orchards.counting.detectors import detector_for
from orchards.counting.steps import locked, mark_changed, place_again, settle
from orchards.counting.tasks import wake_workers
from orchards.errors import Conflict, Refused
from orchards.models import Analysis, Block, Device, Farm, Rig, Run
from orchards.runs.dating import date_by_frames, is_believable, undo_clock_jumps
from orchards.runs.notes import apply_notes


@transaction.atomic
def open_run(
    *,
    farm: Farm,
    id: UUID,
    block: Block | None = None,
    crop: str = "",
    name: str = "",
    captured_at: datetime | None = None,
    device: Device | None = None,
    **stated: Rig | None,
) -> tuple[Run, bool]:
    """The run, and whether it is new. A repeat may correct its name, time or rig, but not its block.

    Unless `rig` is given, a new run takes its device's, or the farm's only one.
    """
    run, is_new = Run.with_deleted.get_or_create(
        id=id, defaults={"farm": farm, "block": block, "device": device, "captured_at": timezone.now()}
    )
    if run.farm_id != farm.id or run.deleted_at or (device and run.device_id != device.id):
        raise Conflict(_("This run id can't be used. Choose a new one."))
    if block and run.block_id != block.id:
        raise Conflict(_("This run is of another block. Choose a new id for a new run."), "block")
    if is_new:
        Analysis.objects.create(run=run, detector=detector_for(farm=farm, crop=crop_of(farm, block, crop)))
        rigs = [device.rig] if device and device.rig else list(farm.rigs.all()[:2])
        stated.setdefault("rig", rigs[0] if len(rigs) == 1 else None)
    if name:
        run.change(name=name)
    if captured_at:
        date_run(run=run, captured_at=captured_at)
    if "rig" in stated:
        set_rig(run=run, rig=stated["rig"])
    return run, is_new


def crop_of(farm: Farm, block: Block | None, stated: str) -> str:
    crops = {block.crop} if block else {stated} if stated else set(farm.blocks.values_list("crop", flat=True))
    if len(crops) > 1:
        raise Refused(_("The farm has several crops. Give the run's block, or its crop."), "block")
    return next(iter(crops), LYCHEE.name)


@transaction.atomic
def set_rig(*, run: Run, rig: Rig | None) -> None:
    if rig != run.rig:
        run.change(rig=rig)
        run.state = place_again(run).state
        mark_changed(run)
        transaction.on_commit(wake_workers)


@transaction.atomic
def date_run(*, run: Run, captured_at: datetime) -> None:
    """Overrule the photos' own times."""
    if not is_believable(captured_at):
        raise Refused(_("A run can't be from the future, or from before 2005."), "captured_at")
    run.change(captured_at=captured_at, captured_at_is_stated=True)
    mark_changed(run)


@transaction.atomic
def delete_run(*, run: Run) -> None:
    run.set_deleted(True)
    mark_changed(run)


@transaction.atomic
def finish_run(*, run: Run) -> Run:
    """No more photos or videos will come."""
    run = locked(run.id)
    if run.state == Run.State.OPEN:
        apply_notes(run)
        undo_clock_jumps(run)
        date_by_frames(run)
        run.change(state=Run.State.PROCESSING)
        mark_changed(run, is_settled=False)
        settle(run)
        transaction.on_commit(wake_workers)
    return run
