"""When fruit will be ready, from how its colour has moved on.

Each fruit has a hidden ripeness that rises steadily, of which its colour shows the part from 0 to 1. Among a block's
fruit it is normally spread. Days are numbers, such as ordinals.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from detection.arrays import Array
from orchards.core.estimating.measures import Z90
from orchards.core.readiness import BINS, TURNING_FROM, first_bins

BREAK_TO_HARVEST_DAYS, PACE_VARIES = 12.5, 0.25  # 10 to 15 days
BLOOM_TO_HARVEST_DAYS, BLOOM_VARIES_DAYS, OWN_BLOOM_VARIES_DAYS = 96, 16 / Z90, 4  # 80 to 112 days
USUAL_SPREAD = 0.18
TELLING_SHARE = 0.03  # a colour that fewer fruit are past, or short of, says little
SCAN_VARIES = 0.025  # in ripeness, with the light
CURVE_BENDS = 0.12  # of the days looked ahead: colour doesn't come at a steady pace
LEAST_FRUIT = 10
MOST_MISSED = 5  # times as much green fruit as the camera's share suggests


class Method(StrEnum):
    SCANS = "scans"
    ONE_SCAN = "one scan"
    BLOOM = "bloom"


class State(NamedTuple):
    day: float
    middle: float  # the median fruit's hidden ripeness
    spread: float
    error: float  # of the middle


class Ripening(NamedTuple):
    method: Method
    day: float  # on which half the fruit is ready
    error_days: float
    pace: float  # ripeness a day
    spread_days: float  # between fruit

    @property
    def window(self) -> tuple[float, float]:
        return self.day - Z90 * self.error_days, self.day + Z90 * self.error_days

    def share_ready(self, days: Array) -> Array:
        return ndtr((days - self.day) / self.spread_days)


def state_of(day: float, counts: Array) -> State | None:
    """From the fruit in each bin of ripeness. None if there is too little, or it is all green."""
    if counts.sum() < LEAST_FRUIT:
        return None
    bins = np.arange(round(TURNING_FROM * BINS), BINS - 1)
    colours, past = bins / BINS, counts[::-1].cumsum()[::-1][bins] / counts.sum()
    if past[0] < TELLING_SHARE:
        return None
    telling = (past >= TELLING_SHARE) & (past <= 1 - TELLING_SHARE)
    if not telling.any():
        middle = 1.1 if past[-1] > 0.5 else float(colours[past > 0.5].max() + 0.5 / BINS)
        return State(day, middle, USUAL_SPREAD / 2, 0.1 if middle > 1 else SCAN_VARIES)
    colours, scores = colours[telling], ndtri(past[telling])
    weights = np.exp(-(scores**2)) / (past * (1 - past))[telling]
    colour, score = np.average(colours, weights=weights), np.average(scores, weights=weights)
    lean = 0.05  # towards the usual spread, for when few colours tell
    spread = (lean * USUAL_SPREAD - weights @ ((colours - colour) * (scores - score))) / (
        lean + weights @ (scores - score) ** 2
    )
    spread = float(np.clip(spread, 0.04, 0.5))
    error = np.linalg.norm([SCAN_VARIES, 0.2 * spread * score, 1.3 * spread / np.sqrt(counts.sum())])
    return State(day, float(colour + spread * score), spread, float(error))


def from_scans(states: Sequence[State], ready_from: float, break_days: float | None, since_pick: int = 0) -> Ripening:
    """A pick takes the ripest fruit, so states before the index `since_pick` tell only the pace."""
    usual_pace = max(ready_from - TURNING_FROM, 0.2) / (break_days or BREAK_TO_HARVEST_DAYS)
    days, middles, _, errors = np.array(states).T
    # The nearer a scan is to the picking colour, the more its pace is like the pace there.
    errors = np.hypot(errors, 0.1 * (middles - middles[np.argmin(np.abs(middles - ready_from))]))
    terms = np.column_stack([np.arange(len(days)) >= since_pick, np.arange(len(days)) < since_pick, days - days[-1]])
    leans = np.array([0, 1e-6, 1 / (PACE_VARIES * usual_pace) ** 2])
    covariance = np.linalg.inv(terms.T / errors**2 @ terms + np.diag(leans))
    now, _, pace = covariance @ (terms.T / errors**2 @ middles + leans * usual_pace)
    pace = max(pace, usual_pace / 3)
    ahead = (ready_from - now) / pace
    slopes, beyond = np.array([1, 0, ahead]) / pace, max(ahead, days[0] - days[-1] - ahead, 0)
    error_days = np.sqrt(slopes @ covariance @ slopes + (CURVE_BENDS * beyond) ** 2)
    method = Method.SCANS if len(states) > 1 else Method.ONE_SCAN
    return Ripening(method, float(days[-1] + ahead), float(error_days), float(pace), float(states[-1].spread / pace))


def from_bloom(
    bloom_day: float, ready_from: float, bloom_days: float | None, break_days: float | None, green_on: float | None
) -> Ripening:
    """Fruit that is still all green on some day is at least a colouring away from that day."""
    break_days = break_days or BREAK_TO_HARVEST_DAYS
    pace = max(ready_from - TURNING_FROM, 0.2) / break_days
    varies = OWN_BLOOM_VARIES_DAYS if bloom_days else BLOOM_VARIES_DAYS
    expected = bloom_day + (bloom_days or BLOOM_TO_HARVEST_DAYS)
    days = np.arange(bloom_day, max(expected, green_on or 0) + 80)
    fits = -(((days - expected) / varies) ** 2) / 2 - 50 * (days < (green_on or 0) + break_days) * (
        1 + ((green_on or 0) + break_days - days)
    )
    beliefs = np.exp(fits - fits.max())
    day = np.average(days, weights=beliefs)
    error_days = max(np.sqrt(np.average((days - day) ** 2, weights=beliefs)), OWN_BLOOM_VARIES_DAYS)
    return Ripening(Method.BLOOM, float(day), float(error_days), pace, USUAL_SPREAD / pace)


def missed_by_camera(counts: Array, tally: Sequence[int], ready_from: float) -> Array:
    """What to multiply each bin by, so that the camera's shares are those of a tally of green, turning and ready."""
    stages = np.searchsorted(first_bins(ready_from, None)[:2], np.arange(BINS), "right")
    seen, tallied = np.bincount(stages, counts, 3), np.array(tally, float)
    expected = seen / max(seen.sum(), 1) * tallied.sum()
    factors = (tallied + 3) / (expected + 3)  # a few fruit of a colour say little
    return np.clip(factors / np.average(factors[1:], weights=expected[1:] + 1), 1 / MOST_MISSED, MOST_MISSED)[stages]


def days_ready(ripening: Ripening, by_tree: Array, days: Array, shares: Sequence[float]) -> Array:
    """The day on which each tree reaches each share ready, (trees, shares), from its fruit by bin on its own day."""
    fruit = by_tree.sum(1)
    means = by_tree @ (np.arange(BINS) + 0.5) / BINS / np.maximum(fruit, 1)
    usual = np.average(means, weights=fruit + 1e-9)
    # Colour stops at 0 and 1, so near either end a small difference in colour is a large one in days.
    shown = max(np.diff(ndtr((np.array([0, 1]) - usual) / (ripening.spread_days * ripening.pace)))[0], 0.3)
    early = (means - usual) / shown / ripening.pace - (days - np.average(days, weights=fruit + 1e-9))
    early *= fruit / (fruit + 3)
    within = np.sqrt(
        max(ripening.spread_days**2 - np.average(early**2, weights=fruit + 1e-9), ripening.spread_days**2 / 4)
    )
    return ripening.day - early[:, None] + within * ndtri(shares)
