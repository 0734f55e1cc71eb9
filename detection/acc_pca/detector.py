"""From a photo to the mask of its targets, and their places."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from detection.acc_pca.boundaries import KINDS, Boundary
from detection.acc_pca.contrast import WORKING_SIDE_PX, Filter
from detection.acc_pca.pca import Axes
from detection.arrays import Array, Mask, Rgb
from detection.crops import CROPS
from detection.detections import Detections
from detection.detectors import Detector, choose_model
from detection.errors import BadInput
from detection.model_file import Model
from detection.overlays import as_grey
from detection.pictures import Picture, Pixels, enlarged_mask


@dataclass(frozen=True)
class AccPca:
    """Lengths and areas are at the working size."""

    filter: Filter
    axes: Axes
    boundary: Boundary
    smoothing_px: float = 0
    threshold: float = 0
    least_area_px: float = 1

    @classmethod
    def of(cls, model: Model) -> Self:
        settings = model.shaped("settings", (9,)).tolist()
        contrast = Filter(settings[0], settings[1], settings[2], bool(settings[3]), bool(settings[4]))
        kind, smoothing_px, threshold, least_area_px = settings[5:]
        n = len(contrast.names)
        axes = Axes(model.shaped("mean", (n,)), model.shaped("rows", (n, n)), model.shaped("spread", (n,)))
        in_range = all(0 <= width <= WORKING_SIDE_PX for width in (*contrast[:2], smoothing_px))
        if not (n and in_range and kind in range(len(KINDS)) and min(contrast.centre_px, *axes.spread) > 0):
            raise BadInput("The model is damaged: its settings are out of range.")
        boundary = Boundary(KINDS[int(kind)], model.shaped("form", (n + 1, n + 1)))
        return cls(contrast, axes, boundary, smoothing_px, threshold, least_area_px)

    def arrays(self) -> dict[str, Array]:
        settings = [
            *self.filter,
            KINDS.index(self.boundary.kind),
            self.smoothing_px,
            self.threshold,
            self.least_area_px,
        ]
        return self.axes._asdict() | {"form": self.boundary.form, "settings": np.array(settings, np.float32)}

    def scores(self, image: Rgb) -> Array:
        """For an image at the working size: how like the target each pixel is."""
        features = self.filter(image)
        points = self.axes.standard(features.reshape(-1, features.shape[2]))
        return smoothed(self.boundary.scores(points).reshape(features.shape[:2]), self.smoothing_px)

    def segment(self, image: Rgb) -> Mask:
        """The mask at the image's own size."""
        return self.mask(Pixels(image))

    def mask(self, picture: Picture) -> Mask:
        return enlarged_mask((self.scores(working(picture)) > self.threshold).view(np.uint8), picture)

    def detect(self, picture: Picture) -> Detections:
        scores = self.scores(working(picture))
        found = targets(scores, self.threshold, self.least_area_px)
        return found.scaled(picture.width / scores.shape[1], picture.height / scores.shape[0])

    def stages(self, picture: Picture) -> dict[str, Rgb]:
        image = working(picture)
        features, scores = self.filter(image), self.scores(image)
        return {
            "photo": image,
            **{
                name: stretched(features[..., n])
                for n, name in enumerate(self.filter.names)
                if n >= 3 * self.filter.keeps_colour
            },
            "first-component": stretched(self.axes.project(features)[..., 0]),
            "score": stretched(scores),
            "mask": as_grey(scores > self.threshold),
        }


def load(model: Model) -> Detector:
    """Round fruit goes on to guo2019's later stages, with this as their foreground."""
    found = AccPca.of(model)
    if not CROPS[model.crop].is_fruit:
        return found
    from detection.guo2019.pipeline import Guo2019

    return replace(Guo2019.of(choose_model(crop=model.crop, method="guo2019")), segment=found.segment)


def working(picture: Picture) -> Rgb:
    return picture.pixels(WORKING_SIDE_PX)


def smoothed(scores: Array, sigma_px: float) -> Array:
    return cv2.GaussianBlur(scores, (0, 0), sigma_px) if sigma_px else scores


def targets(scores: Array, threshold: float, least_area_px: float) -> Detections:
    """A box round each connected part of the mask that is large enough. The further inside the boundary, the surer."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats((scores > threshold).view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    inside = np.bincount(labels.ravel(), (scores - threshold).ravel())[1:] / areas
    return Detections.of(stats[1:, :4], 1 - 0.5 * np.exp(-4 * inside), np.zeros(len(areas)))[areas >= least_area_px]


def stretched(values: Array) -> Rgb:
    low, high = np.percentile(values, (1, 99))
    return as_grey((values - low) / max(high - low, 1e-6))
