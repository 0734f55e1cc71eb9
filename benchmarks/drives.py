"""Counting once and placing, from simulated pixels through the shipped detector.

    python -m benchmarks.drives FOLDER

Videos are filmed into FOLDER the first time, which takes some minutes. The method was tuned on other seeds.
It needs `pip install trackers` for ByteTrack, which runs with its defaults.
"""

import subprocess
import time
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import psutil
import supervision
from trackers import ByteTrackTracker

from benchmarks.films import Film
from benchmarks.placing import filmed, placed, score, track_of
from benchmarks.tables import table
from detection.batch import on_all_cores
from detection.detections import Detections
from detection.detectors import choose_model, load_detector
from detection.videos import Video
from orchards.simulation.drive import PHONE, RTK
from tallyrow.cli.up import OURSELVES

ROW_SEEDS = (201, 202, 203, 204, 205, 206)
BLOCKS = [("block", 201, "left"), ("block", 202, "left"), ("block", 203, "left"), ("block", 201, "right")]
BLOCKS += [("hillside", 204, "left")]
TRACKS = 20  # draws of a phone's error for each drive


def byte_track(frames: list[Detections], per_second: float) -> int:
    """How many tracks it confirms."""
    tracker, tracks = ByteTrackTracker(frame_rate=per_second), set[int]()
    for fruit in frames:
        corners = np.hstack([fruit.boxes[:, :2], fruit.boxes[:, :2] + fruit.boxes[:, 2:]])
        found = supervision.Detections(corners, confidence=fruit.scores, class_id=np.zeros(len(fruit), int))
        tracks.update(track for track in tracker.update(found).tracker_id.tolist() if track >= 0)
    return len(tracks)


def counting(folder: Path) -> None:
    detector, rows = load_detector(choose_model()), []
    for seed in ROW_SEEDS:
        film = Film.of("row", seed, folder)
        counted, visible = film.count(), film.visible_in_row(1)
        same = [frame.fruit for frame in counted.frames]
        every = list(on_all_cores(detector.detect, Video(film.path).frames()))
        tracks = byte_track(same, len(same) / film.drive.duration_s), byte_track(every, film.per_second)
        counts = [len(counted.linked.counted), *tracks]
        rows.append([seed, visible, *(100 * (count / visible - 1) for count in counts)])
    rows.append(["mean size", None, *np.abs(np.array(rows)[:, 2:]).mean(0).tolist()])  # type: ignore[list-item]
    headings = ["Seed", "Visible fruit", "Tallyrow", "ByteTrack, same frames", "ByteTrack, every frame"]
    table("Error of a row's count, %", headings, rows)


def placing(folder: Path) -> None:
    rows = []
    for kind, seed, facing in BLOCKS:
        film = Film.of(kind, seed, folder, facing)
        counted, shares = film.count(), []
        for receiver, draws in ((RTK, 1), (PHONE, TRACKS)):
            tracks = (track_of(replace(film.drive, seed=1000 * seed + draw), receiver) for draw in range(draws))
            truth = film.true_trees(counted)
            scores = np.sum([score(placed(film, filmed(counted), track).trees, truth) for track in tracks], 0)
            shares += (100 * scores[[0, 1]] / scores.sum()).tolist()
        rows.append([f"{kind} {seed}, facing {facing}", *shares])
    rows.append(["mean", *np.array([row[1:] for row in rows]).mean(0).tolist()])
    table("Fruit by its tree, %; the rest is unplaced", ["Drive", "RTK right", "wrong", "Phone right", "wrong"], rows)


def speed(folder: Path) -> None:
    film, peak = Film.of("full-hd", 205, folder), 0
    started = time.perf_counter()
    with subprocess.Popen([*OURSELVES, "count", film.path], stdout=subprocess.DEVNULL) as command:
        while command.poll() is None:
            peak = max(peak, psutil.Process(command.pid).memory_info().rss)
            time.sleep(0.05)
    lasts_s, took_s = Video(film.path).duration_s, time.perf_counter() - started
    headings = ["Video, s", "Counted in, s", "Times real time", "Memory, MB"]
    table("`tallyrow count`, 1080p at 30 frames a second", headings, [[lasts_s, took_s, lasts_s / took_s, peak >> 20]])


@click.command()
@click.argument("folder", type=Path)
@click.option("--only", type=click.Choice(["counting", "placing", "speed"]))
def main(folder: Path, only: str | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for part in (counting, placing, speed):
        if only in (None, part.__name__):
            part(folder)


if __name__ == "__main__":
    main()
