"""Common ways to segment by colour, each fitted to the same few photos as ACC/PCA and at its best on them."""

from collections.abc import Callable, Sequence
from functools import partial

import cv2
import numpy as np
from sklearn.cluster import KMeans

from detection.acc_pca.fitting import Outlined
from detection.acc_pca.pca import Axes
from detection.arrays import Array, Rgb
from detection.scoring import best_cut

Rule = Callable[[Rgb], Array]  # each pixel's score; above 0 is target
Scorer = Callable[[Array], Array]  # (n, 3) pixels to scores


def pixels_of(image: Rgb, space: int | None) -> Array:
    blurred = cv2.GaussianBlur(image, (0, 0), 0.7)
    return (blurred if space is None else cv2.cvtColor(blurred, space)).reshape(-1, 3).astype(np.float32)


def fitted(learn: Callable[[Array, Array], Scorer], space: int | None, photos: Sequence[Outlined]) -> Rule:
    samples = np.concatenate([pixels_of(photo.image, space) for photo in photos])[::11]
    is_target = np.concatenate([photo.truth.ravel() for photo in photos])[::11]
    score = learn(samples, is_target)
    threshold = best_cut(score(samples), is_target)[1]
    return lambda image: score(pixels_of(image, space)).reshape(image.shape[:2]) - threshold


def ranges(samples: Array, is_target: Array) -> Scorer:
    """A lower and an upper limit on each channel, each moved in turn to where F1 is best."""
    limits = np.array([(-1.0, 256.0)] * 3)

    def inside(points: Array) -> Array:
        return np.asarray(cv2.inRange(points[None], limits[:, 0], limits[:, 1]))[0] / 255

    def f1(channel: int, end: int, value: float) -> float:
        limits[channel, end] = value
        found = inside(samples)
        return found[is_target].sum() / (found.sum() + is_target.sum())

    for _, channel, end in np.ndindex(2, 3, 2):
        choices = [limits[channel, end], *np.percentile(samples[is_target, channel], np.arange(0, 101, 4))]
        limits[channel, end] = max(choices, key=partial(f1, channel, end))
    return inside


def excess_green(samples: Array, is_target: Array) -> Scorer:
    return lambda points: points @ np.array([-1, 2, -1]) / (points @ np.ones(3) + 1)


def k_means(samples: Array, is_target: Array) -> Scorer:
    """Eight clusters, each scored by its share of target."""
    clusters = KMeans(8, random_state=0).fit(samples)
    shares = np.bincount(clusters.labels_, is_target) / np.bincount(clusters.labels_)
    return lambda points: shares[clusters.predict(points)]


def plain_pca(samples: Array, is_target: Array) -> Scorer:
    """A box on the principal axes of the target's RGB."""
    axes = Axes.of(samples[is_target])
    return lambda points: -np.maximum.reduce(list(np.abs(axes.standard(points)).T))


RULES = {
    "HSV thresholds": partial(fitted, ranges, cv2.COLOR_RGB2HSV),
    "Lab thresholds": partial(fitted, ranges, cv2.COLOR_RGB2Lab),
    "excess green": partial(fitted, excess_green, None),
    "k-means": partial(fitted, k_means, cv2.COLOR_RGB2Lab),
    "plain PCA": partial(fitted, plain_pca, None),
}
