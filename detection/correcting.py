"""A person's changes to the fruit found in a frame. They go by position, so they fit any detector's findings.

A fruit keeps its row, and its score says what was done. Linking then carries that to the other frames that show it.
"""

import numpy as np

from detection import boxes
from detection.arrays import Array
from detection.detections import Detections

VOUCHED, STRUCK = 2, -1
SAME_FRUIT = 0.4  # intersection over union


def standing(fruit: Detections) -> Detections:
    return fruit[fruit.scores != STRUCK]


def doubt_of(fruit: Detections) -> float:
    """About the share of its marks that are wrong. A few marks say little, and none at all is odd in itself."""
    return float((1 - standing(fruit).scores.clip(0, 1)).sum() + 0.5) / (len(standing(fruit)) + 2)


def at(fruit: Detections, box: list[float], among: Array) -> int | None:
    overlaps = boxes.overlaps(fruit.boxes, np.array([box]))[:, 0] * among
    return int(overlaps.argmax()) if overlaps.max(initial=0) >= SAME_FRUIT else None


def removed(fruit: Detections, box: list[float]) -> Detections:
    rows = fruit.rows.copy()
    if (found := at(fruit, box, fruit.scores != STRUCK)) is not None:
        rows[found, 4] = STRUCK
    return Detections(rows)


def vouched(fruit: Detections, box: list[float], ripeness: float, *, among: Array) -> Detections:
    """The fruit at that box if one of `among` is, and otherwise a new one."""
    row, rows = np.array([[*box, VOUCHED, ripeness]], fruit.rows.dtype), fruit.rows.copy()
    if (found := at(fruit, box, among)) is None:
        return Detections(np.vstack([rows, row]))
    rows[found] = row
    return Detections(rows)
