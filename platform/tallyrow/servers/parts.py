"""Child processes that end when we do."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

from detection.errors import BadInput
from tallyrow.home import Home

PR_SET_PDEATHSIG = 1
GRACE_S, LONGEST_PAUSE_S = 8, 10
log = logging.getLogger(__name__)


@dataclass
class Part:
    name: str
    launch: "Callable[[], subprocess.Popen[Any]]"
    stop_signal: int
    log: Path | None
    pause_s: float = 0  # before it is started again; it grows while the part keeps dying at once

    def __post_init__(self) -> None:
        self.process, self.started_at = self.launch(), time.monotonic()

    def stop(self) -> None:
        self.process.send_signal(self.stop_signal)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(GRACE_S)
        self.kill()

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def revive(self) -> None:
        if self.process.poll() is None or (age_s := time.monotonic() - self.started_at) < self.pause_s:
            return
        log.warning("The %s stopped with status %s, and is being started again.", self.name, self.process.returncode)
        self.kill()
        self.pause_s = min(2 * self.pause_s + 0.5, LONGEST_PAUSE_S) if age_s < self.pause_s + 1 else 0
        self.__post_init__()


@dataclass
class Parts:
    """What runs on one home. Every part inherits `lock`, so it is free only when the last of them has ended."""

    home: Home
    lock: IO[bytes]
    stopping: ExitStack
    running: list[Part] = field(default_factory=list)

    def start(
        self,
        name: str,
        command: Sequence[str | Path],
        *,
        stop_signal: int = signal.SIGTERM,
        orphan_signal: int | None = None,  # if we are killed; by default, `stop_signal`
        to_log: bool = False,
        keep_open: Sequence[int] = (),
        **options: Any,
    ) -> None:
        prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else lambda *_: None
        file = self.home.logs / f"{name}.log" if to_log else None
        output = self.stopping.enter_context(file.open("ab")) if file else None
        launch = partial(
            subprocess.Popen, command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True,
            pass_fds=[self.lock.fileno(), *keep_open],
            preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, orphan_signal or stop_signal), **options,
        )  # fmt: skip
        self.running.append(Part(name, launch, stop_signal, file))
        self.stopping.callback(self.running[-1].stop)

    def revive(self) -> None:
        for part in self.running:
            part.revive()

    def check(self) -> None:
        for part in self.running:
            if (status := part.process.poll()) is not None:
                raise BadInput(f"The {part.name} stopped with status {status}. See {part.log or 'the lines above'}.")

    def wait_for(self, what: str, ready: Callable[[], bool]) -> None:
        wait_for(what, lambda: self.check() or ready())  # type: ignore[func-returns-value]


def wait_for(what: str, ready: Callable[[], Any], seconds: float = 180) -> Any:
    deadline = time.monotonic() + seconds
    while not (result := ready()):
        if time.monotonic() > deadline:
            raise BadInput(f"Waited {seconds:.0f} s for {what}.")
        time.sleep(0.1)
    return result


@contextmanager
def parts_of(home: Home) -> Iterator[Parts | None]:
    """The right to run a home's servers, or None if another command has it. Parts stop in reverse order."""
    owner = home.lock("owner")
    if owner is None:
        yield None
        return
    with (
        owner,
        wait_for("the last start's servers to end", lambda: home.lock("parts"), 40) as lock,
        ExitStack() as stopping,
    ):
        yield Parts(home, lock, stopping)
