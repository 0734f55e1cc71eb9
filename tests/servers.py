"""The `tallyrow` command, and a whole installation started with it."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import requests
from django.conf import settings

from tallyrow.servers.programs import install
from tests.sharing import made_once

COMMAND = [str(Path(sys.executable).with_name("tallyrow"))]


def run(*arguments, **env):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], env=os.environ | env, capture_output=True, text=True, timeout=600
    )


def is_one_line(failed, words):
    lines = [line for line in failed.stderr.splitlines() if not line.startswith("Installing")]
    return failed.returncode == 1 and words in failed.stderr and len(lines) == 1


def eventually(ready, seconds=120):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            if result := ready():
                return result
        time.sleep(0.1)
    raise TimeoutError(f"not within {seconds} s")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def new_home():
    return Path(tempfile.mkdtemp(dir=settings.SCRATCH)).with_suffix(".home")


def program(package, command):
    """From conda-forge."""
    if not (folder := settings.SCRATCH / package).exists():
        ThreadPoolExecutor().submit(
            asyncio.run, install(folder, [package])
        ).result()  # Playwright has this thread's loop
    return folder / "bin" / command


def copy_prepared(home):
    """A home as its first start leaves it, since making each afresh would take most of the tests' time."""

    def prepare(first):
        assert run("migrate", TALLYROW_HOME=str(first)).returncode == 0
        return first

    first = made_once("prepared", prepare)
    home.mkdir(0o711, exist_ok=True)
    (home / "programs").symlink_to(first / "programs")
    subprocess.run(["cp", "-a", first / "database", home], check=True)


class Installation:
    def __init__(self, *, is_new=False, **env):
        self.home, self.port = new_home(), free_port()
        if not is_new:
            copy_prepared(self.home)
        self.env = {"TALLYROW_HOME": str(self.home)} | env
        self.url, self.log = f"http://127.0.0.1:{self.port}", self.home.with_suffix(".log")

    def start(self, *options):
        with self.log.open("w") as log:
            command = [*COMMAND, "up", "--port", str(self.port), *options]
            self.process = subprocess.Popen(command, env=os.environ | self.env, stdout=log, stderr=log)
        self.wait_to_say("is running at")
        return self

    def wait_to_say(self, words):
        eventually(lambda: words in self.log.read_text() or self.process.poll() is not None, 300)
        assert words in self.log.read_text(), self.log.read_text()

    def processes(self):
        return [psutil.Process(self.process.pid), *psutil.Process(self.process.pid).children(recursive=True)]

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def cut_power(self):
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def run(self, *arguments, **env):
        return run(*arguments, **self.env | env)

    def new_farm(self):
        made = self.run("farm", "create", "Hillside", "--owner", uuid.uuid4().hex[:8], "--json")
        return Remote(self.url, **json.loads(made.stdout))


class Remote:
    """A farm's API, over HTTP."""

    headers = {}

    def __init__(self, url, token, username, password):
        self.url, self.token, self.username, self.password = url, token, username, password

    def call(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"}
        headers |= self.headers
        response = requests.request(method, f"{self.url}/api/v1/{path}", headers=headers, timeout=60, **options)
        assert response.ok, response.text
        return response.json()

    def sync(self, folder, *options, url=None, token=None):
        """Starts the vehicle's agent."""
        command = [*COMMAND, "sync", folder, "--server", url or self.url, "--json", *map(str, options)]
        env = os.environ | {"TALLYROW_TOKEN": token or self.token, "no_proxy": "*"}
        return subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def counts(self, run):
        eventually(lambda: self.call("GET", run)["state"] == "done")
        return {row["tree"]: row["fruit"] for row in self.call("GET", f"{run}tree-counts/")["results"]}

    def open_run(self):
        run = f"runs/{uuid.uuid4()}/"
        self.call(
            "PUT", run, json={"block": self.call("POST", "blocks/", json={"name": "North", "crop": "lychee"})["id"]}
        )
        return run

    def upload(self, run, tree, content):
        self.call("POST", f"{run}files/", files={"file": (f"{tree}.jpg", content)}, data={"tree": tree})

    def finish(self, run):
        self.call("POST", f"{run}finish/")
        return self.counts(run)
