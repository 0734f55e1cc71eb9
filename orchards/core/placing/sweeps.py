"""A pass laid on the ground: where the camera stood, which way it looked, and where what it saw was."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from detection.arrays import Array
from detection.linking.motion import FOCAL
from orchards.core.earth import bearing
from orchards.core.groups import grouped
from orchards.core.placing.passes import Filmed
from orchards.core.placing.plan import unit

TRUSTED_M = (2, 25)  # with a good receiver or a poor odometer, and the other way round
LEAST_LINKED = 3  # frames; fewer are each taken as a photo of one tree
LEAST_TRAVEL_M = 0.5
TO_LOOK = {"left": 1j, "right": -1j}


@dataclass(frozen=True)
class Sweep:
    """One stretch's kept frames. Fruit and leaves are given from the camera, by the turn of the frame they are in."""

    of_pass: int
    frames: Array
    times_s: Array
    places: Array
    travels: Array  # unit steps
    looks: Array  # NaN if not known, and 0 if the camera looks down
    fruit: Array  # which of the pass's counted fruit
    fruit_turns: Array
    fruit_offsets: Array
    leaf_turns: Array
    leaf_offsets: Array
    is_lone: bool = False  # no depth is known, so all that it shows is given to the tree that it aims at

    @property
    def fruit_places(self) -> Array:
        return self.places[self.fruit_turns] + self.fruit_offsets

    def moved(self, corrections: Array) -> Self:
        return replace(self, places=self.places + corrections)


def steps_of(filmed: Filmed) -> Array:
    """The camera's odometer as seen from above, with its right as east."""
    right, down, ahead, _ = filmed.linked.frames["odometer"].T
    return right - 1j * down if filmed.mount.facing == "down" else right + 1j * ahead


def offsets_of(points: Array, facing: str) -> Array:
    """Points as seen from above, with the camera's right as east."""
    return (points[:, 0] / FOCAL + 1j * (-points[:, 1] / FOCAL if facing == "down" else 1)) / points[:, 2]


def sweeps_of(
    number: int, filmed: Filmed, antenna: Array, times_s: Array, trusted_m: float = TRUSTED_M[0]
) -> list[Sweep]:
    """One for each stretch with a position, given the antenna's place at each frame.

    The camera's own odometer is trusted over distances up to `trusted_m`, and the receiver beyond.
    """
    linked, mount, counted = filmed.linked, filmed.mount, filmed.linked.counted
    stretches = np.where(linked.frames["is_kept"] & ~np.isnan(antenna), linked.frames["stretch"], -1)
    odometer, courses, count = steps_of(filmed), courses_of(antenna, filmed), stretches.max(initial=-1) + 1
    rights = np.exp(-1j * linked.frames["odometer"][:, 3] * (mount.facing != "down"))
    parts = (grouped(stretches[frames], count) for frames in (np.s_[:], counted["frame"], linked.leaves["frame"]))
    sweeps = []
    for frames, fruit, leaves in zip(*parts, strict=True):
        if not len(frames):
            continue
        places, shown, foliage = antenna[frames], counted[fruit], linked.leaves[leaves]
        fruit_turns, leaf_turns = np.searchsorted(frames, shown["frame"]), np.searchsorted(frames, foliage["frame"])
        is_lone = len(frames) < LEAST_LINKED or np.abs(places - places[0]).max() < LEAST_TRAVEL_M or not len(leaves)
        if is_lone:
            travels, stated = courses[frames], bearing(filmed.looks_deg[frames])
            looks = np.where(np.isnan(stated), travels * TO_LOOK.get(mount.facing, np.nan), stated)
            fruit_offsets, leaf_turns, leaf_offsets = np.zeros(len(fruit), complex), leaves[:0], np.zeros(0, complex)
        else:
            steps = np.diff(odometer[frames], prepend=odometer[frames[0]]) * rights[frames]
            places, travels, scales = aligned(places, steps, trusted_m)
            on_ground = scales * rights[frames]
            looks = 1j * unit(on_ground)
            fruit_offsets = offsets_of(with_nearness(shown, foliage), mount.facing) * on_ground[fruit_turns]
            leaf_offsets = offsets_of(foliage["point"], mount.facing) * on_ground[leaf_turns]
        headings = np.where(np.isnan(filmed.headings_deg[frames]), travels, courses[frames])
        places = places + np.nan_to_num(headings) * (mount.ahead_m - 1j * mount.right_m)
        looks = np.zeros_like(looks) if mount.facing == "down" else looks
        seen = fruit, fruit_turns, fruit_offsets, leaf_turns, leaf_offsets
        sweeps.append(Sweep(number, frames, times_s[frames], places, travels, looks, *seen, bool(is_lone)))
    return sweeps


def courses_of(antenna: Array, filmed: Filmed) -> Array:
    """The vehicle's heading at each frame: as stated, or else by its moves before and after, where those agree."""
    moves = np.diff(antenna, prepend=antenna[0], append=antenna[-1])
    before, after = unit(moves[:-1]), unit(moves[1:])
    course = np.where(np.abs(before + after) > 0.9 * (np.abs(before) + np.abs(after)), unit(before + after), np.nan)
    return np.where(np.isnan(filmed.headings_deg), course, bearing(filmed.headings_deg))


def aligned(places: Array, steps: Array, trusted_m: float) -> tuple[Array, Array, Array]:
    """Steadier places, the direction of travel, and the factor that turns and scales the odometer onto the ground."""
    moves = np.diff(places, prepend=places[0])
    frames = np.clip(trusted_m / max(np.median(np.abs(moves)), 1e-3), 1, 300)
    scales = gaussian_filter1d(moves * unit(steps).conj(), frames) / (gaussian_filter1d(np.abs(steps), frames) + 1e-12)
    reckoned = np.cumsum(scales * steps)
    return reckoned + gaussian_filter1d(places - reckoned, frames), unit(gaussian_filter1d(scales * steps, 2)), scales


def with_nearness(fruit: Array, leaves: Array) -> Array:
    """Fruit's points, with the nearness of the leaves in its frame where it has none of its own."""
    points, frames = fruit["point"].astype(float), np.unique(leaves["frame"], return_inverse=True)
    usual = np.bincount(frames[1], leaves["point"][:, 2]) / np.bincount(frames[1])
    points[:, 2] = np.where(points[:, 2] > 0, points[:, 2], np.interp(fruit["frame"], frames[0], usual))
    return points
