"""A simulated vehicle in a grove: its route, its ride, and what its GPS makes of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import scipy
from pyproj import Geod
from scipy.ndimage import gaussian_filter1d

from detection.arrays import Array
from orchards.simulation.camera import Lens, Pose, Shot, shoot
from orchards.simulation.grove import Grove

ORIGIN_LAT, ORIGIN_LON = 23.55, 113.5875
CAMERA_HEIGHT_M = 0.85
HEADLAND_M = 3.5
TICK_S = 1 / 60


class Receiver(NamedTuple):
    """Its error is a slow wander, as from the satellites' geometry, and a jitter. Both are per axis."""

    wander_m: float
    wander_s: float
    jitter_m: float
    fixes_a_second: int


RTK, PHONE = Receiver(0.02, 60, 0.01, 5), Receiver(2.5, 120, 0.3, 1)


def alleys(grove: Grove, north_m: Sequence[float]) -> Array:
    """A route, (n, 2), east along the first of these lines, west along the next and so on, turning on headlands."""
    ends = grove.sites[:, 0].min() - HEADLAND_M, grove.sites[:, 0].max() + HEADLAND_M
    route = []
    for number, y in enumerate(north_m):
        start, end = ends[::-1] if number % 2 else ends
        route.append(np.linspace((start, y), (end, y), 100))
        for following in north_m[number + 1 : number + 2]:
            turn, radius = np.linspace(0, np.pi, 40)[1:-1], (following - y) / 2
            outwards = np.sign(end - start) * abs(radius) * np.sin(turn)
            route.append(np.column_stack([end + outwards, y + radius * (1 - np.cos(turn))]))
    return np.concatenate(route)


def circle(site: Array, radius_m: float, turns: float) -> Array:
    """Anticlockwise round a tree, so that it is on the left."""
    angles = np.linspace(0, 2 * np.pi * turns, 300)
    return site + radius_m * np.column_stack([np.cos(angles), np.sin(angles)])


@dataclass(frozen=True)
class Drive:
    grove: Grove
    places: Array  # (ticks, 2), of the antenna
    bearings: Array
    shake: Array  # (ticks, 4): height, yaw, pitch, roll
    seed: int

    @property
    def duration_s(self) -> float:
        return (len(self.places) - 1) * TICK_S

    def pose(self, time_s: float, facing: str = "left", ahead_m: float = 0) -> Pose:
        tick = round(time_s / TICK_S)
        bearing, (bounce, yaw, pitch, roll) = self.bearings[tick], self.shake[tick]
        x, y = self.places[tick] + ahead_m * np.array([np.cos(bearing), np.sin(bearing)])
        return Pose(
            x, y, CAMERA_HEIGHT_M + bounce, bearing + np.pi / 2 * (1 if facing == "left" else -1) + yaw, pitch, roll
        )

    def film(self, lens: Lens, per_second: float, facing: str = "left", ahead_m: float = 0) -> Iterator[Shot]:
        for time_s in np.arange(0, self.duration_s, 1 / per_second):
            yield shoot(self.grove, self.pose(time_s, facing, ahead_m), lens)

    def fixes(self, receiver: Receiver) -> tuple[Array, Array]:
        """Seconds from the start, and (n, 2) latitudes and longitudes."""
        random, every = np.random.default_rng([self.seed, 1]), round(1 / TICK_S / receiver.fixes_a_second)
        ticks = np.arange(0, len(self.places) + every, every)
        kept = np.exp(-every * TICK_S / receiver.wander_s)
        kicks = random.normal(0, receiver.wander_m, (len(ticks), 2))
        kicks[1:] *= np.sqrt(1 - kept**2)
        error = scipy.signal.lfilter([1], [1, -kept], kicks, axis=0) + random.normal(0, receiver.jitter_m, kicks.shape)
        return ticks * TICK_S, on_earth(self.places[np.minimum(ticks, len(self.places) - 1)] + error)

    def gpx(self, receiver: Receiver, start: datetime) -> bytes:
        points = "".join(
            f'<trkpt lat="{lat:.8f}" lon="{lon:.8f}"><time>{(start + timedelta(0, s)).isoformat()}</time></trkpt>\n'
            for s, (lat, lon) in zip(*self.fixes(receiver), strict=True)
        )
        return f'<gpx version="1.1" creator="Tallyrow simulation"><trk><trkseg>\n{points}</trkseg></trk></gpx>'.encode()


def drive(grove: Grove, route: Array, seed: int, *, speed_m_s: float = 1.2, backs_up: bool = False) -> Drive:
    """At an uneven speed, weaving and shaking. If it `backs_up`, it stops on the way and reverses two metres."""
    random = np.random.default_rng(seed)
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(route, axis=0), axis=1))])
    ticks = round((2 * along[-1] / speed_m_s + 10) / TICK_S)

    def wobble(spread: float, lasts_s: float) -> Array:
        smooth = gaussian_filter1d(random.normal(size=ticks), lasts_s / TICK_S, mode="wrap")
        return spread * smooth / smooth.std()

    speed = speed_m_s * np.exp(wobble(0.2, 1.5))
    if backs_up:
        since_s = np.arange(ticks) * TICK_S - random.uniform(5, 8) / speed_m_s
        speed *= np.interp(since_s, [0, 0.5, 2, 2.5, 4, 5], [1, 0, 0, -1, -1, 1])
    travelled = np.cumsum(speed) * TICK_S
    travelled = travelled[: np.argmax(travelled > along[-1])]
    bearings = np.interp(travelled, along, np.unwrap(np.arctan2(*np.gradient(route, along, axis=0).T[::-1])))
    places = np.column_stack([np.interp(travelled, along, axis) for axis in route.T])
    places += wobble(0.06, 2)[: len(places), None] * np.column_stack([-np.sin(bearings), np.cos(bearings)])
    shake = np.column_stack([wobble(0.01, 0.1), *(wobble(np.radians(0.5), 0.12) for _ in range(3))])
    return Drive(grove, places, bearings, shake, seed)


def on_earth(places: Array) -> Array:
    """Latitudes and longitudes, (n, 2), of places in a grove."""
    origin = np.full((2, len(places)), [[ORIGIN_LON], [ORIGIN_LAT]])
    lon, lat, _ = Geod(ellps="WGS84").fwd(origin[0], origin[1], np.degrees(np.arctan2(*places.T)), np.hypot(*places.T))
    return np.column_stack([lat, lon])


def register(grove: Grove) -> bytes:
    """The grove's trees as a CSV file."""
    lines = [
        f"{label},{row or ''},{int(label[-2:]) if row else ''},{lat:.8f},{lon:.8f},{'missing' if gone else 'bearing'}"
        for label, row, (lat, lon), gone in zip(
            grove.labels, grove.rows, on_earth(grove.sites), grove.is_missing, strict=True
        )
    ]
    return "\n".join(["tree,row,position,latitude,longitude,status", *lines]).encode()
