"""Simulated drives, filmed once and kept, with the truth of every frame."""

import pickle
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

import numpy as np

from detection import boxes
from detection.arrays import Array
from detection.detectors import choose_model, load_detector
from detection.linking.judging import COUNTED
from detection.linking.passes import CountedPass, count_pass, sources
from orchards.simulation.camera import Lens, Shot
from orchards.simulation.drive import Drive, alleys, drive
from orchards.simulation.filming import record
from orchards.simulation.grove import HANGING, plant

START = datetime(2026, 6, 1, 1, tzinfo=UTC)
SHOWN_SHARE, SHOWN_OVER_M = 0.5, 0.15  # a fruit is visible if that much of it shows over that much travel
KINDS = {  # rows, trees a row, scatter in metres, alleys in metres north, lens, frames a second
    "row": (2, 6, 0, [-1.8], Lens(1280, 960), 30),
    "full-hd": (2, 14, 0, [-1.8], Lens(1920, 1080), 30),
    "block": (3, 7, 0, [-1.8, 1.8, 5.4, 9], Lens(1024, 768), 15),
    "hillside": (3, 7, 0.45, [-2.1, 1.8, 5.4, 9.3], Lens(1024, 768), 15),
}


@dataclass(frozen=True)
class Film:
    path: Path
    drive: Drive
    per_second: int
    truth: list[Shot]

    @classmethod
    def of(cls, kind: str, seed: int, folder: Path, facing: str = "left") -> Self:
        path = folder / f"{kind}-{seed}-{facing}.mp4"
        rows, per_row, scatter_m, north_m, lens, per_second = KINDS[kind]
        grove = plant(rows, per_row, seed, scatter_m=scatter_m, ripeness=(0.85, 0.7, 0.55)[seed % 3])
        trip = drive(grove, alleys(grove, north_m), seed, backs_up=seed % 2 == 0)
        if not (kept := path.with_suffix(".truth")).exists():
            kept.write_bytes(pickle.dumps(record(path, trip.film(lens, per_second, facing), per_second, START)))
        return cls(path, trip, per_second, pickle.loads(kept.read_bytes()))

    def count(self) -> CountedPass:
        return count_pass(sources(self.path), load_detector(choose_model()), has_ground=True, in_order=True)

    def visible_in_row(self, row: int) -> int:
        grove, shown_at = self.drive.grove, dict[int, list[float]]()
        for number, shot in enumerate(self.truth):
            for fruit in shot.fruit[shot.visible >= SHOWN_SHARE].tolist():
                shown_at.setdefault(fruit, []).append(self.drive.pose(number / self.per_second).x)
        # Ground is counted in steps, so that a stop or a second look on the way back adds nothing.
        step_m = SHOWN_OVER_M / 3
        shown = [fruit for fruit, xs in shown_at.items() if len(np.unique(np.floor_divide(xs, step_m))) > 3]
        things = grove.things[shown]
        return int(((things["kind"] == HANGING) & (grove.rows[things["tree"]] == row)).sum())

    def true_trees(self, counted: CountedPass) -> Array:
        """The tree of each counted fruit, by the true fruit that its boxes overlap most; -1 if they overlap none."""
        votes = np.zeros((len(counted.linked.fruit), len(self.drive.grove.labels)))
        for index in np.flatnonzero(counted.linked.frames["is_kept"]).tolist():
            found, shot = (
                counted.frames[index].fruit,
                self.truth[round(counted.frames[index].offset_s * self.per_second)],
            )
            if len(shot.fruit) and len(found):
                overlaps = boxes.overlaps(found.boxes, shot.boxes) * (shot.visible > 0.1)
                trees = self.drive.grove.things["tree"][shot.fruit[overlaps.argmax(1)]]
                np.add.at(votes, (counted.linked.fruit_of(index), trees), overlaps.max(1) > 0.3)
        return np.where(votes.any(1), votes.argmax(1), -1)[counted.linked.fruit["verdict"] == COUNTED]
