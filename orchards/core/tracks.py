"""Where a receiver was, from GPX files and NMEA logs."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Self

import gpxpy
import gpxpy.gpx
import numpy as np
import pynmea2
from scipy.ndimage import median_filter

from detection.arrays import Array
from detection.errors import BadInput
from detection.wording import _
from orchards.core.earth import distances_m
from orchards.core.tables.markup import check_markup
from orchards.core.tables.reading import check_size, text_of

SENTENCE = re.compile(rb"\$[A-Z]{2}(?:GGA|RMC|ZDA),[ -~]{10,120}?\*[0-9A-Fa-f]{2}")
RTK_FIXED = 4  # a GGA sentence's quality
FASTEST_M_S, LEAST_JUMP_M = 6, 4
Fix = tuple[float, float, float, bool]  # seconds since 1970, latitude, longitude, and whether it is RTK


@dataclass(frozen=True)
class Track:
    times_s: Array  # rising
    coordinates: Array
    is_rtk: Array

    @classmethod
    def of(cls, fixes: Iterable[Fix] | Array) -> Self:
        """Without the fixes that can't be right."""
        rows = np.array(list(fixes), float).reshape(-1, 4)
        rows = rows[(np.abs(rows[:, 1:3]) <= (90, 180)).all(1) & rows[:, 1:3].any(1)]
        rows = rows[np.unique(rows[:, 0], return_index=True)[1]]
        rows = rows[~is_jump(rows[:, 0], rows[:, 1:3])]
        return cls(rows[:, 0], rows[:, 1:3], rows[:, 3] > 0)


def is_jump(times_s: Array, coordinates: Array) -> Array:
    """Fixes too far from the middle of their neighbours to have been reached in the time between."""
    if len(times_s) < 5:
        return np.zeros(len(times_s), bool)
    usual = median_filter(coordinates, (5, 1), mode="mirror")
    gaps = np.pad(np.abs(np.diff(times_s)), 1, "edge")
    return distances_m(coordinates, usual) > LEAST_JUMP_M + FASTEST_M_S * np.maximum(gaps[1:], gaps[:-1])


def is_track(start: bytes) -> bool:
    return b"<gpx" in start[:4000].replace(b"\0", b"") or bool(SENTENCE.search(start))


def fixes_in(name: str, content: bytes) -> list[Fix]:
    check_size(name, len(content))
    fixes = list(from_nmea(name, content) if SENTENCE.search(content[:100_000]) else from_gpx(name, content))
    if len(Track.of(fixes).times_s) < 2:
        raise BadInput(
            _("{name} holds no track with both times and positions. Did the receiver have a fix?", name=name)
        )
    return fixes


def from_gpx(name: str, content: bytes) -> Iterator[Fix]:
    check_markup(name, text := text_of(name, content).strip())
    try:
        points = [point for point, *_ in gpxpy.parse(text).walk()]
    except (gpxpy.gpx.GPXException, ValueError) as error:
        raise BadInput(_("{name} is damaged or cut short, and can't be read as GPX.", name=name)) from error
    for point in points:
        if point.time and point.type_of_gpx_fix != "none":
            time = point.time if point.time.tzinfo else point.time.replace(tzinfo=UTC)
            yield time.timestamp(), point.latitude, point.longitude, False


def quality_of(sentence: Any) -> int:
    """0 unless it gives a measured position."""
    if sentence.sentence_type == "GGA":
        return sentence.gps_qual if 0 < sentence.gps_qual <= 5 else 0
    return int(sentence.sentence_type == "RMC" and sentence.status == "A")


def from_nmea(name: str, content: bytes) -> Iterator[Fix]:
    """Only RMC and ZDA sentences have a date; a GGA sentence takes the day that puts it nearest to the last."""
    sentences = []
    for found in SENTENCE.finditer(content):
        with suppress(ValueError, TypeError, AttributeError):  # a serial line garbles some
            sentence = pynmea2.parse(found[0].decode())
            time, kind = sentence.timestamp.replace(tzinfo=UTC), sentence.sentence_type
            day = sentence.datestamp if kind == "ZDA" or (kind == "RMC" and sentence.status == "A") else None
            quality = quality_of(sentence)
            fix = (sentence.latitude, sentence.longitude, quality == RTK_FIXED) if quality else None
            sentences.append((time, day and datetime.combine(day, time), kind, fix))
    latest = next((dated for _, dated, _, _ in sentences if dated), None)
    source = "GGA" if any(kind == "GGA" and fix for _, _, kind, fix in sentences) else "RMC"
    for time, dated, kind, fix in sentences:
        if latest:
            moment = datetime.combine(latest.date(), time)
            latest = dated or moment - timedelta(days=round((moment - latest) / timedelta(days=1)))
        if fix and kind == source:
            if not latest:
                raise BadInput(_("{name} has no dates. Set the receiver to log RMC sentences too.", name=name))
            yield latest.timestamp(), *fix
