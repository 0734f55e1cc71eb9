"""Keeping photos out of training, so that a score on them is honest."""

from collections.abc import Sequence
from itertools import compress

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components

from detection.arrays import Array
from detection.errors import BadInput
from detection.labels import Labelled

ALIKE = 0.85  # correlation of thumbnails
KEPT_OUT_EVERY = 6


def look_alikes(photos: Sequence[Labelled]) -> Array:
    """A group number per photo, shared by copies that were resized, mirrored or saved again."""
    small = np.array([cv2.resize(p.photo().pixels(128), (24, 24), interpolation=cv2.INTER_AREA) for p in photos], "f")
    detail = np.array([image - cv2.blur(image, (7, 7)) for image in small])  # sky above grass is not a likeness
    detail /= np.sqrt(np.square(detail).sum((1, 2, 3), keepdims=True)) + 1e-6
    plain, mirrored = detail.reshape(len(photos), -1), detail[:, :, ::-1].reshape(len(photos), -1)
    return np.asarray(connected_components(np.maximum(plain @ plain.T, plain @ mirrored.T) > ALIKE, directed=False)[1])


def split(photos: Sequence[Labelled], sources: Sequence[str] = ()) -> tuple[list[Labelled], list[Labelled]]:
    """Photos to train on, and a sixth to keep out. Those of one source (by default, look-alikes) stay together."""
    groups = np.unique(sources, return_inverse=True)[1] if sources else look_alikes(photos)
    if groups.max() == 0:
        raise BadInput("Training needs at least two different photos, so that one can be kept out to score it.")
    kept_out = groups % KEPT_OUT_EVERY == 1
    return list(compress(photos, ~kept_out)), list(compress(photos, kept_out))
