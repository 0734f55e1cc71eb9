"""Sending a folder once, or following it while cameras write to it."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

from detection.errors import BadInput
from tallyrow.agent.clock import ClockWatch
from tallyrow.agent.folder import Folder, folders_in, is_bag, is_picture, shape_of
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


def turns() -> Iterator[None]:
    """Once a second, or less often if a large folder would keep a small computer busy."""
    while True:
        started = time.thread_time()
        yield
        time.sleep(max(LOOK_EVERY_S, 5 * (time.thread_time() - started)))


def follow(sync: Sync, idle_s: float) -> None:
    ClockWatch(lambda: [sync.folder.path]).start()
    for _ in turns():
        if step(sync, idle_s):
            return


def follow_each(root: Path, idle_s: float, sync_of: Callable[[Folder], Sync]) -> Iterator[Sync]:
    """Each folder in `root` as a run, for ever. Gives each when it is finished."""
    ClockWatch(partial(folders_in, root)).start()
    following: dict[Path, Sync] = {}
    for _ in turns():
        for path in folders_in(root):
            with suppress(FileNotFoundError):  # someone is clearing the disk
                if path not in following and (folder := Folder(path)).note.get("sent") != shape_of(path):
                    following[path] = sync_of(folder)
                if path in following and step(following[path], idle_s):
                    following[path].folder.remember(sent=shape_of(path))
                    yield following.pop(path)
