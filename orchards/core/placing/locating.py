"""Where the antenna was at each frame, by a track or by the frames' own positions."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from detection.arrays import Array
from orchards.core.earth import Plane
from orchards.core.placing import clock
from orchards.core.placing.passes import Filmed, Placed
from orchards.core.placing.sweeps import steps_of
from orchards.core.tracks import Track, is_jump


def located(filmed: Filmed, track: Track | None, plane: Plane, result: Placed) -> tuple[Array, Array, bool]:
    """The antenna's place and the time at each frame, and whether the receiver said that it was RTK.

    A track is used if there is one, unless the frames' own positions are RTK or its clock can't be matched.
    """
    own = filmed.coordinates.copy()
    known = np.flatnonzero(~np.isnan(own[:, 0]))
    times_s = filmed.times_s if filmed.is_timed else np.arange(len(own), dtype=float)
    own[known[is_jump(times_s[known], own[known])]] = np.nan
    antenna, is_rtk = plane.places(own), filmed.is_rtk
    if track and filmed.is_timed and not (is_rtk and len(known)):
        route = steadied(track.times_s, plane.places(track.coordinates))
        if (ahead_s := clock_of(filmed, track.times_s, route)) is not None:
            times_s, result.clock_ahead_s = times_s - ahead_s, ahead_s
            antenna = between(times_s, track.times_s, route)
            is_rtk = bool(np.interp(times_s, track.times_s, track.is_rtk).mean() > 0.95)
    if result.clock_ahead_s is None and len(known) and filmed.is_timed:
        fixed = np.flatnonzero(~np.isnan(antenna))
        fixed = fixed[np.argsort(times_s[fixed], kind="stable")]
        antenna = np.where(np.isnan(antenna), between(times_s, times_s[fixed], antenna[fixed]), antenna)
    return antenna, times_s, is_rtk


def clock_of(filmed: Filmed, track_s: Array, route: Array) -> float | None:
    if filmed.mount.clock_ahead_s is not None:
        return filmed.mount.clock_ahead_s
    stretches = filmed.linked.frames["stretch"]
    frames = np.unique(filmed.times_s, return_index=True)[1]
    is_linked = (np.diff(stretches[frames]) == 0) & (stretches[frames][1:] >= 0)
    if not is_linked.any():  # nothing could show the clock to be wrong
        return 0.0 if filmed.is_dated else None
    moves = np.where(is_linked, np.diff(steps_of(filmed)[frames]), np.nan)
    return clock.clock_ahead_s(filmed.times_s[frames], moves, track_s, route, is_dated=filmed.is_dated)


def steadied(times_s: Array, places: Array) -> Array:
    """With a phone's jitter smoothed, over about a second. A good receiver has none to smooth."""
    if len(places) < 10 or np.median(np.abs(np.diff(places, 2))) < 0.25 or (gap_s := np.median(np.diff(times_s))) > 2:
        return places
    # Smoothing time as well keeps each place at the moment that it stands for, at the ends and beside a gap.
    at, smooth = (gaussian_filter1d(values, 0.9 / gap_s, mode="nearest") for values in (times_s - times_s[0], places))
    is_beside_gap = np.abs(at - (times_s - times_s[0])) > gap_s / 4
    return np.where(is_beside_gap, places, smooth)


def between(times_s: Array, fixes_s: Array, places: Array) -> Array:
    """NaN outside the fixes, and in a long gap between two, unless the receiver stood still through it."""
    after = np.clip(np.searchsorted(fixes_s, times_s), 1, max(len(fixes_s) - 1, 1)) % len(fixes_s)
    is_gap = (fixes_s[after] - fixes_s[after - 1] > clock.LONGEST_GAP_S) & (
        np.abs(places[after] - places[after - 1]) > 3
    )
    is_near = np.minimum(np.abs(times_s - fixes_s[after]), np.abs(times_s - fixes_s[after - 1])) <= 1
    is_inside = (fixes_s[0] <= times_s) & (times_s <= fixes_s[-1])
    return np.where(is_near | (is_inside & ~is_gap), np.interp(times_s, fixes_s, places), np.nan)
