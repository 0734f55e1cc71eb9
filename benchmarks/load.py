"""Many vehicles and people at once, and one very long run: python -m benchmarks.load"""

import itertools
import os
import tempfile
import time
import uuid
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import click
import numpy as np
import psutil
import requests

from benchmarks.server import environment, installation, new_farm, workers_paused
from benchmarks.tables import table
from detection.pictures import as_jpeg
from orchards.simulation.orchard import SimulatedTree
from orchards.simulation.photos import photograph
from tallyrow.api_client import Api
from tallyrow.django_setup import set_up
from tallyrow.servers.parts import wait_for

VEHICLES = PEOPLE = 20
FARMS, PHOTO_EVERY_S, PAGE_EVERY_S, MEASURED = 5, 1, 3, 1000
PAGES = "", "blocks/{block}/", "map/", "plan/", "runs/", "seasons/"


def distinct(jpeg: bytes, number: int) -> bytes:
    """Bytes after a JPEG's end make it another file."""
    return jpeg + str(number).encode()


def signed_in(site: str, account: dict[str, str]) -> requests.Session:
    (session := requests.Session()).trust_env = False
    session.get(f"{site}/sign-in/")
    session.post(
        f"{site}/sign-in/", account | {"csrfmiddlewaretoken": session.cookies["tallyrow_csrf"]}
    ).raise_for_status()
    return session


def crowd(site: str, home: Path, seconds: float, jpeg: bytes) -> None:
    """Each keeps its own pace, or goes as fast as it is answered."""
    accounts = [new_farm(home, f"farm{number}") for number in range(FARMS)]
    farms = [Api(site, account["token"]) for account in accounts]
    blocks = [farm.call("POST", "blocks/", json={"name": "Busy", "tree_count": 2000})["id"] for farm in farms]
    sessions = [signed_in(site, accounts[number % FARMS]) for number in range(PEOPLE)]
    times_s, failed, numbers, start = defaultdict(list), defaultdict[str, int](int), itertools.count(), time.monotonic()

    def keep_on(kind: str, every_s: float, action: Callable[[int], object]) -> None:
        while (began := time.monotonic()) < start + seconds:
            try:
                action(next(numbers))
            except requests.RequestException:
                failed[kind] += 1
            times_s[kind].append(time.monotonic() - began)
            time.sleep(max(every_s - times_s[kind][-1], 0))

    def drive(number: int) -> None:
        api, run = Api(site, farms[number % FARMS].token), f"runs/{uuid.uuid4()}/"
        api.call("PUT", run, json={"block": blocks[number % FARMS]})

        def send(n: int) -> None:
            api.call("POST", f"{run}files/", files={"file": ("a.jpg", distinct(jpeg, n))}, data={"tree": f"T{n}"})

        keep_on("Uploads", PHOTO_EVERY_S, send)
        api.call("POST", f"{run}finish/")
        wait_for("a run", lambda: time.sleep(1) or api.call("GET", run)["state"] == "done", 900)  # type: ignore[func-returns-value]

    def browse(number: int) -> None:
        farm = f"{site}/farms/{farms[number % FARMS].call('GET', 'farm/')['id']}/"
        pages = [farm + page.format(block=blocks[number % FARMS]) for page in PAGES]
        time.sleep(PAGE_EVERY_S * number / PEOPLE)
        keep_on(
            "Pages", PAGE_EVERY_S, lambda n: sessions[number].get(pages[n % len(pages)], timeout=60).raise_for_status()
        )

    with ThreadPoolExecutor(VEHICLES + PEOPLE) as pool:
        for work in [
            *(pool.submit(drive, n) for n in range(VEHICLES)),
            *(pool.submit(browse, n) for n in range(PEOPLE)),
        ]:
            work.result()
    rows = [
        (kind, len(some), failed[kind], *np.quantile(np.multiply(some, 1000), [0.5, 0.95]).round().astype(int))
        for kind, some in times_s.items()
    ]
    taken_s = time.monotonic() - start
    title = f"{VEHICLES} vehicles and {PEOPLE} people for {seconds:.0f} s; all counted after {taken_s:.0f} s"
    table(title, ["", "Requests", "Failed", "Median, ms", "95th percentile, ms"], rows)


