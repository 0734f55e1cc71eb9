"""Simulated ripening, on a curve other than the straight one that Tallyrow fits."""

import numpy as np
from numpy.random import Generator

from detection.arrays import Array
from detection.crops import PICKING_COLOUR
from orchards.core.readiness import TURNING_FROM, distribution


def scans_before_harvest(days: Array, random: Generator, fruit: int = 3000) -> list[Array]:
    """Fruit by bin of ripeness on those days, where half is ready on day 0.

    Each fruit colours along a Gompertz curve, in 9 to 17 days from colour break to picking colour, and starts on a day
    of its own, skewed late. The light shifts each scan's colours, and the camera misses a fifth of the green fruit.
    """
    at_break, at_ready = -np.log(-np.log([TURNING_FROM, PICKING_COLOUR]))
    rate, starts = (at_ready - at_break) / random.uniform(9, 17), random.gamma(6, random.uniform(1, 2), fruit)
    scans = []
    for day in days:
        colours = np.exp(-np.exp(-(at_ready + rate * (day - starts + np.median(starts)))))
        colours = np.clip(colours + random.normal(0, 0.02) + random.normal(0, 0.06, fruit), 0, 1)
        scans.append(np.array(distribution(colours[(colours > TURNING_FROM) | (random.random(fruit) > 0.2)])))
    return scans
