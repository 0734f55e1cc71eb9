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
    """Widths are Gaussian sigmas at the working size. With no surround there are no opponent contrasts."""

    centre_px: float
    surround_px: float = 0
    surround_weight: float = 1
    keeps_colour: bool = True
    adds_roughness: bool = True

    @property
    def names(self) -> list[str]:
        colour, contrasts = ["red", "green", "blue"], ["red-green", "blue-yellow", "light-dark"]
        return colour * self.keeps_colour + contrasts * bool(self.surround_px) + ["roughness"] * self.adds_roughness

    def __call__(self, image: Rgb) -> Array:
        """Every pixel's features, in the order of `names`: (height, width, features)."""
        light = cv2.LUT(image, LOGARITHM)
        centre = cv2.GaussianBlur(light, (0, 0), self.centre_px)
        features = [centre] * self.keeps_colour
        if self.surround_px:
            surround = cv2.transform(wide_blur(light, self.surround_px), self.surround_weight * SURROUNDS)
            features.append(cv2.transform(centre, CENTRES) - surround)
        return np.dstack([*features, roughness(light[..., 1])] if self.adds_roughness else features)


def roughness(light: Array) -> Array:
    """The finest contrast, rectified and pooled: a shoot has more edges than the same area of an old leaf."""
    finest = np.abs(light - cv2.GaussianBlur(light, (0, 0), 1.5))
    return np.log(cv2.GaussianBlur(finest, (0, 0), 3) + 0.01)


def wide_blur(image: Array, sigma_px: float) -> Array:
    """On a reduced copy, so that the cost doesn't grow with the width."""
    height, width = image.shape[:2]
    step = max(1, sigma_px / 2)
    small = cv2.resize(image, (max(1, round(width / step)), max(1, round(height / step))), interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), sigma_px / step), (width, height))
