"""Finding the ground, so that fallen fruit is left out.

Flat ground is nearer in proportion to how far below the horizon it shows, and nothing lies beneath it.
"""

import numpy as np

from detection.arrays import Array
from detection.linking.motion import FOCAL, Motion, Move
from detection.linking.views import LONG_SIDE

TRIES = 80
LEAST_ON_GROUND = 15
THICKNESS = 0.05  # of the camera's height
HIGHEST_HORIZON = -0.55 * LONG_SIDE  # a plane that vanishes further up is a canopy that leans back


def ground_of(motion: Motion) -> Array | None:
    """The weights of 1, x and y that give the ground's nearness in the first frame, if any ground shows."""
    terms, nearness = np.column_stack([np.ones(len(motion.points)), motion.points[:, :2]]), motion.points[:, 2]
    low = np.flatnonzero(motion.points[:, 1] > 0)
    if len(low) < LEAST_ON_GROUND:
        return None
    picks = low[np.random.default_rng(0).integers(len(low), size=(TRIES, 3))]
    picks = picks[np.abs(np.linalg.det(terms[picks])) > 1000]
    planes = np.linalg.solve(terms[picks], nearness[picks][..., None])[..., 0]
    offset, roll, slope = planes.T
    planes = planes[(slope > 0) & (np.abs(roll) < 0.25 * slope) & (-offset > HIGHEST_HORIZON * slope)]
    if not len(planes):
        return None
    heights = height_above(planes @ terms.T, nearness, motion.doubt)
    best = heights[np.argmax((np.abs(heights) < 1).sum(1) - 3 * (heights < -2).sum(1))]
    on = np.abs(best) < 1
    if on.sum() < LEAST_ON_GROUND or (best < -2).sum() > 0.2 * on.sum():
        return None
    if np.ptp(np.quantile(nearness[on], [0.1, 0.9])) < 0.2 * np.median(nearness[on]):  # all at one depth: a wall
        return None
    return np.linalg.lstsq(terms[on], nearness[on])[0]


def ground_after(ground: Array, move: Move) -> Array:
    """The same ground, as the second frame of a move sees it."""
    normal = move.rotation @ (ground[[1, 2, 0]] * (FOCAL, FOCAL, 1))
    return (normal / (1 + normal @ move.translation) / (FOCAL, FOCAL, 1))[[2, 0, 1]]


def height_above(ground_nearness: Array, nearness: Array, doubt: float) -> Array:
    """In thicknesses of the ground: what stands above it is nearer than the ground behind it."""
    return (nearness - ground_nearness) / (THICKNESS * np.abs(nearness) + doubt / 2)


def is_on(ground: Array | None, points: Array, doubt: float) -> Array:
    if ground is None:
        return np.zeros(len(points), bool)
    return height_above(ground[0] + points[:, :2] @ ground[1:], points[:, 2], doubt) < 1.5
