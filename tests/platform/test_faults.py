import errno
import json

import psutil
import pytest
import requests

from benchmarks.faults import PARTS, under_fire
from orchards.counting import looking, work
from orchards.models import File
from tests.grower import work as work_all
from tests.photos import photo_of
from tests.servers import Installation, eventually


def test_random_kills_lose_nothing_and_change_no_count_and_no_secret_is_logged():
    server = Installation(TALLYROW_LOG_LEVEL="info").start()
    try:
        server.wait_to_say("/join/")
        link = server.log.read_text().split("works once:")[1].split()[0]
        started, farm = server.log.read_text(), server.new_farm()
        requests.post(link, timeout=10)  # refused, and so logged, for want of its CSRF token
        outcome = under_fire(psutil.Process(server.process.pid), farm.url, farm.token, 8, mean_gap_s=1)
        assert outcome.kills.keys() == PARTS.keys() and outcome.runs > 1
        assert (outcome.lost, outcome.runs_that_differ) == (0, 0)
        eventually(lambda: requests.get(f"{server.url}/healthz", timeout=10).ok)
    finally:
        assert server.stop() == 0
    logged = server.log.read_text().removeprefix(started)
    lines = [json.loads(line) for line in logged.splitlines() if line.startswith("{")]
    assert any(line.get("route") == "api/v1/runs/<uuid:pk>/files/" and line["farm"] == 1 for line in lines)
    logged += "".join(file.read_text() for file in (server.home / "logs").iterdir())
    assert "/join/[hidden]" in logged
    assert [secret for secret in (farm.token, farm.password, link.split("/")[-2]) if secret in logged] == []


def test_a_full_disk_refuses_uploads_harms_nothing_and_recovers(grower, settings):
    grower.upload(run := grower.open_run(), photo_of(3), tree="A1")
    kept_free, settings.KEEP_FREE_BYTES = settings.KEEP_FREE_BYTES, 10**18
    for content in (photo_of(5, 1), photo_of(5, 1) + bytes(17_000_000)):
        answer = grower.upload(run, content, tree="A2")
        assert (answer.status_code, "disk is full" in answer.json()["error"]) == (507, True)
    work_all()
    assert grower.tree_counts(run) == {"A1": 3} and File.objects.count() == 1
    settings.KEEP_FREE_BYTES = kept_free
    grower.upload(run, photo_of(5, 1), tree="A2")
    grower.finish(run)
    assert grower.tree_counts(run) == {"A1": 3, "A2": 5}


def test_an_outage_however_long_is_not_blamed_on_a_file(grower, monkeypatch):
    def away(_content):
        raise OSError(errno.EIO, "The storage is away")

    grower.upload(run := grower.open_run(), photo_of(3), tree="A1")
    with monkeypatch.context() as outage:
        outage.setattr(looking, "Photo", away)
        for _ in range(2 * work.MOST_ATTEMPTS):
            with pytest.raises(OSError, match="away"):
                work.work_once()
    grower.finish(run)
    assert grower.tree_counts(run) == {"A1": 3}
