"""From the fruit that the camera saw to the fruit that hangs: a ratio estimator on hand-counted trees."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from detection.arrays import Array

CONFIDENCE = 0.9
LEAST_FOR_INTERVAL = 3
ADVISED_HAND_COUNTS = 12


class Total(NamedTuple):
    factor: float  # fruit that hangs for each fruit seen
    fruit: float
    low: float | None
    high: float | None


def ratio_total(seen: Array, camera: Array, hand: Array, trees: int, *, outright: bool = True) -> Total | None:
    """Fruit on `trees` trees, or None if the camera saw no fruit on those counted by hand.

    `seen` has the camera's count for each scanned tree; `camera` and `hand` have both counts for a sample.
    Scanned trees are taken as a random sample of all trees, and hand-counted trees as one of the scanned
    (two-phase sampling). The hand-counted trees are known `outright` unless they were counted for
    an earlier scan, or only sampled, as by a quadrat.
    """
    if not camera.sum():
        return None
    factor = float(hand.sum() / camera.sum())
    fruit = factor * float(seen.mean()) * trees
    if len(hand) < LEAST_FOR_INTERVAL or (len(seen) < 2 and trees > 1):
        return Total(factor, fruit, None, None)

    # A few trees can agree by luck, but which fruit shows is chance, so the scatter is at least Poisson's.
    scatter = max(np.var(hand - factor * camera, ddof=1), hand.mean())
    leverage = (seen.mean() / camera.mean()) ** 2
    of_factor = scatter * leverage / len(hand) * (max(0, 1 - len(hand) / len(seen)) if outright else 1)
    between_trees = factor**2 * np.var(seen, ddof=min(1, len(seen) - 1)) + scatter
    of_unscanned = between_trees * (1 / len(seen) - 1 / trees)
    variance = of_factor + of_unscanned
    unsteadiness = of_factor**2 / (len(hand) - 1) + of_unscanned**2 / max(len(seen) - 1, 1)
    freedom = variance**2 / unsteadiness if variance else 1  # Welch and Satterthwaite's degrees of freedom
    margin = float(stdtrit(freedom, (1 + CONFIDENCE) / 2) * trees * np.sqrt(variance))
    counted = min(float(hand.sum()), fruit) if outright else 0.0
    return Total(factor, fruit, max(fruit - margin, counted), fruit + margin)


def spread_sample(seen: Array, count: int) -> Array:
    """Indices of trees to count by hand: the middle one of each of `count` equal groups by camera count."""
    count = min(count, len(seen))
    return np.argsort(seen, kind="stable")[((np.arange(count) + 0.5) * len(seen) / max(count, 1)).astype(int)]
