"""How fast the server takes files in, with its workers paused, and what the vehicle's agent needs.

python -m benchmarks.intake
"""

import hashlib
import os
import subprocess
import tempfile
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import av
import numpy as np
import psutil
from urllib3 import encode_multipart_formdata

from benchmarks.server import installation, workers_paused
from benchmarks.tables import table
from detection.pictures import as_jpeg
from tallyrow.api_client import Api
from tallyrow.cli.up import OURSELVES

PHOTOS, PHOTO_BYTES, VIDEO_BYTES = 1000, 3_000_000, 2_000_000_000


def write_photos(folder: Path) -> list[Path]:
    """Intake reads only a photo's header, so each is one small picture and noise."""
    folder.mkdir()
    jpeg = as_jpeg(np.zeros((480, 640, 3), np.uint8))
    noise = os.urandom(PHOTO_BYTES - len(jpeg))
    for number in range(PHOTOS):
        (folder / f"{number}.jpg").write_bytes(jpeg + number.to_bytes(4) + noise[4:])
    return list(folder.iterdir())


def write_video(folder: Path) -> None:
    folder.mkdir()
    with av.open(str(folder / "long.mp4"), "w") as container:
        stream = container.add_stream("libx264", 30, width=640, height=480)
        container.mux([*stream.encode(av.VideoFrame(640, 480)), *stream.encode()])
    with (folder / "long.mp4").open("ab") as file:
        file.write(VIDEO_BYTES.to_bytes(4) + b"free")
        file.truncate(file.tell() + VIDEO_BYTES - 8)


def merely_stored(photos: list[Path], folder: Path) -> float:
    """Photos a second that this machine can hash, write and sync."""

    def store(photo: Path) -> None:
        content = photo.read_bytes()
        with (folder / hashlib.sha256(content).hexdigest()).open("wb") as file:
            file.write(content)
            os.fsync(file.fileno())

    folder.mkdir()
    started = time.perf_counter()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(store, photos))
    return len(photos) / (time.perf_counter() - started)


def posted(api: Api, photos: list[Path]) -> float:
    """Photos a second, from a client that takes as little as it can of the cores that it shares with the server."""
    run, address, local = f"runs/{uuid.uuid4()}/", urlsplit(api.site), threading.local()
    api.call("PUT", run, json={})
    form, kind = encode_multipart_formdata({"file": ("photo.jpg", "CONTENT")})
    before, after = form.split(b"CONTENT")
    headers = {"Authorization": str(api.session.headers["Authorization"]), "Content-Type": kind}
    headers["Content-Length"] = str(len(before) + PHOTO_BYTES + len(after))

    def post(photo: Path) -> None:
        link = local.__dict__.setdefault("link", HTTPConnection(address.netloc))
        link.request("POST", f"/api/v1/{run}files/", before, headers)
        with photo.open("rb") as file:
            link.sock.sendfile(file)
        link.send(after)
        answer = link.getresponse()
        assert answer.read() and answer.status == 201

    started = time.perf_counter()
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(post, photos))
    return len(photos) / (time.perf_counter() - started)


def synced(api: Api, folder: Path, web: list[psutil.Process]) -> tuple[float, int, int]:
    """Seconds; the agent's most memory in MB; and the most that a web process grew."""
    command = [*OURSELVES, "sync", str(folder), "--server", api.site]
    before, agent_mb, grown_mb, started = [one.memory_info().rss for one in web], 0, 0, time.perf_counter()
    with psutil.Popen(command, env=os.environ | {"TALLYROW_TOKEN": api.token}, stdout=subprocess.DEVNULL) as agent:
        while agent.poll() is None:
            agent_mb = max(agent_mb, agent.memory_info().rss >> 20)
            grown_mb = max(grown_mb, *(one.memory_info().rss - rss >> 20 for one, rss in zip(web, before, strict=True)))
            time.sleep(0.05)
    if agent.returncode:
        raise SystemExit("The agent failed.")
    return time.perf_counter() - started, agent_mb, grown_mb


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (root := Path(scratch)).chmod(0o755)
        photos = write_photos(root / "photos")
        write_video(root / "video")
        os.sync()
        floor = merely_stored(photos, root / "copies")
        with installation(root / "home") as (api, up), workers_paused(up):
            web = next(part for part in up.children() if "web" in part.cmdline()).children()
            took_s, *memory = synced(api, root / "photos", web)
            rows: list[list[object]] = [
                ["Photos of 3 MB a second, by `tallyrow sync`", PHOTOS / took_s, *memory],
                ["Only hashed and synced", floor, None, None],
            ]
            rows.insert(0, ["Photos of 3 MB a second, posted", posted(api, photos), None, None])
            rows.append(["A 2 GB video, seconds", *synced(api, root / "video", web)])
    table("Intake", ["", "", "Agent, MB", "A web process grew, MB"], rows)


if __name__ == "__main__":
    main()
