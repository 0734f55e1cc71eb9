"""Taking in a run's files: photos, videos, tracks and frames.csv."""

import hashlib
import io
from datetime import datetime
from pathlib import PurePosixPath
from typing import IO, Any

from django.core.files import File as Stream
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext as _

from detection import photos
from detection.errors import BadInput
from detection.folders import is_litter
from detection.linking.choosing import part_starts
from detection.videos import DAMAGED, Video, is_video
from orchards.core import frames_table, tracks
from orchards.core.tables import reading
from orchards.counting.steps import locked_state, mark_changed, place_again
from orchards.counting.tasks import wake_workers
from orchards.errors import Conflict, Refused
from orchards.models import File, Frame, Job, Run, Side
from orchards.register.trees import tree_or_new
from orchards.runs.notes import apply_notes
from orchards.runs.passes import describe_pass, pass_for

PICTURES = (File.Kind.PHOTO, File.Kind.VIDEO)


def add_file(
    *,
    run: Run,
    name: str,
    content: IO[bytes],
    tree: str = "",
    side: str = Side.BOTH,
    camera: str = "",
    time: datetime | None = None,
    modified_ms: int | None = None,
    sha256: str = "",
    **of_pass: Any,
) -> tuple[File, bool]:
    """The stored file, and whether it is new to the run. One that can't be read is kept too, with the reason."""
    file, stream = received(run, name, content, sha256)
    file.modified_ms = modified_ms
    if run.state != Run.State.OPEN:
        if twin := twin_of(file):
            return twin, False
        require_open(run, file)
    try:
        frame, starts_s = inspected(file, content)
        if file.is_cut_short and tree.strip():  # it would count only a part of its tree
            raise BadInput(_(DAMAGED))
    except BadInput as error:
        if run.state != Run.State.OPEN:
            raise Refused(str(error), "file") from error
        frame, starts_s, file.error = None, [], str(error)
    file.original = default_storage.save(f"{run.folder}/{file.sha256}", stream)

    with transaction.atomic():
        run.state, analysis = locked_state(run.id)  # so that it can't finish meanwhile
        if twin := twin_of(file):
            return twin, False
        require_open(run, file)
        file.save()
        labelled = tree_or_new(block=run.block, label=tree) if tree.strip() and file.kind in PICTURES else None
        if frame:
            frame.file, frame.of_pass = file, pass_for(file, labelled, side, camera)
            frame.taken_at = time or frame.taken_at
            frame.save()
            describe_pass(of_pass=frame.of_pass, **of_pass)
            Job.objects.bulk_create(
                Job(farm_id=run.farm_id, analysis_id=analysis, file=file, start_s=s) for s in starts_s
            )
        elif run.state != Run.State.OPEN:
            apply_notes(run)
            place_again(run)
            mark_changed(run)
        transaction.on_commit(wake_workers)
    return file, True


def received(run: Run, name: str, content: IO[bytes], sha256: str) -> tuple[File, "Stream[bytes]"]:
    """Not yet stored."""
    if is_litter(PurePosixPath(PurePosixPath(name).name)):
        raise Refused(_("%(name)s is a system file, not a photo.") % {"name": name}, "file")
    stream = Stream(content)
    stream.size = content.seek(0, io.SEEK_END)
    content.seek(0)
    found = hashlib.file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]
    if sha256 and sha256.lower() != found:
        raise Refused(_("%(name)s changed on its way: its SHA-256 is not the one given.") % {"name": name}, "sha256")
    return File(run=run, name=name, sha256=found, size_bytes=stream.size, kind=kind_of(name, stream)), stream


def twin_of(file: File) -> File | None:
    """All empty files have one hash, so they are told apart by name."""
    twins = File.objects.filter(run=file.run_id, sha256=file.sha256)
    found = [id for id, name in twins.values_list("id", "name") if file.size_bytes or name == file.name]
    return twins.get(id=found[0]) if found else None


def require_open(run: Run, file: File) -> None:
    """A track or frames.csv may come later, since it only places fruit that is already found."""
    if run.state != Run.State.OPEN and file.kind in PICTURES:
        raise Conflict(_("This run is finished and takes no more photos or videos. Start a new run."))


def kind_of(name: str, stream: "Stream[bytes]") -> str:
    start = next(stream.chunks(100_000), b"")
    if is_video(start):
        return File.Kind.VIDEO
    if frames_table.is_frames_table(name):
        return File.Kind.TABLE
    # Some cameras keep NMEA sentences inside a photo's tags.
    return File.Kind.TRACK if tracks.is_track(start) and not photos.is_photo(start) else File.Kind.PHOTO


def inspected(file: File, content: IO[bytes]) -> tuple[Frame | None, list[float] | list[None]]:
    """Its first frame, if it has frames, and where each job of looking at them starts."""

    def in_zone(moment: datetime | None) -> datetime | None:
        return moment and moment.replace(tzinfo=moment.tzinfo or file.run.farm.zone)

    content.seek(0)
    if file.kind == File.Kind.VIDEO:
        video = Video(content, may_be_cut=True)
        file.is_cut_short = video.is_cut_short
        if not (first := next(video.frames(), None)):
            raise BadInput(_(DAMAGED))
        return Frame(width=first.width, height=first.height, taken_at=in_zone(video.taken_at)), part_starts(video)
    if file.kind == File.Kind.PHOTO:
        photos.check_size(file.size_bytes)
        photo = photos.Photo(content.read())
        lat, lon = photo.position or (None, None)
        where = {"lat": lat, "lon": lon, "look_deg": photo.look_deg}
        return Frame(width=photo.width, height=photo.height, taken_at=in_zone(photo.taken_at), **where), [None]
    reading.check_size(file.name, file.size_bytes)
    if file.kind == File.Kind.TRACK:
        tracks.fixes_in(file.name, content.read())
        return None, []
    notes = frames_table.read_notes(file.name, content.read(), file.run.farm.zone)
    if not file.run.block and any(note.tree for note in notes.values()):
        raise BadInput(_("%(name)s labels trees, which needs a run that names its block.") % {"name": file.name})
    return None, []
