"""Every feature through each interface, on a usual input and on ten times that: python -m benchmarks.everything

Each is timed beside a floor. The inputs are simulated, from seeds that nothing was tuned on.
"""

import csv
import hashlib
import io
import json
import os
import shutil
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import av
import click
import cv2
import requests
from python_calamine import CalamineWorkbook

from benchmarks import inputs
from benchmarks.server import environment, installation
from benchmarks.tables import table
from tallyrow.api_client import Api
from tallyrow.cli.up import OURSELVES
from tallyrow.django_setup import set_up
from tallyrow.servers.parts import wait_for

PHOTOS, TREES, VIDEO_S, FIXES = 20, 5000, 3, 3600  # the usual sizes


class Case(NamedTuple):
    name: str
    action: Callable[[], object]
    floor_name: str
    floor: Callable[[], object]
    repeats: int = 1


def command(*arguments: object, **options: Any) -> Callable[[], object]:
    return partial(subprocess.run, [*OURSELVES, *map(str, arguments)], check=True, capture_output=True, **options)


def opened(folder: Path) -> None:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda path: cv2.imread(str(path)) is None, folder.glob("*.jpg")))


def parsed(content: bytes) -> object:
    return list(csv.reader(io.StringIO(content.decode())))


def hashed(folder: Path) -> None:
    for path in filter(Path.is_file, folder.rglob("*")):
        hashlib.sha256(path.read_bytes())


def commands(folder: Path, times: int) -> Iterator[Case]:
    photos, video = inputs.photos(folder / "photos", PHOTOS * times), inputs.video(folder / "row.mp4", VIDEO_S * times)
    (counts := folder / "counts.csv").write_bytes(inputs.counts(TREES * times))
    opening, reading = (
        ("OpenCV opening them", partial(opened, photos)),
        ("`csv` parsing it", lambda: parsed(counts.read_bytes())),
    )
    yield Case("`--help`", command("--help"), "Python starting", partial(subprocess.run, [OURSELVES[0], "-c", ""]), 5)
    yield Case(f"`detect`, {PHOTOS} photos", command("detect", photos, "--coco", folder / "found.json"), *opening)
    yield Case(f"`evaluate`, {PHOTOS} photos", command("evaluate", photos / "labels.json"), *opening)
    yield Case(
        f"`count`, {VIDEO_S} s of 1080p",
        command("count", video),
        "decoding it",
        lambda: sum(1 for _ in av.open(video).decode(video=0)),
    )
    yield Case(f"`sample`, {TREES:,} trees", command("sample", counts, "--trees", 12), *reading)
    yield Case(f"`estimate`, {TREES:,} trees", command("estimate", counts), *reading)


def sending(api: Api, folder: Path, times: int) -> Iterator[Case]:
    def imported(name: str, content: bytes) -> None:
        block = api.call("POST", "blocks/", json={"name": name})["id"]
        api.call("POST", f"blocks/{block}/register/", files={"file": (name, content)})

    def tracked(content: bytes) -> None:
        api.call("PUT", run := f"runs/{uuid.uuid4()}/", json={})
        assert not api.call("POST", f"{run}files/", files={"file": ("track.gpx", content)})["error"]

    def synced() -> None:
        sent: Any = command("sync", folder / "photos", "--server", api.site, "--block", block, "--json", env=token)()
        wait_for("the run", lambda: api.call("GET", f"runs/{json.loads(sent.stdout)['run']}/")["state"] == "done")

    block, token = (
        api.call("POST", "blocks/", json={"name": "Synced"})["id"],
        os.environ | {"TALLYROW_TOKEN": api.token},
    )
    yield Case(
        f"`sync` to tree counts, {PHOTOS} photos", synced, "OpenCV opening them", partial(opened, folder / "photos")
    )
    readers: dict[str, Callable[[bytes], object]] = {
        "csv": parsed,
        "xlsx": lambda content: (
            CalamineWorkbook.from_filelike(io.BytesIO(content))
            .get_sheet_by_index(0, load_merged_cells=False)
            .to_python()
        ),
        "geojson": json.loads,
        "kml": ElementTree.fromstring,
    }
    for form, read in readers.items():
        content = inputs.register(form, TREES * times)
        yield Case(
            f"`register/`, {TREES:,} trees as {form}",
            partial(imported, f"t.{form}", content),
            "parsing it",
            partial(read, content),
        )
    track = inputs.track(FIXES * times)
    yield Case(
        f"A track of {FIXES:,} fixes", partial(tracked, track), "parsing it", partial(ElementTree.fromstring, track)
    )


