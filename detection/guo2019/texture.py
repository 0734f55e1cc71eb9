"""Section 3.3: uniform LBP histograms, judged by an SVM with the histogram intersection kernel."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from skimage.feature import local_binary_pattern

from detection.arrays import Array, Boxes, Rgb
from detection.pictures import resized

PATCH_PX = 40  # the paper's fruit is 32 to 47 px across
RADII_PX = (1, 2)
PATTERNS = 59  # 58 uniform patterns of 8 neighbours, and one bin for all others
HUES, SATURATIONS = 18, 3
MOST = 255  # counts are capped, so that the kernel is a table
FEATURES = 2 * (len(RADII_PX) * PATTERNS + HUES * SATURATIONS)
ON_RIM = (np.hypot(*np.mgrid[:PATCH_PX, :PATCH_PX] - (PATCH_PX - 1) / 2) > 0.38 * PATCH_PX).astype(int)


def histograms(image: Rgb, candidates: Boxes) -> Array:
    """Counts of each pattern and colour, in the middle and on the rim of each box: (n, FEATURES) of uint8."""
    rows = np.zeros((len(candidates), FEATURES), np.uint8)
    for row, (x, y, width, height) in zip(rows, candidates, strict=True):
        window = cv2.getRectSubPix(
            image, (round(1.1 * width) + 1, round(1.1 * height) + 1), (float(x + width / 2), float(y + height / 2))
        )
        patch = resized(window, (PATCH_PX, PATCH_PX))
        grey, hsv = cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY), cv2.cvtColor(patch, cv2.COLOR_RGB2HSV_FULL).astype(int)
        codes = [(local_binary_pattern(grey, 8, radius, "nri_uniform").astype(int), PATTERNS) for radius in RADII_PX]
        codes.append((hsv[..., 0] * HUES // 256 * SATURATIONS + hsv[..., 1] * SATURATIONS // 256, HUES * SATURATIONS))
        row[:] = np.concatenate(
            [np.bincount((2 * code + ON_RIM).ravel(), minlength=2 * bins) for code, bins in codes]
        ).clip(max=MOST)
    return rows


def intersection_kernel(first: Array, second: Array) -> Array:
    """Equation 10 for every pair of histograms."""
    return np.array([np.minimum(histogram, second).sum(1, dtype=np.int32) for histogram in first], float)


@dataclass(frozen=True)
class Classifier:
    """The kernel is a sum over bins, so the SVM's answer is a sum of table entries, one for each bin's count."""

    table: Array  # (FEATURES, MOST + 1)

    @classmethod
    def fit(cls, samples: Array, is_fruit: Array, cost: float = 0.001) -> Self:
        from sklearn.svm import SVC

        svm = SVC(C=cost, kernel="precomputed", class_weight="balanced").fit(
            intersection_kernel(samples, samples), is_fruit
        )
        counts = np.arange(MOST + 1)
        table = np.array([svm.dual_coef_[0] @ np.minimum.outer(column, counts) for column in samples[svm.support_].T])
        return cls(table + svm.intercept_[0] / len(table))

    def margins(self, samples: Array) -> Array:
        """The SVM's decision values: above 0 for fruit."""
        return np.asarray(self.table[np.arange(samples.shape[1]), samples].sum(1))
