"""The line from what the camera saw on a tree to what hangs on it, fitted to trees counted by hand."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from detection.arrays import Array

LEAST_FOR_INTERVAL = 3
LIKELY_INTERCEPT = 0.5  # of the mean hand count, for a scatter of a fifth. It keeps a few counts from tilting the line
POWERS, USUAL_POWER, POWER_VARIES = np.linspace(0, 3, 13), 1.85, 2
SPREAD_OUT = 0.92  # of the variance: taking every row in turn evens out differences between rows, which no trend shows
LEAST_SIZE, FIXED = 0.02, 1e6
TYPING_ERROR = 4, 2.2  # this many deviations off the others' line, and this many times too large or small


@dataclass(frozen=True)
class Line:
    """Weighted least squares, with the intercept drawn towards zero: a ratio for few counts, a regression for many."""

    usual: float  # camera count
    bare_is_barren: bool  # every hand count of a tree with no fruit seen was 0, so such trees are left out
    coefficients: Array  # of the intercept, and of a usual count
    spread: Array  # their covariance, over `scatter`
    scatter: float  # the variance of a usual tree about the line; NaN with too few counts
    freedom: float
    power: float  # of the camera's count that the variance goes with

    @classmethod
    def fit(cls, camera: Array, hand: Array, places: Array) -> Self | None:
        """None if the camera saw no fruit on these trees."""
        if not camera.sum():
            return None
        if bare_is_barren := not hand[camera == 0].any():
            camera, hand, places = camera[camera > 0], hand[camera > 0], places[camera > 0]
        usual = float(camera.mean())
        terms, power = np.column_stack([np.ones(len(camera)), camera / usual]), power_of(camera / usual, hand)
        weights = 1 / variances(camera / usual, power)
        information = terms.T * weights @ terms
        lean = (0.2 / LIKELY_INTERCEPT) ** 2 if len(camera) >= 2 * LEAST_FOR_INTERVAL else FIXED
        spread = np.linalg.inv(information + np.diag([lean, 0]))
        coefficients = spread @ (terms.T * weights @ hand)
        if lean == FIXED:
            coefficients = np.array([0, hand.mean()])
        elif coefficients.min() < 0:  # a tree can't hold less than nothing, nor less for showing more
            coefficients = np.linalg.solve(information + np.diag(FIXED * (coefficients < 0)), terms.T * weights @ hand)
        freedom = max(len(camera) - np.trace(spread @ information), 1)
        scatter = squares_of(np.sqrt(weights) * (hand - terms @ coefficients), places) / freedom
        # A few trees can agree by luck, but which fruit shows is chance, so there is always some scatter.
        by_chance = min(hand.mean(), abs(hand.mean() - usual))
        scatter = max(scatter, by_chance) if len(camera) >= LEAST_FOR_INTERVAL else np.nan
        # Through the sample's own total, so that a fair sample is unbiased even if the line is the wrong shape.
        coefficients = coefficients.clip(0) * hand.sum() / max((terms @ coefficients.clip(0)).sum(), 1e-9)
        fitting = spread @ (terms.T * weights)
        fitting += np.outer(coefficients / max(hand.sum(), 1e-9), 1 - terms.sum(0) @ fitting)
        spread = fitting / weights @ fitting.T
        # Where a few heavy trees make most of the error, it is as if there were only those few counts.
        freedom = max(min(freedom, (1 / weights).sum() ** 2 / (1 / weights**2).sum() + 0.5), 1)
        return cls(usual, bare_is_barren, coefficients, spread, float(scatter), float(freedom), power)

    def terms(self, camera: Array) -> Array:
        return np.column_stack([(camera > 0) | (not self.bare_is_barren), camera / self.usual])

    def fruit(self, camera: Array) -> Array:
        return self.terms(camera) @ self.coefficients

    def variances(self, camera: Array) -> Array:
        """Of single trees about the line."""
        return self.scatter * variances(camera / self.usual, self.power)


def variances(sizes: Array, power: Array | float) -> Array:
    return ((sizes + LEAST_SIZE) / (1 + LEAST_SIZE)) ** power


def power_of(sizes: Array, hand: Array) -> float:
    """Weighed between the usual one and what these trees show."""
    if len(sizes) < 2 * LEAST_FOR_INTERVAL or not np.ptp(sizes):
        return 1  # a ratio estimator's
    spreads = variances(sizes, POWERS[:, None])
    terms, values = np.stack([spreads**-0.5, sizes * spreads**-0.5], -1), hand * spreads**-0.5
    information = terms.mT @ terms
    left = values - (terms @ np.linalg.solve(information, terms.mT @ values[..., None]))[..., 0]
    fits = (2 - len(sizes)) * np.log((left**2).sum(1) + 1) - np.log(spreads).sum(1) - np.linalg.slogdet(information)[1]
    fits -= ((POWERS - USUAL_POWER) / POWER_VARIES) ** 2
    return float(np.average(POWERS, weights=np.exp((fits - fits.max()) / 2)))


def squares_of(residuals: Array, places: Array) -> float:
    """Their sum of squares. What a trend over the block explains is no error to a sample that is spread over it."""
    plain = float(residuals @ residuals)
    if len(residuals) < 3 * LEAST_FOR_INTERVAL or np.isnan(places).any():
        return plain
    trend = places - places.mean(0)
    slopes, _, rank, _ = np.linalg.lstsq(trend, residuals)
    left = residuals - trend @ slopes
    return SPREAD_OUT * float(left @ left) * (len(residuals) - 2) / (len(residuals) - 2 - rank)


def likely_slips(camera: Array, hand: Array) -> Array:
    """Which hand counts are so far from the rest that a digit was likely lost or added."""
    factors = np.log((hand + 10) / (camera + 10 * (camera.sum() + 1) / (hand.sum() + 1)))
    if len(factors) < LEAST_FOR_INTERVAL:
        return np.zeros(len(factors), bool)
    off = np.abs(factors - np.median(factors))
    return (off > TYPING_ERROR[0] * 1.48 * np.median(off)) & (off > np.log(TYPING_ERROR[1]))
