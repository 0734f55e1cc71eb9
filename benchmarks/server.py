"""A throwaway installation to measure."""

import json
import os
import socket
import subprocess
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil

from tallyrow.api_client import Api
from tallyrow.cli.up import OURSELVES, is_healthy
from tallyrow.servers.parts import wait_for


def environment(home: Path) -> dict[str, str]:
    return os.environ | {"TALLYROW_HOME": str(home), "DATABASE_URL": "", "REDIS_URL": ""}


def new_farm(home: Path, name: str) -> dict[str, str]:
    """Its owner's token, user name and password."""
    command = [*OURSELVES, "farm", "create", name, "--owner", name, "--json"]
    return json.loads(subprocess.check_output(command, env=environment(home)))


@contextmanager
def installation(home: Path) -> Iterator[tuple[Api, psutil.Process]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen(
        [*OURSELVES, "up", "--port", str(port)], env=environment(home), stdout=subprocess.DEVNULL
    ) as up:
        try:
            wait_for("the server", lambda: is_healthy(f"http://127.0.0.1:{port}"))
            yield Api(f"http://127.0.0.1:{port}", new_farm(home, "timed")["token"]), psutil.Process(up.pid)
        finally:
            up.terminate()


@contextmanager
def workers_paused(up: psutil.Process) -> Iterator[None]:
    first = next(part for part in up.children() if "worker" in part.cmdline())
    for worker in (workers := [first, *first.children()]):
        worker.suspend()
    try:
        yield
    finally:
        for worker in workers:
            worker.resume()


def count_run(api: Api, photos: Iterable[Path]) -> None:
    """Upload a tree a photo, four at a time, and wait for the tree counts."""
    run = f"runs/{uuid.uuid4()}/"
    api.call("PUT", run, json={"block": api.call("POST", "blocks/", json={"name": "Timed"})["id"]})

    def send(photo: Path) -> None:
        api.call("POST", f"{run}files/", files={"file": (photo.name, photo.read_bytes())}, data={"tree": photo.stem})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(send, photos))
    api.call("POST", f"{run}finish/")
    wait_for("the run", lambda: api.call("GET", run)["state"] == "done", 600)
    api.call("GET", f"{run}tree-counts/")


def largest_worker_mb(up: psutil.Process) -> tuple[float, float]:
    """Resident memory now, and the most there has been (Linux only)."""
    workers = next(part for part in up.children() if part.cmdline()[-1] == "worker").children()
    statuses = [
        dict(line.split(":", 1) for line in Path(f"/proc/{w.pid}/status").read_text().splitlines()) for w in workers
    ]
    now, peak = (max(int(status[field].split()[0]) for status in statuses) / 1024 for field in ("VmRSS", "VmHWM"))
    return now, peak
