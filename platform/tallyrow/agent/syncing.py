"""Bringing the server's run level with a folder. What the server has is asked, never remembered."""

import threading
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import count
from typing import Any, NamedTuple

from tqdm import tqdm

from detection.errors import BadInput
from tallyrow.agent import bags
from tallyrow.agent.folder import CLOCK_JUMPS, ON_BOARD, Folder, is_bag, is_picture, read_note
from tallyrow.agent.link import Halted, Link, Rejected
from tallyrow.agent.sending import Outgoing, Sending

REPORT_EVERY = 50  # files


class Options(NamedTuple):
    block: str | None  # a name or an id
    crop: str | None
    at_once: int
    bag_rate: float


def block_meant(link: Link, given: str) -> int:
    """A number may be one block's id and another's name; `id=7` is never a name."""
    names = {block["id"]: block["name"] for block in link.call("GET", "blocks/", params={"limit": 10_000})["results"]}
    meant = [id for id, name in names.items() if given.strip().casefold() in (str(id), f"id={id}", name.casefold())]
    if len(meant) != 1:
        listed = ", ".join(f"id={id} for {names[id]}" for id in (meant or list(names))[:30]) or "there is none yet"
        raise Halted(f"The farm has {'several blocks' if meant else 'no block'} “{given}”. Give one of: {listed}.")
    return meant[0]


class Sync:
    """A folder is one run. Files that come after it is finished make a further run, since they may be another scan."""

    def __init__(self, folder: Folder, link: Link, options: Options) -> None:
        self.folder, self.link, self.options = folder, link, options
        self.runs: list[str] = []
        self.sent, self.problems = 0, dict[str, str]()
        self._is_open, self._lock = False, threading.Lock()
        self._keys: set[tuple[Any, ...]] = set()
        self._hashes: set[str] = set()
        self._told: dict[str, Any] = {}
        self._next_run = ""
        self._block: int | None = None

    def _connect(self, files: list[Outgoing]) -> None:
        farm = self.link.call("POST", "contact/")["farm"]
        self._block = block_meant(self.link, self.options.block) if self.options.block else None
        for number in count():
            self._next_run = str(uuid.uuid5(self.folder.identity(files), f"{farm} {number}"))
            try:
                run = self.link.call("GET", f"runs/{self._next_run}/")
            except Rejected:
                return
            if self._block and run["block"] != self._block:
                raise Halted(f"This folder was sent as a run of block {run['block']}, not {self._block}.")
            self.runs.append(run["id"])
            self._is_open = run["state"] == "open"
            for file in self._listed(run["id"]):
                self._keys.add((file["name"], file["size_bytes"], file["modified_ms"]))
                self._hashes.add(file["sha256"])

    def _listed(self, run: str) -> Iterator[dict[str, Any]]:
        for offset in count(0, 1000):
            page = self.link.call("GET", f"runs/{run}/files/", params={"limit": 1000, "offset": offset})
            yield from page["results"]
            if not page["next"]:
                return

    def _run_for(self, name: str) -> str:
        """A track or frames.csv may follow a finished run."""
        if not self._is_open and (is_picture(name) or not self.runs):
            details = {"block": self._block, "crop": self.options.crop, "name": self.folder.path.name[:200]}
            try:
                self.link.call(
                    "PUT", f"runs/{self._next_run}/", json={key: value for key, value in details.items() if value}
                )
            except Rejected as error:
                raise Halted(f"The run can't be opened: {error}{f' ({error.field})' * bool(error.field)}") from error
            self.runs.append(self._next_run)
            self._is_open = True
        self._tell_results()
        return self.runs[-1]

    def _tell_results(self) -> None:
        """The vehicle's own counts go ahead of its images."""
        known = {
            "on_board": read_note(self.folder.path / ON_BOARD),
            "clock_jumps": read_note(self.folder.path / CLOCK_JUMPS),
        }
        if (known := {name: value for name, value in known.items() if value}) != self._told and self._is_open:
            self.link.call("PUT", f"runs/{self.runs[-1]}/vehicle/", json=known)
            self._told = known

    def send(self, files: list[Outgoing]) -> None:
        if files and not self._next_run:
            self._connect(files)
        if not (waiting := [file for file in files if file.key not in self._keys]):
            return
        self._report(waiting)
        size = sum(file.size for file in waiting if not is_bag(file.name))
        with (
            tqdm(total=size, desc="Sending", unit="B", unit_scale=True, disable=None) as bar,
            ThreadPoolExecutor(self.options.at_once) as pool,
        ):
            started: set[Future[None]] = set()
            try:
                for number, file in enumerate(self._unpacked(waiting, bar), 1):
                    started.add(pool.submit(self._send_one, file, bar))
                    if len(started) >= 2 * self.options.at_once:
                        done, started = wait(started, return_when=FIRST_COMPLETED)
                        for one in done:
                            one.result()
                    if number % REPORT_EVERY == 0:
                        self._report(waiting)
                for one in started:
                    one.result()
            except BaseException:
                self.link.halt.set()
                raise
        self._keys |= {file.key for file in waiting}
        self._report(waiting)

    def _unpacked(self, files: Iterable[Outgoing], bar: "tqdm[Any]") -> Iterator[Outgoing]:
        for file in files:
            if not is_bag(file.name):
                yield file
                continue
            try:
                for held in bags.contents(self.folder.path / file.name, file.name, self.options.bag_rate):
                    if held.key not in self._keys:
                        bar.total = (bar.total or 0) + held.size
                        yield held
            except BadInput as error:
                self.problems[file.name] = str(error)

    def _send_one(self, file: Outgoing, bar: "tqdm[Any]") -> None:
        try:
            sha256 = file.sha256()
            with self._lock:
                is_new = sha256 not in self._hashes or not file.size
                self._hashes.add(sha256)
                run = self._run_for(file.name) if is_new else ""
            if is_new:
                Sending(self.link, run, file, sha256, bar.update).send()
            else:
                bar.update(file.size)
            with self._lock:
                self.sent += is_new
                self._keys.add(file.key)
                self.problems.pop(file.name, None)
        except (Rejected, OSError) as error:
            self.problems[file.name] = (isinstance(error, OSError) and error.strerror) or str(error)

    def _report(self, files: list[Outgoing]) -> None:
        left = [file.size for file in files if file.key not in self._keys]
        self.link.call("POST", "contact/", json={"files_waiting": len(left), "bytes_waiting": sum(left)})

    def finish(self) -> None:
        """Damaged files are named, and the rest is counted."""
        if self._is_open:
            self._tell_results()
            self.link.call("POST", f"runs/{self.runs[-1]}/finish/")
            self._is_open = False

    def unreadable(self) -> dict[str, str]:
        return {file["name"]: file["error"] for run in self.runs for file in self._listed(run) if file["error"]}
