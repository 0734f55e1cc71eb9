"""Figure 3: from a photo to its fruit."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy.special import expit

from detection import boxes
from detection.arrays import Array, Boxes, Mask, Rgb
from detection.detections import Detections
from detection.guo2019 import achc, pcevp, rivals
from detection.guo2019.foreground import Segmentation
from detection.guo2019.regions import Circle, Region, regions
from detection.guo2019.texture import FEATURES, MOST, Classifier, histograms
from detection.model_file import Model
from detection.pictures import Picture, Pixels, enlarged_mask
from detection.ripeness import skin_colour

TEXTURE_SIDE_PX, SHAPE_SIDE_PX = 1024, 512
SIZE_RANGE = (0.018, 0.9)  # of the photo's long side
Extractor = Callable[[list[Region]], list[Circle]]


def achc_and_pcevp(parts: list[Region], least_notch: float = 0.3, **splitting: Any) -> list[Circle]:
    """Section 3.2, the paper's method A: a circle for each fruit."""
    return [
        circle
        for group in achc.judge(parts, least_notch)
        for circle in (
            pcevp.split(group.regions[0], **splitting) if group.state is achc.State.OVERLAPPED else [group.circle]
        )
    ]


EXTRACTORS: dict[str, Extractor] = {
    "guo2019": achc_and_pcevp,
    "hough": rivals.hough,
    "watershed": rivals.watershed,
    "edge-sampling": rivals.edge_sampling,
}


@dataclass(frozen=True)
class Guo2019:
    classifier: Classifier | None  # the paper's tables 2 and 3 are without it
    extract: Extractor = achc_and_pcevp
    segment: Callable[[Rgb], Mask] = field(default_factory=Segmentation)
    least_of_typical: float = 0.45
    repeat_iou: float = 0.3

    @classmethod
    def of(cls, model: Model) -> Self:
        return cls(Classifier(model.shaped("table", (FEATURES, MOST + 1))), EXTRACTORS[model.method])

    def detect(self, picture: Picture) -> Detections:
        image = picture.pixels(TEXTURE_SIDE_PX)
        maybe = self.candidates(image)
        scores = (
            expit(2 * self.classifier.margins(histograms(image, maybe))) if self.classifier else np.ones(len(maybe))
        )
        fruit = Detections.of(maybe, scores, skin_colour(image, maybe))[scores > 0.5].without_repeats(self.repeat_iou)
        scale = picture.width / image.shape[1]
        return fruit[self.size_gate(fruit)].scaled(scale, scale).clipped(picture.width, picture.height)

    def candidates(self, image: Rgb) -> Boxes:
        """What may be fruit by its colour and shape."""
        small = Pixels(image).pixels(SHAPE_SIDE_PX)
        circles = np.array(self.extract(regions(self.segment(small)))).reshape(-1, 3)
        across = 2 * circles[:, 2] / max(small.shape)
        circles = circles[(across > SIZE_RANGE[0]) & (across < SIZE_RANGE[1])]
        return boxes.around(circles[:, :2] + 0.5, 2 * circles[:, [2, 2]]) * image.shape[1] / small.shape[1]

    def size_gate(self, fruit: Detections) -> Array:
        """The paper's 800 to 1,700 px are for one distance. Here the photo's own fruit sets the scale."""
        if not len(fruit):
            return np.zeros(0, bool)
        typical = np.quantile(fruit.sides, 0.5, weights=fruit.sides * fruit.scores, method="inverted_cdf")
        return fruit.sides >= self.least_of_typical * typical

    def mask(self, picture: Picture) -> Mask:
        return enlarged_mask(self.segment(Pixels(picture.pixels(TEXTURE_SIDE_PX)).pixels(SHAPE_SIDE_PX)), picture)

    def stages(self, picture: Picture) -> dict[str, Rgb]:
        from detection.guo2019.stages import drawn

        return drawn(self, picture)
