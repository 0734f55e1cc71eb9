"""Sending a folder once, or following it while cameras write to it."""

import os
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from detection.errors import BadInput
from detection.folders import is_litter
from tallyrow.agent.folder import Folder, is_bag, is_picture
from tallyrow.agent.syncing import Sync

LOOK_EVERY_S = 1
LOG_WAITED_FOR_S = 10


def send_once(sync: Sync, tell: Callable[[str], None]) -> None:
    """It waits for a file that is still being written."""
    for turn in count():
        ready, unfinished = sync.folder.look()
        if not ready and not unfinished:
            raise BadInput(f"{sync.folder.path} holds no photo, video or bag.")
        sync.send(ready)
        if not unfinished:
            return sync.finish()
        if turn == LOG_WAITED_FOR_S:
            tell(f"Waiting for {unfinished} files that are still being written. Stop the recorder and the GPS logger.")
        time.sleep(LOOK_EVERY_S)
    return None


def step(sync: Sync, idle_s: float) -> bool:
    """Send what is ready. True once the folder has stood still for so long, and its run is finished.

    A track or frames.csv grows throughout, so it goes last.
    """
    ready, unfinished = sync.folder.look()
    is_over = bool(ready) and not unfinished and time.monotonic() - sync.folder.changed_at >= idle_s
    sync.send([file for file in ready if is_over or is_picture(file.name) or is_bag(file.name)])
    if is_over:
        sync.finish()
    return is_over


def follow(sync: Sync, idle_s: float) -> None:
    while not step(sync, idle_s):
        time.sleep(LOOK_EVERY_S)


def follow_each(root: Path, idle_s: float, sync_of: Callable[[Folder], Sync]) -> Iterator[Sync]:
    """Each folder in `root` as a run, for ever. Gives each when it is finished."""
    following: dict[Path, Sync] = {}
    while True:
        for path in sorted(path for path in root.iterdir() if path.is_dir() and not is_litter(Path(path.name))):
            if path not in following and (folder := Folder(path)).note.get("sent") != shape_of(path):
                following[path] = sync_of(folder)
            if path in following and step(following[path], idle_s):
                following[path].folder.remember(sent=shape_of(path))
                yield following.pop(path)
        time.sleep(LOOK_EVERY_S)


def shape_of(path: Path) -> int:
    """Enough to tell that a folder which was sent has had files added, without looking at each."""
    return sum(not name.startswith(".") for _, _, names in os.walk(path) for name in names)
