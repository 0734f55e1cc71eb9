"""Figure 3: from a photo to its fruit."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.special import expit

from detection import boxes
from detection.arrays import Array, Boxes, Rgb
from detection.detections import Detections
from detection.guo2019 import achc, pcevp
from detection.guo2019.foreground import Segmentation, segment
from detection.guo2019.regions import Circle, Region, regions
from detection.guo2019.texture import FEATURES, MOST, Classifier, histograms
from detection.model_file import Model
from detection.pictures import Picture, Pixels
from detection.ripeness import skin_colour

TEXTURE_SIDE_PX, SHAPE_SIDE_PX = 1024, 512
SIZE_RANGE = (0.018, 0.9)  # of the photo's long side
LEAST_OF_TYPICAL = 0.45
REPEAT_IOU = 0.3


def extract(parts: list[Region]) -> list[Circle]:
    """Section 3.2: a circle for each fruit."""
    return [
        circle
        for group in achc.judge(parts)
        for circle in (pcevp.split(group.regions[0]) if group.state is achc.State.OVERLAPPED else [group.circle])
    ]


def candidates(image: Rgb, settings: Segmentation) -> Boxes:
    """What may be fruit by its colour, shape and size."""
    small = Pixels(image).pixels(SHAPE_SIDE_PX)
    foreground = segment(small, settings)
    circles = np.array(extract(regions(foreground))).reshape(-1, 3)
    across = 2 * circles[:, 2] / max(small.shape)
    circles = circles[(across > SIZE_RANGE[0]) & (across < SIZE_RANGE[1])]
    return boxes.around(circles[:, :2] + 0.5, 2 * circles[:, [2, 2]]) * image.shape[1] / small.shape[1]


def size_gate(fruit: Detections) -> Array:
    """The paper's 800 to 1,700 px are for one distance. Here the photo's own fruit sets the scale."""
    if not len(fruit):
        return np.zeros(0, bool)
    typical = np.quantile(fruit.sides, 0.5, weights=fruit.sides * fruit.scores, method="inverted_cdf")
    return np.asarray(fruit.sides >= LEAST_OF_TYPICAL * typical)


@dataclass(frozen=True)
class Guo2019:
    classifier: Classifier
    segmentation: Segmentation = field(default_factory=Segmentation)

    @classmethod
    def of(cls, model: Model) -> Self:
        return cls(Classifier(model.shaped("table", (FEATURES, MOST + 1))))

    def detect(self, picture: Picture) -> Detections:
        image = picture.pixels(TEXTURE_SIDE_PX)
        maybe = candidates(image, self.segmentation)
        scores = expit(2 * self.classifier.margins(histograms(image, maybe)))
        fruit = Detections.of(maybe, scores, skin_colour(image, maybe))[scores > 0.5].without_repeats(REPEAT_IOU)
        scale = picture.width / image.shape[1]
        return fruit[size_gate(fruit)].scaled(scale, scale).clipped(picture.width, picture.height)
