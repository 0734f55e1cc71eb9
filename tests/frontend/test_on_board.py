"""The driver's page, on a stream that the test serves."""

import json
import socket
import subprocess
import threading

import av
import pytest
import requests
from playwright.sync_api import expect

from detection.linking import running
from detection.linking.choosing import chosen_frames
from detection.linking.looking import view_of
from detection.videos import Video
from tests.frontend import browsing  # noqa: F401  (its patience)
from tests.servers import COMMAND, eventually, free_port


def stream(listener, path, go_on):
    with (
        listener.accept()[0] as client,
        av.open(str(path)) as source,
        av.open(client.makefile("wb", 0), "w", "mpegts") as out,
    ):
        copy = out.add_stream_from_template(source.streams.video[0])
        for packet in source.demux(video=0):
            if packet.pts is not None:
                if packet.pts * packet.time_base > 12:
                    go_on()
                packet.stream = copy
                out.mux(packet)


def test_a_stream_is_counted_live_and_kept_for_the_server(browser, film, tmp_path):
    port, seen = free_port(), threading.Event()
    (tmp_path / "gps").touch()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=stream, args=(listener, film.path, lambda: seen.wait(0.1)), daemon=True).start()
        options = ["--out", tmp_path / "run", "--gps", tmp_path / "gps", "--port", str(port), "--json"]
        board = subprocess.Popen(
            [*COMMAND, "onboard", f"tcp://127.0.0.1:{listener.getsockname()[1]}", *options], stdout=subprocess.PIPE
        )
        eventually(lambda: requests.get(f"http://127.0.0.1:{port}/status", timeout=10).json()["fruit"])
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{port}/")
        expect(page.locator("#warnings")).to_contain_text("No GPS fix")
        expect(page.locator("#picture")).to_have_js_property("naturalWidth", 800)
        expect(page.locator("#fruit")).not_to_have_text("0")
        (tmp_path / "gps").write_text("$GNRMC,003956.00,A,4552.65403,S,17030.00668,E,0.025,,120419,,,A,V*07\r\n")
        expect(page.locator("#warnings")).to_have_text("")
        seen.set()
        counts = json.loads(board.communicate(timeout=120)[0])
        page.close()
    assert counts["fruit"] == pytest.approx(len(film.counted.linked.counted), rel=0.03)
    assert json.loads((tmp_path / "run/.tallyrow-counts").read_text()) == counts
    lines = (tmp_path / "run/frames.csv").read_text().splitlines()[1:]
    assert len(lines) == len(list((tmp_path / "run").glob("*.jpg"))) and all(",2019-04-12T" in line for line in lines)


def test_counting_in_windows_gives_nearly_the_count_of_the_whole(film, monkeypatch):
    monkeypatch.setattr(running, "WINDOW", 45)
    monkeypatch.setattr(running, "OVERLAP", 20)
    count = running.RunningCount(has_ground=True)
    for frame, used in zip(chosen_frames(Video(film.path)), film.counted.frames, strict=True):
        count.add(view_of(frame, used.fruit))
    assert len(count.so_far().ripeness) == pytest.approx(len(film.counted.linked.counted), rel=0.05)
