"""Listening to a GPS receiver's NMEA sentences."""

import threading
import time
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path

import pynmea2

from orchards.core.tracks import quality_of

FIX_LASTS_S = 3


class Receiver:
    """`source` is a serial device, a pipe, or a log that is growing. What it says is copied to `log`."""

    def __init__(self, source: Path, log: Path | None) -> None:
        self._fixed_at = -float("inf")
        self.clock_s: float | None = None  # GPS time, less the monotonic clock
        self._files = ExitStack()
        self._lines = self._files.enter_context(source.open("rb"))
        self._log = log and self._files.enter_context(log.open("ab", buffering=0))
        if source.is_file():
            self._lines.seek(0, 2)
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def has_fix(self) -> bool:
        return time.monotonic() - self._fixed_at < FIX_LASTS_S

    def _listen(self) -> None:
        while True:
            if not (line := self._lines.readline(1000)):
                time.sleep(0.05)
            elif self._log:
                self._log.write(line)
            with suppress(ValueError, TypeError, AttributeError):
                sentence = pynmea2.parse(line.decode().strip())
                if quality_of(sentence):
                    self._fixed_at = time.monotonic()
                    if self.clock_s is None:
                        self.clock_s = (
                            datetime.combine(sentence.datestamp, sentence.timestamp, UTC).timestamp() - self._fixed_at
                        )
