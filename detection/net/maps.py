"""What the network draws, and how to read fruit from it.

It gives six maps at a quarter of the image's size: the logit that a fruit is centred in a cell, that
centre's offset (x, y, in cells), the logarithm of its size (width, height, in cells), and the logit
of its ripeness.
"""

import cv2
import numpy as np

from detection import boxes
from detection.arrays import Array
from detection.detections import Detections

CELL_PX = 4
INPUT_MULTIPLE_PX = 16
HEAT, OFFSET, LOG_SIZE, RIPENESS = 0, slice(1, 3), slice(3, 5), 5
SMALLEST_PX, LARGEST_PX = 5, 96  # the fruit that it is taught to mark in one pass


def sigmoid(logits: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def read_maps(maps: Array, least_score: float) -> Detections:
    """A fruit at every peak of the heat map, in pixels of the network's input."""
    heat = maps[HEAT]
    peaks = (heat >= np.log(least_score / (1 - least_score))) & (heat == cv2.dilate(heat, np.ones((3, 3), np.uint8)))
    rows, columns = np.divmod(np.flatnonzero(peaks), heat.shape[1])
    cells = maps[:, rows, columns].T
    centres = CELL_PX * (np.column_stack([columns, rows]) + 0.5 + cells[:, OFFSET])
    sizes = CELL_PX * np.exp(np.clip(cells[:, LOG_SIZE], -2, 5))
    return Detections.of(boxes.around(centres, sizes), sigmoid(cells[:, HEAT]), sigmoid(cells[:, RIPENESS]))
