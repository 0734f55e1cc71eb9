"""Section 3.1: which pixels may be fruit."""

from dataclasses import dataclass

import cv2
import numpy as np
from skimage.morphology import remove_small_holes

from detection.arrays import Array, Mask, Rgb

CLAHE_TILES = (10, 10)
CLAHE_CLIP = 4.8  # OpenCV's equivalent of MATLAB's 0.015


@dataclass(frozen=True)
class Segmentation:
    dark_level: float = 60  # added to each denominator, which the paper lets reach zero
    green_weight: float = 4  # of (R − G)/G beside (R − B)/B; the paper has none
    least_threshold: float = 0.1  # Otsu's method finds a foreground even in a photo with no fruit
    opening_px: int = 9
    largest_hole_px: int = 150  # larger ones are the gaps in a bunch
    seam_depth: float = 0.2  # how much darker than its surroundings the shadow between two fruit is; 1 cuts none


def even_out_light(image: Rgb) -> Rgb:
    """CLAHE on the V of HSV, so that hue and saturation stay."""
    hsv = cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL)
    hsv[..., 2] = cv2.createCLAHE(CLAHE_CLIP, CLAHE_TILES).apply(hsv[..., 2])
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL)


def chromatic_map(image: Rgb, settings: Segmentation) -> Array:
    """(R − B)/B, from 0 to 1. Sunlit leaves are also short of blue, so (R − G)/G is averaged in."""
    red, green, blue = cv2.split(cv2.GaussianBlur(image, (0, 0), 1.2).astype(np.float32))
    over_blue = np.minimum((red - blue) / (blue + settings.dark_level), 1)
    over_green = (red - green) / (green + settings.dark_level)
    return np.asarray(np.clip((over_blue + settings.green_weight * over_green) / (1 + settings.green_weight), 0, 1))


def seams(image: Rgb, depth: float) -> Array:
    """The narrow shadows where fruit touches fruit. The skin's own pattern is finer, and is blurred away first."""
    red = cv2.GaussianBlur(image[..., 0], (0, 0), 1.8)
    around = cv2.morphologyEx(red, cv2.MORPH_CLOSE, disc(15))
    return np.asarray(red < (1 - depth) * around)


def segment(image: Rgb, settings: Segmentation) -> Mask:
    """Otsu's threshold on the chromatic map, with holes filled, and specks and twigs removed by opening."""
    levels = (255 * np.sqrt(chromatic_map(even_out_light(image), settings))).astype(np.uint8)
    threshold = cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[0]
    mask = (levels > max(threshold, 255 * np.sqrt(settings.least_threshold))) & ~seams(image, settings.seam_depth)
    return cv2.morphologyEx(
        remove_small_holes(mask, max_size=settings.largest_hole_px).view(np.uint8),
        cv2.MORPH_OPEN,
        disc(settings.opening_px),
    )


def disc(across_px: int) -> Mask:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (across_px, across_px))
