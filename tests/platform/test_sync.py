import json
import os
import socket
import socketserver
import subprocess
import sys
import threading
import time
from contextlib import suppress
from select import select

import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from tallyrow.agent.clock import ClockWatch
from tallyrow.agent.folder import CLOCK_JUMPS, folders_in, read_note
from tests.photos import photo_of, with_fruit
from tests.servers import Installation, eventually


@pytest.fixture
def farm(installation):
    return with_block(installation.new_farm())


def with_block(farm):
    farm.block = farm.call("POST", "blocks/", json={"name": "North"})["id"]
    return farm


def result_of(agent):
    out, errors = agent.communicate(timeout=120)
    assert agent.returncode == 0, errors
    return json.loads(out)


def write_run(folder, photos, padding=0):
    """Tree Tn has n fruit."""
    folder.mkdir(exist_ok=True)
    for number in range(photos):
        (folder / f"{number}.jpg").write_bytes(photo_of(number, number) + bytes(padding))
    (folder / "frames.csv").write_text("file,tree\n" + "".join(f"{n}.jpg,T{n}\n" for n in range(photos)))
    return {f"T{number}": number for number in range(photos)}


class Relay(socketserver.ThreadingTCPServer):
    """A link to the test's server that drops whichever connection carries each so-many-th byte."""

    daemon_threads, block_on_close = True, False

    def __init__(self, port, cut_every):
        self.port, self.cut_every, self.sent = port, cut_every, 0
        super().__init__(("127.0.0.1", 0), None)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, request, _):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as server:
            while chunk := (source := select([request, server], [], [])[0][0]).recv(65536):
                self.sent += len(chunk) * (source is request)
                if source is request and self.sent % self.cut_every < len(chunk):
                    return
                (server if source is request else request).sendall(chunk)


def test_a_folder_is_one_run_with_litter_skipped_twins_sent_once_and_damage_named(farm, tmp_path):
    expected = write_run(tmp_path, 3)
    others = {
        "card2/0.jpg": photo_of(7, 7),
        "copy.jpg": photo_of(2, 2),
        "empty.jpg": b"",
        "._1.jpg": b"x",
        "syslog": b"x",
    }
    (tmp_path / "card2").mkdir()
    for name, content in (others | {"half.jpg": photo_of(9)[:4000]}).items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "frames.csv").write_text((tmp_path / "frames.csv").read_text() + "card2/0.jpg,T7\ncopy.jpg,T2\n")
    first = result_of(farm.sync(tmp_path, "--block", farm.block))
    assert first["sent"] == 7 and farm.counts(f"runs/{first['run']}/") == expected | {"T7": 7}
    again = result_of(farm.sync(tmp_path))
    assert (again["run"], again["sent"], again["unreadable"].keys()) == (first["run"], 0, {"empty.jpg", "half.jpg"})
    (tmp_path / "later.jpg").write_bytes(photo_of(5, 5))
    assert len(result_of(farm.sync(tmp_path))["runs"]) == 2 and (tmp_path / "copy.jpg").exists()


def test_a_large_file_goes_on_from_where_the_link_dropped(farm, installation, tmp_path):
    expected = write_run(tmp_path, 2, padding=20_000_000)
    with Relay(installation.port, cut_every=7_000_000) as relay:
        run = result_of(farm.sync(tmp_path, "--block", farm.block, url=relay.url))["run"]
        relay.shutdown()
    assert farm.counts(f"runs/{run}/") == expected and relay.sent < 1.1 * 40_000_000
    assert not list((installation.home / "files/uploads").rglob("*-*"))


def test_killing_agent_and_server_in_mid_run_changes_no_count(tmp_path):
    server = Installation().start()
    try:
        farm, expected = with_block(server.new_farm()), write_run(tmp_path, 16, padding=300_000)
        (tmp_path / "3.jpg").write_bytes(photo_of(3, 3) + bytes(9_000_000))

        def arrived():
            return sum(farm.call("GET", f"runs/{run['id']}/")["files"] for run in farm.call("GET", "runs/")["results"])

        agent = farm.sync(tmp_path, "--block", farm.block, "--limit", 16)
        eventually(lambda: arrived() >= 4)
        agent.kill()
        agent = farm.sync(tmp_path, "--block", farm.block, "--limit", 16)
        eventually(lambda: arrived() >= 9)
        server.cut_power()
        assert agent.poll() is None
        server.start()
        assert farm.counts(f"runs/{result_of(agent)['run']}/") == expected and arrived() == 17
    finally:
        server.stop()


