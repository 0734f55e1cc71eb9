import json
import socket
import stat

import psutil
import requests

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


def test_nothing_acknowledged_is_lost_however_it_stops():
    server = Installation(is_new=True)
    farm = server.new_farm()  # with nothing running
    server.start()
    try:
        sent, expected = farm.open_run(), {}
        for stop in (server.cut_power, lambda: server.process.kill()):
            for _ in range(12):
                tree = f"T{len(expected)}"
                expected[tree] = len(expected) % 20
                farm.upload(sent, tree, photo_of(expected[tree], len(expected)))
            stop()
            server.process.wait()
            server.start()
        assert farm.finish(sent) == expected
        processes = server.processes()
    finally:
        status = server.stop()
    assert status == 0
    eventually(lambda: all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in processes), 5)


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
