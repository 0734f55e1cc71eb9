"""How far a camera's clock is from the track's, from when each slowed down and sped up."""

import numpy as np
import scipy
from scipy.ndimage import gaussian_filter1d

from detection.arrays import Array

TICK_S, SMOOTHED_S, USUAL_OVER_S = 0.2, 0.8, 30
INDEPENDENT_S = 3
LONGEST_GAP_S = 10
LEAST_COVERED = 0.7  # of the pass, by the track
RIGHT, RIGHT_WITHIN_S, WRONG_ZONE, ANYWHERE_WITHIN_S = 0.9, 0.7, 0.0005, 86_400  # what is likely before looking
SURE, SURE_WITHIN_S = 0.9, 1.5
BEST_FIT = 0.995  # no correlation is trusted beyond this
LONGEST_TRACK_S = 3 * 86_400


def clock_ahead_s(times_s: Array, moves: Array, track_s: Array, track: Array, *, is_dated: bool) -> float | None:
    """None if it can't be told. `moves` are the camera's steps between frames, in any unit, and NaN where not known."""
    lasts_s = times_s[-1] - times_s[0]
    if np.ptp(track_s) > LONGEST_TRACK_S:
        near = np.abs(track_s - track_s[np.argmin(np.abs(track_s - times_s[0]))]) < LONGEST_TRACK_S / 2
        track_s, track = track_s[near], track[near]
    if lasts_s > LONGEST_TRACK_S:
        return None
    seen, is_seen = speeds(times_s, moves)
    driven, is_driven = speeds(track_s, np.diff(track))
    aheads_s = times_s[0] - track_s[0] - TICK_S * np.arange(1 - len(seen), len(driven))
    covered = scipy.signal.correlate(is_driven.astype(float), np.ones(len(seen))) / len(seen)
    # A track that was started late may cover only a part of the pass, and still say where that part was.
    is_possible = (covered >= LEAST_COVERED) | ((np.abs(aheads_s) < 3 * RIGHT_WITHIN_S) & (covered > 0.01))
    if not is_possible.any():
        return None
    likelihood = evidence(seen / usual(seen, is_seen), is_seen, driven / usual(driven, is_driven), is_driven)[
        is_possible
    ]
    aheads_s = aheads_s[is_possible]
    belief = (expected(aheads_s, lasts_s) if is_dated else 1e-3 / len(aheads_s)) * np.exp(likelihood - likelihood.max())
    near = np.abs(aheads_s - aheads_s[belief.argmax()]) <= SURE_WITHIN_S + RIGHT_WITHIN_S
    # It may also be that the pass was not made on this track at all.
    if belief[near].sum() < SURE * (belief.sum() + 1e-4 * np.exp(-likelihood.max())):
        return None
    return round(float(np.average(aheads_s[near], weights=belief[near])), 1) + 0.0


def speeds(times_s: Array, moves: Array) -> tuple[Array, Array]:
    """At each tick from the first time, and whether it is known there."""
    ticks = np.arange(times_s[0], times_s[-1] + TICK_S / 2, TICK_S)
    is_known = np.append(~np.isnan(moves) & (np.diff(times_s) <= LONGEST_GAP_S), False)
    places = np.interp(np.append(ticks, ticks[-1] + TICK_S), times_s, np.append(0, np.cumsum(np.nan_to_num(moves))))
    known = is_known[np.searchsorted(times_s, ticks, "right") - 1]
    smoothed = gaussian_filter1d(np.diff(places) * known, SMOOTHED_S / TICK_S)
    return np.abs(smoothed) / np.maximum(gaussian_filter1d(known * 1.0, SMOOTHED_S / TICK_S), 0.1), known


def usual(speed: Array, is_known: Array) -> Array:
    """The speed while moving, around each moment: the camera's unit of length drifts."""
    fast, moving = (gaussian_filter1d(speed**power * is_known, USUAL_OVER_S / TICK_S) for power in (2, 1))
    return np.maximum(fast / np.maximum(moving, 1e-12), 0.2 * speed.mean() + 1e-12)


def evidence(seen: Array, is_seen: Array, driven: Array, is_driven: Array) -> Array:
    """At each shift, the log of how much better the one speed explains the other than a constant does."""

    def total(of_driven: int, of_seen: int) -> Array:
        return scipy.signal.correlate(driven**of_driven * is_driven, seen**of_seen * is_seen)

    ticks = np.maximum(total(0, 0), 1)
    mean_driven, mean_seen = total(1, 0) / ticks, total(0, 1) / ticks
    spreads = (total(2, 0) / ticks - mean_driven**2) * (total(0, 2) / ticks - mean_seen**2)
    fit = np.clip((total(1, 1) / ticks - mean_driven * mean_seen) / np.sqrt(np.maximum(spreads, 1e-7)), 0, BEST_FIT)
    return -np.maximum(ticks * TICK_S / INDEPENDENT_S - 2, 0) / 2 * np.log1p(-(fit**2))


def expected(aheads_s: Array, lasts_s: float) -> Array:
    """Most clocks are right. Some are in another zone, and some cameras stamp a video as it ends."""

    def near_zero(seconds: Array) -> Array:
        return np.exp(-((seconds / RIGHT_WITHIN_S) ** 2) / 2) * TICK_S / RIGHT_WITHIN_S / np.sqrt(2 * np.pi)

    zones = near_zero((aheads_s + 900) % 1800 - 900) * (np.abs(aheads_s) < 15 * 3600)
    slips = WRONG_ZONE * (zones + 20 * near_zero(aheads_s - lasts_s))
    drifted = (1 - RIGHT) / 2 * TICK_S * (1 / ANYWHERE_WITHIN_S + 60 / np.pi / (60**2 + aheads_s**2))
    return RIGHT * near_zero(aheads_s) + slips + drifted
