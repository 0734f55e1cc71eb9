"""Frames as they come: from a camera, a stream, a video or a folder that is being filled."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Event

import av

from detection.batch import cores
from detection.errors import BadInput
from detection.folders import PHOTO_SUFFIXES
from detection.linking.choosing import moved_on
from detection.photos import Photo
from detection.pictures import Picture
from detection.videos import Video, VideoFrame
from tallyrow.agent.folder import Folder

STREAMS = ("rtsp://", "rtsps://", "udp://", "tcp://", "http://", "https://")
SILENT_FOR_S = 10
CAMERA = {"video_size": "1920x1080", "framerate": "30", "input_format": "mjpeg"}


def frames_from(source: str, stop: Event) -> Iterator[tuple[float, Picture]]:
    """Those worth looking at, each with its seconds from the first."""
    if Path(source).is_dir():
        yield from photos_in(Folder(Path(source)), stop)
        return
    if not is_live(source) and not Path(source).exists():
        raise BadInput(f"{source} doesn't exist.")
    frames = live(source) if is_live(source) else Video(Path(source), may_be_cut=True).frames(on_all_cores=True)
    for frame in moved_on(frames):
        if stop.is_set():
            return
        yield frame.offset_s, frame


def is_live(source: str) -> bool:
    return source.startswith((*STREAMS, "/dev/"))


def live(source: str) -> Iterator[VideoFrame]:
    kind, options = ("v4l2", CAMERA) if source.startswith("/dev/") else (None, {"rtsp_transport": "tcp"})
    try:
        with av.open(source, "r", kind, options, timeout=SILENT_FOR_S) as container:
            stream, first_s = container.streams.video[0], None
            stream.cctx.thread_count, stream.cctx.thread_type = cores(), "AUTO"
            for packet in container.demux(stream):
                with suppress(av.InvalidDataError):  # a stream may be joined mid-frame, or lose a packet
                    for frame in packet.decode():
                        first_s = frame.time if first_s is None else first_s
                        yield VideoFrame(frame, (frame.time or 0) - (first_s or 0))
    except (av.FFmpegError, IndexError) as error:
        raise BadInput(f"The camera gives no picture: {getattr(error, 'strerror', 'it has no video')}.") from error


def photos_in(folder: Folder, stop: Event) -> Iterator[tuple[float, Picture]]:
    started, taken = time.monotonic(), set()
    while not stop.is_set():
        for file in folder.look()[0]:
            if file.name not in taken and Path(file.name).suffix.lower() in PHOTO_SUFFIXES and not stop.is_set():
                taken.add(file.name)
                with suppress(BadInput):  # the server will list it
                    yield time.monotonic() - started, Photo.read(folder.path / file.name)
        stop.wait(0.5)