def processor_s(up: psutil.Process) -> float:
    """Of every part, with the children that have ended."""
    return sum(sum(process.cpu_times()[:4]) for process in up.children(recursive=True))


def long_run(api: Api, up: psutil.Process, home: Path, sizes: tuple[int, ...], jpeg: bytes) -> None:
    """Only the last frames before each size are sent. The rest are copies, written straight to the database."""
    run, rows = uuid.uuid4(), []
    api.call("PUT", f"runs/{run}/", json={"block": api.call("POST", "blocks/", json={"name": "Long"})["id"]})

    def send(n: int) -> None:
        api.call("POST", f"runs/{run}/files/", files={"file": ("a.jpg", distinct(jpeg, n))}, data={"tree": f"T{n}"})

    def is_counted() -> bool:
        time.sleep(2)
        return (state := api.call("GET", f"runs/{run}/"))["counted"] == state["files"]

    send(0)
    wait_for("the first frame", is_counted)
    for size in sizes:
        copy_first_frame(run, size - MEASURED)
        before_s = processor_s(up)
        with workers_paused(up), ThreadPoolExecutor(4) as pool:  # as when a backlog has built up
            list(pool.map(send, range(size - MEASURED, size)))
        sent_s = processor_s(up)
        wait_for("the run", is_counted, 900)
        costs_ms = np.diff([before_s, sent_s, processor_s(up)]) * 1000 / MEASURED
        rows.append((f"{size:,}", *costs_ms, size_of(home / "database/17/base") / 1e6))
    table("One run of small photos", ["Frames", "Taking one in, ms", "Counting it, ms", "Database, MB"], rows)


def copy_first_frame(run: uuid.UUID, frames: int) -> None:
    """Until the run has that many, each with a tree of its own."""
    from orchards.models import File, Frame, FrameResult, Job, Pass, Tree, TreeCount

    numbers = range(File.objects.filter(run=run).count(), frames)

    def copies(first: Any, **columns: list[Any]) -> list[Any]:
        fields = {field.attname: getattr(first, field.attname) for field in first._meta.fields if not field.generated}
        rows = (dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True))
        made = type(first).objects.bulk_create((type(first)(**fields | row | {"id": None}) for row in rows), 2000)
        return [one.id for one in made]

    trees = copies(Tree.objects.filter(block__runs=run).earliest("id"), label=[f"T{n}" for n in numbers])
    files = copies(File.objects.filter(run=run).earliest("id"), sha256=[f"{n:064}" for n in numbers])
    passes = copies(Pass.objects.filter(run=run).earliest("id"), tree_id=trees)
    made = copies(Frame.objects.filter(file__run=run).earliest("id"), file_id=files, of_pass_id=passes)
    for kind, column, ids in ((Job, "file_id", files), (FrameResult, "frame_id", made), (TreeCount, "tree_id", trees)):
        copies(kind.objects.filter(analysis__run=run).earliest("id"), **{column: ids})


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*"))


@click.command()
@click.option("--seconds", default=60, help="Of the crowd.")
@click.option("--frames", default=[5000, 50_000], multiple=True, help="Sizes at which the long run is measured.")
def main(seconds: int, frames: tuple[int, ...]) -> None:
    pixels = photograph(SimulatedTree("T", 1200, 0.9, 0), "a").pixels
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        with installation(home := Path(scratch) / "home") as (api, up):
            os.environ |= environment(home)
            set_up()
            if seconds:
                crowd(api.site, home, seconds, as_jpeg(pixels))
            long_run(api, up, home, frames, as_jpeg(pixels[:96, :128]))


if __name__ == "__main__":
    main()
