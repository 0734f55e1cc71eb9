"""Killing parts at random while photos go up and are counted: python -m benchmarks.faults [--kills 100]"""

import base64
import hashlib
import random
import tempfile
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click
import psutil

from benchmarks.server import installation
from benchmarks.tables import table
from detection.pictures import as_jpeg
from orchards.simulation.orchard import SimulatedTree
from orchards.simulation.photos import photograph
from tallyrow.agent.link import Link
from tallyrow.servers.parts import wait_for

PARTS = {"worker": "worker", "web server": "web", "broker": "valkey-server", "database": "postgres"}
TREES_A_RUN, SENDERS = 4, 2
Photos = list[tuple[str, bytes]]  # each with its tree, or with none


class Outcome(NamedTuple):
    kills: Counter[str]
    files: int
    lost: int
    runs: int
    runs_that_differ: int


def photos_of(seed: int) -> Photos:
    """Two that overlap for each tree, and one with no label, so that there is linking and placing to do too."""
    photos = []
    for number in range(TREES_A_RUN):
        pixels = photograph(SimulatedTree("T", 900, 0.9, TREES_A_RUN * seed + number), "a").pixels
        photos += [(f"T{number}", as_jpeg(pixels[:, left : left + 640])) for left in (0, 160)]
    return [*photos, ("", as_jpeg(pixels))]


def send_in_parts(link: Link, metadata: dict[str, str], content: bytes) -> None:
    pairs = ",".join(f"{key} {base64.b64encode(value.encode()).decode()}" for key, value in metadata.items())
    tus = {"Tus-Resumable": "1.0.0", "Content-Type": "application/offset+octet-stream"}
    made = link.once("POST", "uploads/", headers=tus | {"Upload-Length": str(len(content)), "Upload-Metadata": pairs})
    path, offset = made.headers["Location"].partition("/api/v1/")[2], int(made.headers["Upload-Offset"])
    for start in range(offset, len(content), 60_000):
        link.once("PATCH", path, data=content[start : start + 60_000], headers=tus | {"Upload-Offset": str(start)})


def send(link: Link, block: int, photos: Photos) -> str:
    """It returns once every file has been acknowledged."""
    link.call("PUT", f"runs/{(run := str(uuid.uuid4()))}/", json={"block": block})
    for number, (tree, content) in enumerate(photos):
        if number % 4:
            link.call("POST", f"runs/{run}/files/", files={"file": (f"{number}.jpg", content)}, data={"tree": tree})
        else:
            about = {
                "run": run,
                "filename": f"{number}.jpg",
                "tree": tree,
                "sha256": hashlib.sha256(content).hexdigest(),
            }
            link.insist(partial(send_in_parts, link, about, content))
    link.call("POST", f"runs/{run}/finish/")
    return f"runs/{run}/"


def counts_of(link: Link, run: str) -> list[Any]:
    wait_for("a run", lambda: link.call("GET", run)["state"] != "processing", 900)
    images = [(image["name"], image["fruit"], image["error"]) for image in link.call("GET", f"{run}images/")["results"]]
    state = link.call("GET", run)
    return [state["state"], state["unplaced"], images, link.call("GET", f"{run}tree-counts/")["results"]]


def lost_of(link: Link, run: str, photos: Photos) -> int:
    files = link.call("GET", f"{run}files/")["results"]
    stored = [link.insist(partial(link.once, "GET", file["url"].partition("/api/v1/")[2])).content for file in files]
    return sum(content not in stored for _, content in photos)


def kill(up: psutil.Process, name: str, chance: random.Random) -> str:
    """A part's first process, or one of its children. Empty if that part is down already."""
    with suppress(psutil.Error):
        for part in up.children():
            if PARTS[name] in (part.name(), *part.cmdline()):
                chance.choice([part, chance.choice(part.children() or [part])]).kill()
                return name
    return ""


def under_fire(up: psutil.Process, url: str, token: str, kills: int, *, mean_gap_s: float, seed: int = 0) -> Outcome:
    link, chance = Link(url, token, patience_s=180, bytes_a_second=None, tell=lambda _: None), random.Random(seed)
    block, made, enough = link.call("POST", "blocks/", json={"name": "Shaken"})["id"], Counter[str](), threading.Event()
    sets = [photos_of(number) for number in range(3)]
    clean = [counts_of(link, send(link, block, photos)) for photos in sets]

    def keep_sending(sender: int) -> list[tuple[str, int]]:
        runs: list[tuple[str, int]] = []
        while not enough.is_set():
            runs.append((send(link, block, sets[which := (sender + len(runs)) % len(sets)]), which))
            enough.wait(0.5)
        return runs

    with ThreadPoolExecutor(SENDERS) as pool:
        sending = [pool.submit(keep_sending, sender) for sender in range(SENDERS)]
        while made.total() < kills:
            time.sleep(chance.uniform(0, 2 * mean_gap_s))
            least_killed = [name for name in PARTS if made[name] == min(made[other] for other in PARTS)]
            made.update(filter(None, [kill(up, chance.choice(least_killed), chance)]))
        enough.set()
        runs = [run for sender in sending for run in sender.result()]
    differ = sum(counts_of(link, run) != clean[which] for run, which in runs)
    lost = sum(lost_of(link, run, sets[which]) for run, which in runs)
    return Outcome(made, sum(len(sets[which]) for _, which in runs), lost, len(runs), differ)


@click.command()
@click.option("--kills", default=100)
@click.option("--seed", default=0)
def main(kills: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        with installation(Path(scratch) / "home") as (api, up):
            found = under_fire(up, api.site, api.token, kills, mean_gap_s=2.5, seed=seed)
    rows = [(f"Kills of the {part}", count) for part, count in found.kills.items()]
    rows += [("Files acknowledged", found.files), ("Lost or changed", found.lost), ("Runs", found.runs)]
    table("Faults", ["", ""], [*rows, ("Runs that differ from a clean one", found.runs_that_differ)])


if __name__ == "__main__":
    main()