def test_a_revoked_token_or_an_absent_server_ends_with_its_cause(farm, tmp_path):
    write_run(tmp_path, 1)
    device = farm.call("POST", "devices/", json={"name": "Rover"})
    assert f"{farm.block} for North" in farm.sync(tmp_path, "--block", "South").communicate(timeout=60)[1]
    farm.call("POST", "blocks/", json={"name": str(farm.block)})
    assert "several blocks" in farm.sync(tmp_path, "--block", farm.block).communicate(timeout=60)[1]
    result_of(farm.sync(tmp_path, "--block", "north", token=device["token"]))
    assert farm.call("GET", "runs/")["results"][0]["block"] == farm.block
    [listed] = farm.call("GET", "devices/")["results"]
    assert listed["last_contact_at"] and (listed["files_waiting"], listed["token"]) == (0, None)
    farm.call("POST", f"devices/{device['id']}/token/")
    assert "revoked" in farm.sync(tmp_path, token=device["token"]).communicate(timeout=60)[1]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        agent = farm.sync(tmp_path, "--patience", 0.01, url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert "can't be reached" in agent.communicate(timeout=60)[1] and agent.returncode == 78


def test_a_watched_folder_waits_for_a_file_and_sends_the_vehicles_counts_first(farm, tmp_path):
    (tmp_path / ".tallyrow-counts").write_text('{"fruit": 12}')
    expected, content = write_run(tmp_path, 3), photo_of(2, 2)
    with (tmp_path / "2.jpg").open("wb", buffering=0) as slow:
        slow.write(content[:3000])
        agent = farm.sync(tmp_path, "--block", farm.block, "--watch", "--idle", 0.02)
        run = f"runs/{eventually(lambda: farm.call('GET', 'runs/')['results'])[0]['id']}/"
        eventually(lambda: farm.call("GET", run)["files"] == 2)
        assert farm.call("GET", run)["provisional"]["fruit"] == 12
        slow.write(content[3000:])
    assert result_of(agent)["unreadable"] == {} and farm.counts(run) == expected
    assert farm.call("GET", run)["provisional"] is None


def test_each_folder_is_a_run_and_one_that_was_sent_is_left_alone(farm, tmp_path):
    expected = write_run(tmp_path / "monday", 2)
    agent = farm.sync(tmp_path, "--block", farm.block, "--each", "--idle", 0)
    try:
        monday = json.loads(agent.stdout.readline())["run"]
        write_run(tmp_path / ".draft", 3), (tmp_path / ".draft").rename(tmp_path / "tuesday")
        tuesday = json.loads(agent.stdout.readline())["run"]
    finally:
        agent.kill()
    assert [farm.counts(f"runs/{run}/") for run in (monday, tuesday)] == [expected, expected | {"T2": 2}]


def test_a_jump_of_the_clock_is_noted_in_the_folder_that_is_being_written(tmp_path, monkeypatch):
    write_run(tmp_path / "yesterday", 1)
    watch, now = ClockWatch(lambda: folders_in(tmp_path)), time.time
    write_run(tmp_path / "today", 1)
    monkeypatch.setattr(time, "time", lambda: now() + 86_400)
    watch.look()
    [jump], earlier = (read_note(folder / CLOCK_JUMPS) for folder in folders_in(tmp_path))
    assert jump["from_s"] < jump["to_s"] == pytest.approx(now(), abs=5) and (round(jump["by_s"]), earlier) == (
        86_400,
        None,
    )


@pytest.mark.parametrize("kind", ["ros1", "sqlite", "mcap"])
def test_a_bags_images_and_fixes_are_sent(farm, tmp_path, kind):
    store = get_typestore(Stores.ROS1_NOETIC if kind == "ros1" else Stores.LATEST)
    types, plugin = store.types, rosbag2.StoragePlugin.MCAP if kind == "mcap" else rosbag2.StoragePlugin.SQLITE3
    writer = (
        rosbag1.Writer(tmp_path / "a.bag")
        if kind == "ros1"
        else rosbag2.Writer(tmp_path / "a", version=9, storage_plugin=plugin)
    )
    with writer:
        topics = {}
        for second in range(2):
            stamp = types["builtin_interfaces/msg/Time"](1_780_000_000 + second, 0)
            header = types["std_msgs/msg/Header"](*[0] * (kind == "ros1"), stamp, "")
            raw, jpeg = (
                with_fruit([(60, 60)], seed=second)[..., ::-1].ravel(),
                np.frombuffer(photo_of(2, 5 + second), "u1"),
            )
            status = types["sensor_msgs/msg/NavSatStatus"](0, 1)
            messages = {
                "/left/image": types["sensor_msgs/msg/Image"](header, 320, 480, "bgr8", 0, 1440, raw),
                "/right/compressed": types["sensor_msgs/msg/CompressedImage"](header, "jpeg", jpeg),
                "/fix": types["sensor_msgs/msg/NavSatFix"](
                    header, status, 23.55, 113.5 + second / 1e5, 0, np.zeros(9), 0
                ),
            }
            for topic, message in messages.items():
                topics[topic] = topics.get(topic) or writer.add_connection(topic, message.__msgtype__, typestore=store)
                serialize = store.serialize_ros1 if kind == "ros1" else store.serialize_cdr
                writer.write(topics[topic], stamp.sec * 10**9, serialize(message, message.__msgtype__))
    run = f"runs/{result_of(farm.sync(tmp_path))['run']}/"
    farm.counts(run)
    assert sorted(image["fruit"] for image in farm.call("GET", f"{run}images/")["results"]) == [1, 1, 2, 2]
    assert [
        (one["placing"]["clock_ahead_s"], one["placing"]["problem"])
        for one in farm.call("GET", f"{run}passes/")["results"]
    ] == [(0, "no trees")] * 2


def test_the_agent_loads_no_server_and_no_image_library():
    code = "import sys, tallyrow.cli.main, tallyrow.cli.sync; print({'django', 'numpy', 'cv2'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], env=os.environ, text=True) == "set()\n"
