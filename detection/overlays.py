"""Detections drawn on their photo."""

import cv2
import numpy as np

from detection.arrays import Array, Rgb
from detection.detections import Detections
from detection.pictures import Picture

LONG_SIDE_PX = 2048
GREEN_FRUIT, RIPE_FRUIT = np.array([0, 229, 255]), np.array([255, 235, 0])  # both stand out from leaves and fruit


def overlay(picture: Picture, fruit: Detections) -> Rgb:
    """A box round each fruit, from cyan if it is green to yellow if it is ripe."""
    image = picture.pixels(LONG_SIDE_PX).copy()
    width_px = 2 + max(image.shape) // 1200
    for box, ripeness in zip(fruit.boxes * image.shape[1] / picture.width, fruit.ripeness, strict=True):
        colour = GREEN_FRUIT + ripeness * (RIPE_FRUIT - GREEN_FRUIT)
        cv2.rectangle(image, box.round().astype(int).tolist(), (0, 0, 0), width_px + 2)
        cv2.rectangle(image, box.round().astype(int).tolist(), colour.tolist(), width_px)
    return image


def as_grey(values: Array) -> Rgb:
    """A map of 0 to 1 as a picture."""
    return cv2.cvtColor((255 * np.clip(values, 0, 1)).astype(np.uint8), cv2.COLOR_GRAY2RGB)
