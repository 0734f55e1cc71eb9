"""Placing a simulated drive's fruit, and scoring it against the truth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.films import START, Film
from detection.linking.passes import CountedPass
from orchards.core.earth import Plane
from orchards.core.placing.passes import SEEN_ELSEWHERE, Filmed, Placed
from orchards.core.placing.place import place
from orchards.core.placing.plan import Plan
from orchards.core.tracks import Track
from orchards.simulation.drive import ORIGIN_LAT, ORIGIN_LON, Drive, Receiver
from orchards.simulation.grove import Grove


class Score(NamedTuple):
    right: int
    wrong: int
    unplaced: int


def plan_of(grove: Grove) -> Plan:
    trees = len(grove.labels)
    sites, nowhere = grove.sites @ (1, 1j), np.full(trees, np.nan, complex)
    return Plan(sites, np.zeros(trees), grove.rows - 1, np.arange(trees, dtype=float), ~grove.is_missing, nowhere)


def filmed(counted: CountedPass, clock_ahead_s: float = 0, row: Sequence[int] = (), by_order: bool = False) -> Filmed:
    times_s = START.timestamp() + clock_ahead_s + np.array([frame.offset_s for frame in counted.frames])
    unknown = np.full(len(times_s), np.nan)
    coordinates = np.column_stack([unknown, unknown])
    return Filmed(counted.linked, times_s, coordinates, unknown, unknown, row=np.array(row, int), by_order=by_order)


def track_of(trip: Drive, receiver: Receiver) -> Track:
    """As from a GPX file, which doesn't say how good its receiver is."""
    return Track.of(
        (START.timestamp() + s, lat, lon, False) for s, (lat, lon) in zip(*trip.fixes(receiver), strict=True)
    )


def placed(film: Film, one_pass: Filmed, track: Track | None) -> Placed:
    return place([one_pass], track, plan_of(film.drive.grove), Plane(ORIGIN_LAT, ORIGIN_LON))[0][0]


def score(trees: np.ndarray, truth: np.ndarray) -> Score:
    """Of the counted fruit that is real, less any that a second visit to the same side saw again."""
    trees, truth = (values[(truth >= 0) & (trees != SEEN_ELSEWHERE)] for values in (trees, truth))
    return Score(int((trees == truth).sum()), int(((trees >= 0) & (trees != truth)).sum()), int((trees < 0).sum()))
