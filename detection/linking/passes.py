"""Counting one pass from its files, with no server."""

import io
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from detection.batch import on_all_cores
from detection.detections import Detections
from detection.detectors import Detector
from detection.errors import BadInput, NotAPhoto
from detection.folders import PHOTO_SUFFIXES, VIDEO_SUFFIXES, files_in, printable
from detection.linking.chain import Chain
from detection.linking.choosing import chosen_frames
from detection.linking.distinct import Linked, link, linked_by
from detection.linking.looking import Look, look_at
from detection.linking.views import View, ViewsOnDemand
from detection.photos import Photo
from detection.pictures import Picture
from detection.videos import Video, is_video, timecode


class Source(NamedTuple):
    """A frame that has yet to be looked at."""

    name: str
    offset_s: float
    content: Path | Picture

    def picture(self) -> Picture:
        return Photo.read(self.content) if isinstance(self.content, Path) else self.content


class Used(NamedTuple):
    name: str
    offset_s: float
    fruit: Detections


@dataclass(frozen=True)
class CountedPass:
    linked: Linked
    frames: list[Used]  # those that were linked, in its order
    left_out: dict[str, str]  # the others, and why


def sources(path: Path) -> Iterator[Source]:
    """A video's chosen frames, or a folder's photos."""
    files = files_in([path])
    if path.is_dir():
        if video := next((name for name in files.values() if name.suffix.lower() in VIDEO_SUFFIXES), None):
            raise BadInput(
                f"{path} holds the video {video}. A video is a pass of its own: give one file, or only photos."
            )
        for number, (file, name) in enumerate(files.items()):
            yield Source(printable(name), number / 2, file)
        return
    with path.open("rb") as opened:
        if not is_video(opened.read(12)):
            yield Source(printable(Path(path.name)), 0, path)
            return
    for frame in chosen_frames(Video(path)):
        yield Source(timecode(frame.offset_s), frame.offset_s, frame)


def count_pass(frames: Iterable[Source], detector: Detector, *, has_ground: bool, in_order: bool) -> CountedPass:
    def look(source: Source) -> tuple[str, float, Look | BadInput]:
        try:
            return source.name, source.offset_s, look_at(source.picture(), detector)
        except BadInput as error:
            return source.name, source.offset_s, error

    def load(start: int) -> View:
        spool.seek(start)
        return pickle.load(spool)

    used, left_out, starts = [], {}, list[int]()
    chain = Chain(ViewsOnDemand(starts, load), has_ground=has_ground)
    with tempfile.TemporaryFile() as spool:  # views are kept out of memory
        for name, offset_s, seen in on_all_cores(look, frames):
            if isinstance(seen, Look) and seen.view:
                used.append(Used(name, offset_s, seen.fruit))
                starts.append(spool.seek(0, io.SEEK_END))
                pickle.dump(seen.view, spool)
                if in_order:
                    chain.add(len(used) - 1)
            elif not isinstance(seen, NotAPhoto) or Path(name).suffix.lower() in PHOTO_SUFFIXES:
                left_out[name] = seen.fault if isinstance(seen, Look) else str(seen)
        linked = linked_by(chain) if in_order else link(chain.views, has_ground=has_ground, in_order=False)
    return CountedPass(linked, used, left_out)
