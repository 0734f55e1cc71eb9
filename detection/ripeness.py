"""Ripeness as skin colour: 0 for green, 1 for fully coloured."""

import cv2
import numpy as np

from detection import boxes
from detection.arrays import Array, Boxes, Rgb

GREEN_HUE_DEG, RED_HUE_DEG = 65, 12
HUES_DEG = (np.arange(256) * 360 / 256 + 120) % 360 - 120  # from -120, so that purple lies beyond red
COLOURED = np.clip((GREEN_HUE_DEG - HUES_DEG) / (GREEN_HUE_DEG - RED_HUE_DEG), 0, 1).astype(np.float32)
MIDDLE = 0.6  # of a box's side: the corners are leaves and sky


def skin_colour(image: Rgb, fruit: Boxes) -> Array:
    """How far the middle of each box has turned from green to red. Grey pixels (glare, shadow) have no say."""
    hue, saturation, value = cv2.split(cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL))
    chroma = saturation.astype(np.float32) * value + 1
    sums = cv2.integral(cv2.merge([chroma * cv2.LUT(hue, COLOURED), chroma]), sdepth=cv2.CV_64F)
    size = np.array(hue.shape[::-1])
    middles = boxes.around(boxes.centres(fruit), MIDDLE * fruit[:, 2:])
    start = np.clip(middles[:, :2].astype(int), 0, size - 1)
    (left, top), (right, bottom) = (
        start.T,
        np.clip(np.ceil(middles[:, :2] + middles[:, 2:]), start + 1, size).astype(int).T,
    )
    coloured, weight = (sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]).T
    return np.clip(coloured / weight, 0, 1)
