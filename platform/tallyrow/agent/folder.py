"""A folder that cameras may still be writing to. Nothing in it is ever changed, but for hidden notes."""

import json
import os
import time
import uuid
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from detection.folders import PHOTO_SUFFIXES, VIDEO_SUFFIXES, files_in, is_litter, printable
from tallyrow.agent.sending import Outgoing

NOTE, ON_BOARD, CLOCK_JUMPS = ".tallyrow-run", ".tallyrow-counts", ".tallyrow-clock"
TRACK_SUFFIXES = {".gpx", ".nmea", ".nma", ".ubx"}
BAG_SUFFIXES = {".bag", ".mcap", ".db3"}
STILL_FOR_S = 2


def is_picture(name: str) -> bool:
    return Path(name).suffix.lower() in PHOTO_SUFFIXES | VIDEO_SUFFIXES


def is_bag(name: str) -> bool:
    return Path(name).suffix.lower() in BAG_SUFFIXES


def is_wanted(path: Path) -> bool:
    """By name or, where that doesn't tell, by its first bytes. A vehicle's other logs stay on the vehicle."""
    if is_picture(path.name) or is_bag(path.name) or path.suffix.lower() in TRACK_SUFFIXES:
        return True
    if path.stem.lower().startswith("frames") and path.suffix.lower() in (".csv", ".tsv", ".txt", ".xlsx"):
        return True
    if path.suffix.lower() in (".tmp", ".part", ".lrv", ".thm", ".dng"):  # unfinished, or a camera's copy of another
        return False
    with path.open("rb") as file:
        start = file.read(4000)
    return (
        start.startswith((b"\xff\xd8\xff", b"\x89PNG")) or start[4:8] == b"ftyp" or b"GGA," in start or b"RMC," in start
    )


def opened(path: Path) -> IO[bytes]:
    return path.open("rb")


def being_written() -> set[str]:
    """The files that any process we can see has open for writing, on Linux."""
    found = set()
    for link in Path("/proc").glob("[0-9]*/fd/*"):
        with suppress(OSError):
            if link.lstat().st_mode & 0o200:
                found.add(str(link.readlink()))
    return found


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._seen: dict[Path, tuple[Outgoing, float]] = {}
        self.changed_at = time.monotonic()
        self.note: dict[str, Any] = read_note(self.path / NOTE) or {}

    def look(self) -> tuple[list[Outgoing], int]:
        """The files that are finished, and how many are not yet."""
        now, busy, seen = time.monotonic(), being_written(), {}
        for path, name in files_in([self.path]).items():
            with suppress(FileNotFoundError):
                status = path.stat()
                file = Outgoing(printable(name), status.st_size, status.st_mtime_ns // 10**6, partial(opened, path))
                before, since = self._seen.get(path, (None, now))
                if before == file or is_wanted(path):
                    # One that is found already old is taken as it is. Otherwise it must be seen not to change.
                    is_old = not self._seen and time.time() - max(status.st_mtime, status.st_ctime) > STILL_FOR_S
                    seen[path] = (
                        file,
                        now if str(path) in busy else since if before == file else now - STILL_FOR_S * is_old,
                    )
        if {path: file for path, (file, _) in seen.items()} != {path: file for path, (file, _) in self._seen.items()}:
            self.changed_at = now
        self._seen = dict(seen)
        ready = [file for file, since in seen.values() if now - since >= STILL_FOR_S]
        return ready, len(seen) - len(ready)

    def identity(self, files: list[Outgoing]) -> uuid.UUID:
        """Kept in the note, so that it moves with the folder. If that can't be written, it comes out the same again."""
        if "id" not in self.note:
            first = min((file.modified_ms, file.name, file.size) for file in files)
            self.remember(id=str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self.path.name} {first}")))
        return uuid.UUID(self.note["id"])

    def remember(self, **facts: Any) -> None:
        self.note |= facts
        with suppress(OSError):
            write_whole(self.path / NOTE, json.dumps(self.note).encode())


def read_note(path: Path) -> Any:
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    return None


def shape_of(folder: Path) -> int:
    """The bytes in its files, which is enough to tell that it has been written to."""
    return sum(path.lstat().st_size for path in folder.rglob("[!.]*") if not path.is_dir())


def folders_in(root: Path) -> list[Path]:
    return sorted(path for path in root.iterdir() if path.is_dir() and not is_litter(Path(path.name)))


def write_whole(path: Path, content: bytes) -> None:
    """After a power cut, it is there in full or as it was."""
    with (draft := path.with_name(f".{path.name}.draft")).open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
