"""Fitting to a few labelled photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from tqdm import tqdm

from detection.acc_pca.boundaries import Boundary
from detection.acc_pca.contrast import Filter
from detection.acc_pca.detector import AccPca, smoothed, targets, working
from detection.acc_pca.pca import Axes
from detection.arrays import Array, Boxes, Rgb
from detection.errors import BadInput
from detection.labels import Labelled
from detection.model_file import Model
from detection.scoring import best_cut, located_f1

FILTERS = [Filter(0.6, surround) for surround in (0, 6, 20)]
SMOOTHINGS_PX = (0, 1, 2, 3.5)
LEAST_AREAS_PX = (4, 8, 16, 32, 64, 128, 256)
SAMPLES, FOLDS, MOST_PHOTOS = 20_000, 5, 60


@dataclass(frozen=True)
class Outlined:
    """A photo at the working size, with its labels."""

    image: Rgb
    truth: Array
    boxes: Boxes

    @classmethod
    def of(cls, labelled: Labelled) -> Self:
        image = working(photo := labelled.photo())
        scale = image.shape[1] / photo.width
        return cls(image, labelled.mask(image.shape[:2], scale) > 0, labelled.boxes * scale)


def fit(photos: Sequence[Outlined], kind: str = "quadric", filters: Sequence[Filter] = FILTERS) -> AccPca:
    """A careless filter does harm, so it is the one that does best on each photo when fitted to the others."""
    truth = np.concatenate([photo.truth.ravel() for photo in photos])
    if min(truth.sum(), (~truth).sum()) < 200:
        raise BadInput("Training needs more labelled targets than that, and some background around them.")
    chosen = np.random.default_rng(0).choice(len(truth), min(SAMPLES, len(truth)), replace=False)
    folds = np.repeat(np.arange(len(photos)) % FOLDS, [photo.truth.size for photo in photos])[chosen]
    is_target = truth[chosen]

    def sampled(contrast: Filter) -> Array:
        return np.concatenate([contrast(photo.image).reshape(-1, len(contrast.names)) for photo in photos])[chosen]

    def f1_on_unseen(contrast: Filter) -> float:
        samples, scores = sampled(contrast), np.zeros(len(chosen))
        for fold in np.unique(folds):
            others = folds != fold
            if min(is_target[others].sum(), (~is_target[others]).sum()) < 20:  # nothing else to learn from
                others = np.ones_like(others)
            fitted = bounded(contrast, kind, samples[others], is_target[others])
            scores[folds == fold] = fitted.boundary.scores(fitted.axes.standard(samples[folds == fold]))
        return best_cut(scores, is_target)[0]

    contrast = max(tqdm(filters, "Trying filters", disable=None, leave=False), key=f1_on_unseen)
    return sized(bounded(contrast, kind, sampled(contrast), is_target), photos, truth)


def bounded(contrast: Filter, kind: str, samples: Array, is_target: Array) -> AccPca:
    axes = Axes.of(samples[is_target])
    return AccPca(contrast, axes, Boundary.fit(kind, axes.standard(samples), is_target))


def sized(found: AccPca, photos: Sequence[Outlined], truth: Array) -> AccPca:
    """With the smoothing and threshold that give the best masks, and the least area that best locates targets."""
    raw = [found.scores(photo.image) for photo in photos]
    cuts = {
        px: best_cut(np.concatenate([smoothed(s, px).ravel() for s in raw])[::7], truth[::7]) for px in SMOOTHINGS_PX
    }
    smoothing_px = max(cuts, key=cuts.__getitem__)
    threshold, scores = cuts[smoothing_px][1], [smoothed(s, smoothing_px) for s in raw]
    return replace(
        found, smoothing_px=smoothing_px, threshold=threshold, least_area_px=least_area(scores, threshold, photos)
    )


def least_area(scores: Sequence[Array], threshold: float, photos: Sequence[Outlined]) -> float:
    labels = [photo.boxes for photo in photos]
    return max(LEAST_AREAS_PX, key=lambda area: located_f1([targets(s, threshold, area) for s in scores], labels))


def refit(photos: Sequence[Labelled], start: Model, steps: int) -> Model:
    """It is solved afresh, so it takes only its method and crop from `start`, and no steps."""
    return replace(
        start, arrays=fit([Outlined.of(photo) for photo in photos[:: 1 + (len(photos) - 1) // MOST_PHOTOS]]).arrays()
    )
