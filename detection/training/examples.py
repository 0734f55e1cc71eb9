"""A labelled photo held in memory."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from detection import boxes
from detection.arrays import Boxes, Rgb
from detection.labels import Labelled

HELD_FRUIT_PX, HELD_SIDE_PX = 100, 1280  # training never needs fruit larger, so a big photo is held reduced


@dataclass(frozen=True)
class Example:
    pixels: Rgb
    boxes: Boxes

    @classmethod
    def of(cls, labelled: Labelled) -> Self:
        photo = labelled.photo()
        fruit_px = np.median(boxes.sides(labelled.boxes)) if len(labelled.boxes) else np.inf
        pixels = photo.pixels(max(HELD_SIDE_PX, round(photo.long_side * HELD_FRUIT_PX / max(fruit_px, 1))))
        held = labelled.boxes * pixels.shape[1] / photo.width
        return cls(pixels, held[boxes.sides(held) > 0])
