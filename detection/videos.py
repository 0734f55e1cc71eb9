"""A video's bytes to upright frames, as a stream."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import IO

import av
import cv2
import numpy as np

from detection.arrays import Array, Rgb
from detection.batch import cores
from detection.errors import BadInput
from detection.pictures import Picture, resized
from detection.wording import _, gettext_noop

MAX_BYTES = 32_000_000_000
MAX_HOURS = 4
MAX_PIXELS = 36_000_000  # 8K
FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free")
DAMAGED = gettext_noop(
    "The video is damaged or was cut short. Copy it from the camera again, or record fragmented MP4."
)


def is_video(start: bytes) -> bool:
    """By its first 12 bytes. A HEIC photo is in the same kind of box, under a brand of its own."""
    return start[4:8] in FIRST_BOXES and start[8:11] not in (b"hei", b"hev", b"mif", b"msf", b"avi")


def timecode(offset_s: float) -> str:
    return f"{offset_s // 60:.0f}:{offset_s % 60:05.2f}"


class VideoFrame(Picture):
    is_of_one_row = True

    def __init__(self, frame: av.VideoFrame, offset_s: float) -> None:
        self._frame, self.offset_s = frame, offset_s
        self._turns = round(frame.rotation / 90) % 4
        self.width, self.height = (frame.height, frame.width) if self._turns % 2 else (frame.width, frame.height)

    @cached_property
    def _whole(self) -> Rgb:
        return self._frame.to_ndarray(format="rgb24", threads=1)

    def _at(self, size: tuple[int, int]) -> Rgb:
        return np.ascontiguousarray(
            np.rot90(resized(self._whole, size[::-1] if self._turns % 2 else size), self._turns)
        )

    def glimpse(self, long_side: int) -> Array:
        """Small, grey and not turned upright, for a fraction of the cost."""
        scale = long_side / self.long_side
        size = max(1, round(self._frame.width * scale)), max(1, round(self._frame.height * scale))
        if self._frame.format.name not in ("yuv420p", "yuvj420p"):
            return self._frame.to_ndarray(width=size[0], height=size[1], format="gray", interpolation="AREA", threads=1)
        plane = self._frame.planes[0]
        luma = np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)[: plane.height, : plane.width]  # type: ignore[call-overload]
        return resized(cv2.resize(luma, (4 * size[0], 4 * size[1]), interpolation=cv2.INTER_NEAREST), size)


class Video:
    """An MP4 or MOV file. Times are seconds from its first frame, by each frame's own timestamp."""

    def __init__(self, source: Path | IO[bytes], *, may_be_cut: bool = False) -> None:
        """Of one that was cut short, if its index was written first or in fragments, the rest can be read."""
        self._source = source
        with self._opened() as (container, stream):
            if stream.cctx.width * stream.cctx.height > MAX_PIXELS:
                raise BadInput(
                    _(
                        "The video has {width} × {height} pixels; the limit is 8K.",
                        width=stream.cctx.width,
                        height=stream.cctx.height,
                    )
                )
            entries, size = stream.index_entries, container.size or 0
            written = bisect_right(
                range(len(entries)), size, key=lambda index: entries[index].pos + entries[index].size
            )
            self.is_cut_short, self._end_s = written < len(entries), np.inf
            if not written or (self.is_cut_short and not may_be_cut):
                raise BadInput(_(DAMAGED))
            self.duration_s = float((stream.duration or 0) * stream.time_base) or (container.duration or 0) / 1e6
            if self.is_cut_short:  # a decoder reads a few frames ahead
                lasts_s = float((entries[written - 1].timestamp - entries[0].timestamp) * stream.time_base)
                self.duration_s = self._end_s = max(lasts_s - 0.5, 0)
            self._tags = container.metadata
        if self.duration_s > 3600 * MAX_HOURS:
            raise BadInput(
                _(
                    "The video lasts {hours:.1f} hours; the limit is {limit}.",
                    hours=self.duration_s / 3600,
                    limit=MAX_HOURS,
                )
            )

    @property
    def taken_at(self) -> datetime | None:
        """By the camera's clock. Some cameras note the start of a recording, and some its end."""
        with suppress(ValueError):
            return datetime.fromisoformat(
                self._tags.get("com.apple.quicktime.creationdate") or self._tags.get("creation_time", "")
            )
        return None

    def frames(self, start_s: float = 0, end_s: float = np.inf, *, on_all_cores: bool = False) -> Iterator[VideoFrame]:
        """Those from `start_s`, up to but not at `end_s`."""
        with self._opened() as (container, stream):
            stream.cctx.thread_count, stream.cctx.thread_type = cores() if on_all_cores else 1, "AUTO"
            first, tick = stream.start_time or 0, stream.time_base
            # A frame may be stored after one that is shown later, so the search starts a little early.
            container.seek(first + int(max(start_s - 0.5, 0) / tick), stream=stream)
            for frame in container.decode(stream):
                offset_s = round(float(((frame.pts or 0) - first) * tick), 6)
                if offset_s >= min(end_s, self._end_s):
                    return
                if offset_s >= start_s:
                    yield VideoFrame(frame, offset_s)

    @contextmanager
    def _opened(self) -> Iterator[tuple[av.container.InputContainer, av.VideoStream]]:
        if not isinstance(self._source, Path):
            self._source.seek(0)
        try:
            # The format is named, so that a playlist can't pose as a video and point at other files or hosts.
            source = str(self._source.absolute()) if isinstance(self._source, Path) else self._source
            with av.open(source, "r", "mp4") as container:
                if not container.streams.video or container.streams.video[0].cctx is None:
                    raise BadInput(_("The file holds no video that can be read. Record in H.264 or HEVC."))
                yield container, container.streams.video[0]
        except av.FFmpegError as error:
            raise BadInput(_(DAMAGED)) from error
