import hashlib
import json
import os
import socket
import stat

import psutil
import requests

from benchmarks.server import workers_paused
from tests.photos import photo_of, saved, tree_photo
from tests.servers import Installation, eventually, free_port, is_one_line, new_home, run


def test_the_server_counts_what_detect_counts(installation, tmp_path):
    farm = installation.new_farm()
    sent = farm.open_run()
    for seed in range(5):
        (tmp_path / f"T{seed}.jpg").write_bytes(content := saved(tree_photo(seed, seed / 4).pixels))
        farm.upload(sent, f"T{seed}", content)
    detected = json.loads(run("detect", tmp_path, "--json").stdout)["photos"]
    assert farm.finish(sent) == {photo["name"][:2]: photo["fruit"] for photo in detected}


def test_by_default_only_the_web_server_listens_and_only_on_loopback(installation):
    listening = {
        c.laddr for process in installation.processes() for c in process.net_connections() if c.status == "LISTEN"
    }
    assert listening == {("127.0.0.1", installation.port)}
    assert (
        requests.get(f"{installation.url}/sign-in/", headers={"Host": "elsewhere.example"}, timeout=10).status_code
        == 400
    )
    assert "URLconf" not in requests.get(f"{installation.url}/nowhere", timeout=10).text
    for private in ("secret-key", "files", "database", "logs"):
        assert not (installation.home / private).stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def test_a_second_up_on_one_home_harms_nothing(installation):
    assert is_one_line(installation.run("up", "--port", free_port()), "already running")
    assert requests.get(f"{installation.url}/healthz", timeout=10).status_code == 200


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert is_one_line(run("up", "--port", port, TALLYROW_HOME=str(new_home())), f"Port {port} is in use")


def test_a_bad_farm_is_refused_whole(installation):
    assert is_one_line(
        installation.run("farm", "create", "X", "--owner", "ann", "--time-zone", "Mars"), "not a time zone"
    )
    assert json.loads(installation.run("farm", "create", "X", "--owner", "ann", "--json").stdout)["password"]


def have_ended(processes):
    return all(not process.is_running() or process.status() == psutil.STATUS_ZOMBIE for process in processes)


def kill_up_in_mid_job(server, farm, sent, tree, photo):
    """The stored photo becomes a pipe, which holds a worker in its job until `up` is gone."""
    with workers_paused(psutil.Process(server.process.pid)):
        farm.upload(sent, tree, photo)
        [stored] = (server.home / "files").rglob(hashlib.sha256(photo).hexdigest())
        stored.unlink()
        os.mkfifo(stored)
    with stored.open("wb"):
        processes = server.processes()
        server.process.kill()
        server.process.wait()
        eventually(lambda: have_ended(processes), 60)
    stored.unlink()
    stored.write_bytes(photo)


def test_nothing_acknowledged_is_lost_and_nothing_is_left_running_however_it_stops():
    server = Installation(is_new=True)
    farm = server.new_farm()  # with nothing running
    server.start()
    try:
        sent, expected = farm.open_run(), {f"T{fruit}": fruit for fruit in range(12)}
        for tree, fruit in expected.items():
            farm.upload(sent, tree, photo_of(fruit, fruit))
        server.cut_power()
        server.start()
        kill_up_in_mid_job(server, farm, sent, "Held", photo_of(15))
        server.start()
        assert farm.finish(sent) == expected | {"Held": 15}
        processes = server.processes()
    finally:
        status = server.stop()
    assert status == 0
    eventually(lambda: have_ended(processes), 20)


def test_behind_https_djangos_checks_are_clean_and_by_default_there_are_no_metrics(installation):
    checked = installation.run(
        "manage", "check", "--deploy", "--fail-level", "WARNING", TALLYROW_URL="https://a.example"
    )
    assert checked.returncode == 0, checked.stderr
    assert (
        requests.get(f"{installation.url}/metrics", headers={"Authorization": "Bearer None"}, timeout=10).status_code
        == 404
    )
    policy = requests.get(f"{installation.url}/sign-in/", timeout=10).headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'self';") and "unsafe" not in policy and "*" not in policy
