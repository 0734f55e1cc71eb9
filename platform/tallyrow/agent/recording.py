"""Keeping the frames that were counted on board, as a folder that `tallyrow sync` can send."""

import time
from datetime import UTC, datetime
from pathlib import Path

from detection.errors import BadInput
from tallyrow.agent.folder import write_whole

HEADER = "file,time\n"


class Recording:
    """Frames are timed by the monotonic clock, and dated by GPS once there is a fix, so a clock's jump does no harm."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        if (folder / "frames.csv").exists():
            raise BadInput(f"{folder} holds a run already. Give a new folder.")
        self.folder, self._moments, self._clock_s = folder, list[float](), time.time() - time.monotonic()
        write_whole(folder / "frames.csv", HEADER.encode())

    def add(self, jpeg: bytes, moment: float, gps_clock_s: float | None) -> None:
        if gps_clock_s is not None and gps_clock_s != self._clock_s:
            self._clock_s = gps_clock_s
            write_whole(
                self.folder / "frames.csv", "".join([HEADER, *map(self._line, range(len(self._moments)))]).encode()
            )
        self._moments.append(moment)
        with (self.folder / "frames.csv").open("a") as table:
            table.write(self._line(len(self._moments) - 1))
        (self.folder / f"{len(self._moments) - 1:07}.jpg").write_bytes(jpeg)

    def _line(self, number: int) -> str:
        return f"{number:07}.jpg,{datetime.fromtimestamp(self._clock_s + self._moments[number], UTC).isoformat()}\n"
