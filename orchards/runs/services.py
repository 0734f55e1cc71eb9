"""A run's life: opened, given files, finished. Each step can be repeated without harm."""

import hashlib
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath
from uuid import UUID

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from detection.errors import BadInput
from detection.folders import is_litter
from detection.photos import Photo
from orchards.counting.detectors import detector_for
from orchards.counting.tally import settle
from orchards.counting.tasks import wake_workers
from orchards.errors import Conflict, Refused
from orchards.models import Analysis, Block, Farm, File, Frame, Job, Pass, Run, Side
from orchards.register.trees import tree_or_new

CLOCKS_SET_SINCE = datetime(2005, 1, 1, tzinfo=UTC)  # a camera that lost its clock starts at 1970, 1980 or 2000
CLOCK_SLACK = timedelta(days=1)


@transaction.atomic
def open_run(
    *, farm: Farm, id: UUID, block: Block, name: str = "", captured_at: datetime | None = None
) -> tuple[Run, bool]:
    """The run, and whether it is new. A repeat may correct its name or time, but not its block."""
    run, is_new = Run.with_deleted.get_or_create(
        id=id, defaults={"farm": farm, "block": block, "captured_at": timezone.now()}
    )
    if run.farm_id != farm.id or run.deleted_at:
        raise Conflict(_("This run id can't be used. Choose a new one."))
    if run.block_id != block.id:
        raise Conflict(_("This run is of another block. Choose a new id for a new run."), "block")
    if is_new:
        Analysis.objects.create(run=run, detector=detector_for(farm=farm, crop=block.crop))
    if name:
        run.change(name=name)
    if captured_at:
        date_run(run=run, captured_at=captured_at)
    return run, is_new


def date_run(*, run: Run, captured_at: datetime) -> None:
    """Overrule the photos' own times."""
    if not is_believable(captured_at):
        raise Refused(_("A run can't be from the future, or from before 2005."), "captured_at")
    run.change(captured_at=captured_at, captured_at_is_stated=True)


def is_believable(moment: datetime) -> bool:
    return CLOCKS_SET_SINCE <= moment <= timezone.now() + CLOCK_SLACK


def add_file(*, run: Run, name: str, content: bytes, tree: str = "", side: str = Side.BOTH) -> tuple[File, bool]:
    """The stored file, and whether it is new to the run. One that can't be read is kept too, with the reason."""
    if is_litter(PurePosixPath(PurePosixPath(name).name)):
        raise Refused(_("%(name)s is a system file, not a photo.") % {"name": name}, "file")
    sha256 = hashlib.sha256(content).hexdigest()
    twins = run.files.filter(sha256=sha256, **({} if content else {"name": name}))
    if twin := twins.first():
        return twin, False
    require_open(run)
    original = default_storage.save(f"originals/{run.farm_id}/{sha256[:2]}/{sha256}", ContentFile(content))
    file = File(run=run, name=name, sha256=sha256, size_bytes=len(content), original=original, kind=File.Kind.PHOTO)
    try:
        frame = frame_of(Photo(content), run.farm)
    except BadInput as error:
        frame, file.kind, file.error = None, File.Kind.UNKNOWN, str(error)

    with transaction.atomic():
        locked = Run.with_deleted.select_for_update(no_key=True).get(id=run.id)  # so that it can't finish meanwhile
        if twin := twins.first():
            return twin, False
        require_open(locked)
        file.save()
        labelled = tree_or_new(block=run.block, label=tree) if run.block and tree.strip() else None
        if frame:
            frame.file, frame.of_pass = file, Pass.objects.get_or_create(run=run, tree=labelled, side=side)[0]
            frame.save()
            Job.objects.create(farm_id=run.farm_id, analysis=run.analyses.get(active=True), file=file)
            transaction.on_commit(wake_workers)
    return file, True


def require_open(run: Run) -> None:
    if run.state != Run.State.OPEN:
        raise Conflict(_("This run is finished and takes no more files. Start a new run."))


def frame_of(photo: Photo, farm: Farm) -> Frame:
    taken_at, (lat, lon) = photo.taken_at, photo.position or (None, None)
    if taken_at and timezone.is_naive(taken_at):
        taken_at = taken_at.replace(tzinfo=farm.zone)
    return Frame(
        width=photo.width,
        height=photo.height,
        lat=lat,
        lon=lon,
        taken_at=taken_at if taken_at and is_believable(taken_at) else None,
    )


@transaction.atomic
def finish_run(*, run: Run) -> Run:
    """No more files will come."""
    run = Run.with_deleted.select_for_update(no_key=True).get(id=run.id)
    if run.state == Run.State.OPEN:
        last_photo = Frame.objects.filter(file__run=run).aggregate(time=Max("taken_at"))["time"]
        from_photos = last_photo and not run.captured_at_is_stated
        run.change(state=Run.State.PROCESSING, captured_at=last_photo if from_photos else run.captured_at)
        settle(run)
    return run