def reading(site: str, times: int) -> Iterator[Case]:
    """Of a farm with blocks of 1,000 trees, and one season."""
    from django.db import connection
    from django.test import Client

    from benchmarks.large_farm import large_farm
    from benchmarks.pages import PAGES, addresses_of

    farm, session, client = (
        large_farm(f"read-{times}", TREES * times // 1000, 1000, seasons=1, seed=900),
        requests.Session(),
        Client(),
    )
    client.force_login(farm.members.get().user)
    session.trust_env, session.headers["X-Farm"] = False, str(farm.id)
    session.cookies.update({name: cookie.value for name, cookie in client.cookies.items()})

    def fetch(address: str) -> bytes:
        (answer := session.get(site + address)).raise_for_status()
        return answer.content

    def trees_read() -> None:
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT t.* FROM orchards_tree t JOIN orchards_block b ON b.id = block_id WHERE farm_id = %s", [farm.id]
            )
            cursor.fetchall()

    addresses, empty = addresses_of(farm), ("the sign-in page", partial(fetch, "/sign-in/"))
    yield Case(
        f"All {len(PAGES)} main pages, {TREES:,} trees", lambda: [fetch(addresses[name]) for name in PAGES], *empty, 3
    )
    calls = {path: path for path in ("estimate/", "plan/", "todos/", "report.pdf")}
    for name, path in (calls | {"tree-counts/": f"runs/{farm.runs.latest('created_at').id}/tree-counts/"}).items():
        yield Case(f"`{name}`", partial(fetch, f"/api/v1/{path}"), *empty, 3)
    for path in ("map/", "trees.csv", "trees.geojson", "trees.kml", "shapefiles.zip", "report.xlsx"):
        yield Case(f"`{path}`", partial(fetch, f"/api/v1/{path}"), "fetching the trees' rows", trees_read, 2)


def keeping(home: Path, folder: Path) -> Iterator[Case]:
    """Of all that was stored above."""
    backup, env = folder / "all.backup", environment(home)
    copying = "copying the backup", partial(shutil.copyfile, backup, folder / "copy")
    yield Case("`backup` of all the above", command("backup", backup, env=env), *copying)
    command("migrate", env=environment(folder / "restored"))()
    yield Case("`restore`", command("restore", backup, env=environment(folder / "restored")), *copying)
    yield Case("`doctor`", command("doctor", env=env), "hashing the files", partial(hashed, home / "files"))


def seconds(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    measured: dict[tuple[str, str], list[float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        os.environ |= environment(home := Path(scratch) / "home")
        with installation(home) as (api, _up):
            set_up()
            for times in (1, 10):
                (folder := Path(scratch) / str(times)).mkdir()
                for cases in (
                    commands(folder, times),
                    sending(api, folder, times),
                    reading(api.site, times),
                    keeping(home, folder),
                ):
                    for case in cases:
                        found = measured.setdefault((case.name, case.floor_name), [])
                        found += [seconds(action, case.repeats) for action in (case.action, case.floor)]
                        click.echo(f"{case.name} × {times}: {found[-2]:.2f} s", err=True)
    rows = [
        (name, f"{usual:.2f}", f"{large:.2f}", large / usual, floor_name, f"{floor:.3f}")
        for (name, floor_name), (usual, _floor, large, floor) in measured.items()
    ]
    table("Seconds", ["Usual input", "Usual", "Ten times", "Growth", "Floor", "Its time at ten times"], rows)


if __name__ == "__main__":
    main()
