"""A photo's bytes to upright pixels, and what its camera recorded."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np
import pi_heif
import simplejpeg
from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import GPS, IFD, Base

from detection.arrays import Rgb
from detection.errors import BadInput, NotAPhoto
from detection.pictures import Picture, resized
from detection.wording import _, gettext_noop

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # MAX_PIXELS is the limit, with a message of our own

MAX_PIXELS = 210_000_000  # the largest phone sensors have 200 megapixels
MAX_BYTES = 200_000_000
MIN_SIDE = 16
FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "TIFF", "BMP")  # an MPO opens as a JPEG
DAMAGED = gettext_noop("The photo is damaged or cut short. Copy it from the camera again.")
LOST_PIXELS = re.compile("premature end|bad huffman|instead of RST", re.IGNORECASE)  # libjpeg's words
TURNS = {  # EXIF orientation: whether to transpose, then which flip
    2: (False, 1), 3: (False, -1), 4: (False, 0), 5: (True, None), 6: (True, 1), 7: (True, -1), 8: (True, 0),
}  # fmt: skip


class Photo(Picture):
    """Opening reads only the header. Pixels are decoded on demand, no larger than they are needed."""

    def __init__(self, content: bytes) -> None:
        if not content:
            raise NotAPhoto(_("The file is empty."))
        check_size(len(content))
        self._content = content
        with self._opened() as image:
            self.format = image.format
            self._is_plain_jpeg = image.format in ("JPEG", "MPO") and image.mode != "CMYK"
            stored = image.size
            if image.width * image.height > MAX_PIXELS:
                raise BadInput(
                    _(
                        "The photo has {size:.0f} megapixels; the limit is {limit:.0f}.",
                        size=math.prod(stored) / 1000000.0,
                        limit=MAX_PIXELS / 1000000.0,
                    )
                )
            if min(stored) < MIN_SIDE:
                raise BadInput(
                    _(
                        "The photo is only {width} × {height} pixels; the least is {least} a side.",
                        width=stored[0],
                        height=stored[1],
                        least=MIN_SIDE,
                    )
                )
            self._exif = image.getexif()
            self._gps, self._details = self._exif.get_ifd(IFD.GPSInfo), self._exif.get_ifd(IFD.Exif)
        # Pillow turns a TIFF itself, and reports its upright size.
        orientation = 1 if self.format == "TIFF" else self._exif.get(Base.Orientation, 1)
        self._transpose, self._flip = TURNS.get(orientation, (False, None))
        self.width, self.height = stored[::-1] if self._transpose else stored

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            check_size(path.stat().st_size)
            return cls(path.read_bytes())
        except OSError as error:
            raise BadInput(_("The file can't be read: {strerror}.", strerror=error.strerror)) from error

    @property
    def position(self) -> tuple[float, float] | None:
        """Latitude and longitude in degrees. Receivers with no fix write 0, 0, which is no position."""
        try:
            lat = degrees(self._gps[GPS.GPSLatitude], self._gps[GPS.GPSLatitudeRef])
            lon = degrees(self._gps[GPS.GPSLongitude], self._gps[GPS.GPSLongitudeRef])
        except (KeyError, TypeError, ValueError, ZeroDivisionError):
            return None
        return (lat, lon) if abs(lat) <= 90 and abs(lon) <= 180 and (lat or lon) else None

    @property
    def look_deg(self) -> float | None:
        """Which way the camera pointed, clockwise from north."""
        with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
            return look if 0 <= (look := float(self._gps[GPS.GPSImgDirection])) <= 360 else None
        return None

    @property
    def taken_at(self) -> datetime | None:
        """The camera's clock, with a zone only if the camera recorded one."""
        time, zone = self._details.get(Base.DateTimeOriginal), self._details.get(Base.OffsetTimeOriginal)
        fraction = re.match(r"\d{0,6}", str(self._details.get(Base.SubsecTimeOriginal, "")))
        time = f"{time}.{(fraction and fraction[0]) or 0}"
        for text, layout in ((f"{time}{zone}", "%Y:%m:%d %H:%M:%S.%f%z"), (time, "%Y:%m:%d %H:%M:%S.%f")):
            with suppress(ValueError):
                return datetime.strptime(text, layout)
        return None

    def _at(self, size: tuple[int, int]) -> Rgb:
        stored_size = size[::-1] if self._transpose else size
        image = resized(self._decoded(stored_size), stored_size)
        if self._transpose:
            image = cv2.transpose(image)
        return image if self._flip is None else cv2.flip(image, self._flip)

    def _decoded(self, at_least: tuple[int, int]) -> Rgb:
        if self._is_plain_jpeg:
            try:
                return simplejpeg.decode_jpeg(self._content, min_width=at_least[0], min_height=at_least[1])
            except ValueError as oddity:  # most are a camera's harmless quirks, which Pillow reads past
                if LOST_PIXELS.search(str(oddity)):  # Pillow would paint these grey, and their fruit would be missed
                    raise BadInput(_(DAMAGED)) from oddity
        with self._opened() as image:
            image.draft("RGB", at_least)
            if image.mode.startswith("I;16"):  # Pillow would clip these to white
                return cv2.cvtColor((np.asarray(image) >> 8).astype(np.uint8), cv2.COLOR_GRAY2RGB)
            return np.asarray(image.convert("RGB"))

    @contextmanager
    def _opened(self) -> Iterator[Image.Image]:
        try:
            with Image.open(io.BytesIO(self._content), formats=FORMATS) as image:
                yield image
        except UnidentifiedImageError as error:
            raise NotAPhoto(_("This is not a JPEG, PNG, HEIC, WebP, TIFF or BMP photo.")) from error
        except BadInput:
            raise
        except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
            raise BadInput(_(DAMAGED)) from error


def is_photo(start: bytes) -> bool:
    """By its first bytes."""
    Image.init()
    return any((accepts := Image.OPEN[name][1]) and accepts(start[:16]) for name in FORMATS)


def check_size(size_bytes: int) -> None:
    if size_bytes > MAX_BYTES:
        raise NotAPhoto(
            _(
                "The file has {size:.0f} MB; the limit for a photo is {limit:.0f} MB.",
                size=size_bytes / 1000000.0,
                limit=MAX_BYTES / 1000000.0,
            )
        )


def degrees(parts: Any, hemisphere: str) -> float:
    whole, minutes, seconds = map(float, parts)
    return (whole + minutes / 60 + seconds / 3600) * (-1 if hemisphere[:1] in ("S", "W") else 1)
