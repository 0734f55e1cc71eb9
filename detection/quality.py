"""Whether a frame shows enough to be counted."""

import cv2
import numpy as np

from detection.arrays import Rgb
from detection.pictures import resized

DARK, BLURRED = "dark", "blurred"
JUDGED_AT_PX = 512
LEAST_BRIGHTNESS = 40  # of 255, for the brightest hundredth of the frame
SMEAR_PX = 7
LEAST_SHARPNESS, LEAST_TO_BELIEVE_NONE = 0.2, 0.37  # the softest of 560 real photos has 0.4


def fault_of(image: Rgb, *, shows_fruit: bool) -> str:
    """DARK, BLURRED, or "" if it is usable. It takes a sharper frame to show that there is no fruit."""
    scale = min(1, JUDGED_AT_PX / max(image.shape))
    small = resized(image, (max(2, round(image.shape[1] * scale)), max(2, round(image.shape[0] * scale))))
    if (small[::4, ::4].max(2) >= LEAST_BRIGHTNESS).mean() < 0.01:
        return DARK
    least = LEAST_SHARPNESS if shows_fruit else LEAST_TO_BELIEVE_NONE
    return BLURRED if sharpness(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)) < least else ""


def sharpness(grey: np.ndarray) -> float:
    """The share of its edges' energy that smearing takes from an image, in the direction where that is least.

    An image that is smeared already has little to lose.
    """
    losses = []
    for lines in (grey, cv2.transpose(grey)):
        edges = cv2.subtract(lines[1:], lines[:-1], dtype=cv2.CV_32F)
        before, after = (cv2.norm(part, cv2.NORM_L2SQR) for part in (edges, cv2.blur(edges, (1, SMEAR_PX))))
        losses.append(1 - after / before if before else 0.0)
    return min(losses)
