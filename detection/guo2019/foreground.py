"""Section 3.1: which pixels may be fruit."""

from dataclasses import dataclass

import cv2
import numpy as np
from skimage.morphology import remove_small_holes

from detection.arrays import Array, Mask, Rgb

OPENCV_CLIP = 320  # times MATLAB's clip limit


@dataclass(frozen=True)
class Segmentation:
    """Sizes are for an image 512 px long."""

    clahe_tiles: int = 10  # a side; 0 for no CLAHE
    clahe_clip: float = 0.015
    dark_level: float = 60  # added to each denominator, which the paper lets reach zero
    green_weight: float = 4  # of (R − G)/G beside (R − B)/B; the paper has none
    least_threshold: float = 0.1  # Otsu's method finds a foreground even in a photo with no fruit
    seam_depth: float = 0.2  # how much darker than its surroundings the shadow between two fruit is; 1 cuts none
    seam_blur_px: float = 1.8
    largest_hole_px: int = 150  # larger ones are the gaps in a bunch
    opening_px: int = 9

    def __call__(self, image: Rgb) -> Mask:
        """Otsu's threshold on the chromatic map, with holes filled, and specks and twigs removed by opening."""
        levels = (255 * np.sqrt(self.chromatic_map(self.even_out_light(image)))).astype(np.uint8)
        threshold = max(cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[0], 255 * np.sqrt(self.least_threshold))
        mask = remove_small_holes((levels > threshold) & ~self.seams(image), max_size=self.largest_hole_px)
        return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, disc(self.opening_px))

    def even_out_light(self, image: Rgb) -> Rgb:
        """CLAHE on the V of HSV, so that hue and saturation stay."""
        if not self.clahe_tiles:
            return image
        hsv = cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL)
        hsv[..., 2] = cv2.createCLAHE(OPENCV_CLIP * self.clahe_clip, (self.clahe_tiles,) * 2).apply(hsv[..., 2])
        return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL)

    def chromatic_map(self, image: Rgb) -> Array:
        """(R − B)/B, from 0 to 1. Sunlit leaves are also short of blue, so (R − G)/G is averaged in."""
        red, green, blue = cv2.split(cv2.GaussianBlur(image, (0, 0), 1.2).astype(np.float32))
        over_blue = np.minimum((red - blue) / (blue + self.dark_level), 1)
        over_green = (red - green) / (green + self.dark_level)
        return np.clip((over_blue + self.green_weight * over_green) / (1 + self.green_weight), 0, 1)

    def seams(self, image: Rgb) -> Array:
        """The narrow shadows where fruit touches fruit. The skin's own pattern is finer, and is blurred away first."""
        red = cv2.GaussianBlur(image[..., 0], (0, 0), self.seam_blur_px)
        return red < (1 - self.seam_depth) * cv2.morphologyEx(red, cv2.MORPH_CLOSE, disc(15))


def disc(across_px: int) -> Mask:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (across_px, across_px))
