"""Judging a doubtful fruit by the company it keeps, and by how near it is."""

import cv2
import numpy as np

from detection.detections import Detections

SURE_SCORE = 0.55
LONELY_PENALTY = 0.2
SIZE_SPREAD, RIPENESS_SPREAD = 0.25, 0.35  # of the logarithm of size; of ripeness
CELLS_A_SPREAD = 3
NEAR_PX, NEAR_SETTLES = (24, 96), 0.2  # in the first pass; of the doubt, as fitted to the photos kept out


def in_company(fruit: Detections) -> Detections:
    """The fruit, with lower scores for any that is unlike all the photo's sure fruit in size or colour.

    A tree's fruit is much of a size and colour. A round green speck among large red fruit, or in a
    photo with no sure fruit at all, is more often a leaf, and so it needs a higher score of its own.
    """
    if not len(fruit):
        return fruit
    log_sides = np.log(fruit.sides)
    places = np.column_stack([(log_sides - log_sides.min()) / SIZE_SPREAD, fruit.ripeness / RIPENESS_SPREAD])
    cells = np.round(places * CELLS_A_SPREAD).astype(int)
    sureness = np.clip((fruit.scores - SURE_SCORE) / 0.1 + 0.5, 0, 1)
    sure = np.zeros(cells.max(0) + 1, np.float32)
    np.add.at(sure, tuple(cells.T), sureness)
    kernel = np.exp(-0.5 * np.linspace(-3, 3, 6 * CELLS_A_SPREAD + 1) ** 2)
    others = cv2.sepFilter2D(sure, -1, kernel, kernel, borderType=cv2.BORDER_CONSTANT)[tuple(cells.T)] - sureness
    return Detections.of(fruit.boxes, fruit.scores - LONELY_PENALTY * np.exp(-others), fruit.ripeness)


def surer_if_near(fruit: Detections, pixel_px: float) -> Detections:
    """A far fruit that scores low is often a leaf. A near one, whose skin shows, is more often just half hidden."""
    nearness = np.interp(np.log(fruit.sides / pixel_px), np.log(NEAR_PX), (0, 1))
    return Detections.of(fruit.boxes, fruit.scores + NEAR_SETTLES * nearness * (1 - fruit.scores), fruit.ripeness)
