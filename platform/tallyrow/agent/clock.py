"""Noting when the computer's clock jumps, as it does at the first GPS fix. It needs no link to the server."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tallyrow.agent.folder import CLOCK_JUMPS, read_note, shape_of, write_whole

JUMP_S, LOOK_EVERY_S, MOST_JUMPS = 2, 0.5, 100


class ClockWatch:
    """A jump is noted in each folder that has been written to since the watch began, and so since this start-up."""

    def __init__(self, folders: Callable[[], list[Path]]) -> None:
        self._folders, self._shapes = folders, {folder: shape_of(folder) for folder in folders()}
        self._booted_s = time.time() - time.monotonic()

    def start(self) -> None:
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while True:
            time.sleep(LOOK_EVERY_S)
            self.look()

    def look(self) -> None:
        before_s, self._booted_s = self._booted_s, time.time() - time.monotonic()
        if abs(by_s := self._booted_s - before_s) < JUMP_S:
            return
        jump = {"from_s": max(before_s, 0), "to_s": max(time.time() - by_s, 0), "by_s": by_s}
        for folder in self._folders():
            with suppress(OSError):
                if shape_of(folder) != self._shapes.get(folder):
                    jumps = [*(read_note(folder / CLOCK_JUMPS) or []), jump][-MOST_JUMPS:]
                    write_whole(folder / CLOCK_JUMPS, json.dumps(jumps).encode())
