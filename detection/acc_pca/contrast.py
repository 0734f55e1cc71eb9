"""Artificial colour contrast: a centre-surround opponent filter, as in the retina."""

from typing import NamedTuple

import cv2
import numpy as np

from detection.arrays import Array, Rgb

WORKING_SIDE_PX = 320
LOGARITHM = np.log((np.arange(256) + 8) / 128).astype(
    np.float32
)  # makes a contrast a ratio, which exposure leaves alone
# Each row is a mixture of R, G and B: red against green, blue against yellow, and light against light.
CENTRES = np.array([(1, 0, 0), (0, 0, 1), (1 / 3, 1 / 3, 1 / 3)], np.float32)
SURROUNDS = np.array([(0, 1, 0), (0.5, 0.5, 0), (1 / 3, 1 / 3, 1 / 3)], np.float32)


class Filter(NamedTuple):
    """Widths are Gaussian sigmas at the working size. With no surround there is no contrast, only colour."""

    centre_px: float
    surround_px: float = 0
    surround_weight: float = 1
    keeps_colour: bool = True

    @property
    def channels(self) -> int:
        return 6 if self.surround_px and self.keeps_colour else 3

    def __call__(self, image: Rgb) -> Array:
        """Features of every pixel, (height, width, channels): the centre's colour, its three contrasts, or both."""
        light = cv2.LUT(image, LOGARITHM)
        centre = cv2.GaussianBlur(light, (0, 0), self.centre_px)
        if not self.surround_px:
            return centre
        surround = wide_blur(light, self.surround_px)
        contrast = cv2.transform(centre, CENTRES) - cv2.transform(surround, self.surround_weight * SURROUNDS)
        return np.dstack([centre, contrast]) if self.keeps_colour else contrast


def wide_blur(image: Array, sigma_px: float) -> Array:
    """On a reduced copy, so that the cost doesn't grow with the width."""
    height, width = image.shape[:2]
    step = max(1, sigma_px / 2)
    small = cv2.resize(image, (max(1, round(width / step)), max(1, round(height / step))), interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), sigma_px / step), (width, height))
