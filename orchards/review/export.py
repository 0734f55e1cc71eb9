"""Reviewed photos with their fruit, as `tallyrow train` takes them."""

import shutil
import tempfile
from pathlib import PurePosixPath
from typing import IO
from zipfile import ZipFile

from django.conf import settings
from django.http import FileResponse
from django.utils.translation import gettext as _

from detection import correcting
from detection.pictures import as_jpeg
from detection.results import Counted, write_coco
from orchards import rates
from orchards.errors import Refused
from orchards.models import Farm, Frame
from orchards.review.selectors import results_on
from orchards.runs.pictures import picture_of

SUFFIXES = {".jpg", ".jpeg", ".png", ".heic", ".webp", ".tif", ".tiff", ".bmp"}


def reviewed_zip(farm: Farm, crop: str) -> FileResponse:
    """`labels.json`, in COCO's form, beside `images/`."""
    rates.EXPORTS.take(farm.id)
    results = results_on(farm).filter(is_reviewed=True, unusable="", analysis__detector__crop=crop)
    if not (results := results.order_by("frame")).exists():
        raise Refused(_("No photo of this crop has been reviewed yet. Open a run, and choose Review."), "crop")
    out, photos = tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR), []  # noqa: SIM115  (the response closes it)
    with ZipFile(out, "w") as archive:
        for result in results.iterator():
            frame, fruit = result.frame, correcting.standing(result.marks)
            suffix = PurePosixPath(frame.file.name).suffix.lower()
            name = f"images/{frame.id}{suffix if suffix in SUFFIXES and not frame.of_pass.video_id else '.jpg'}"
            with archive.open(name, "w") as image:
                write_image(frame, image)
            fruit.scores[:] = 1
            photos.append(Counted(name, frame.width, frame.height, fruit.clipped(frame.width, frame.height)))
        with archive.open("labels.json", "w", force_zip64=True) as labels:
            write_coco(photos, crop, labels)
    out.seek(0)
    return FileResponse(out, as_attachment=True, filename=f"reviewed-{crop}.zip")


def write_image(frame: Frame, out: IO[bytes]) -> None:
    if frame.of_pass.video_id:
        out.write(as_jpeg(picture_of(frame).pixels(max(frame.width, frame.height))))
    else:
        with frame.file.original.open() as original:
            shutil.copyfileobj(original, out)
