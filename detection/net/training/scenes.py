"""Squares cut from labelled photos, at any scale."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from detection import boxes
from detection.arrays import Array, Boxes, Rgb
from detection.pictures import resized
from detection.training.examples import Example

SIDE_PX = 160
BARELY_VISIBLE = 0.05


@dataclass(frozen=True)
class Scene:
    pixels: Rgb
    boxes: Boxes
    visible: Array  # the share of each fruit that is in the picture and not covered

    def covered_by(self, mask: Array) -> Self:
        """The same pixels, with fruit under the mask (0 to 1) that much hidden, and its box drawn round the rest."""
        shown, visible, clear = self.boxes.copy(), self.visible.copy(), (mask < 0.5).view(np.uint8)
        for index, (x, y, width, height) in enumerate(boxes.clipped(self.boxes, SIDE_PX, SIDE_PX).astype(int)):
            window = clear[y : y + height + 1, x : x + width + 1]
            if not window.all():
                skin = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, window.shape[::-1])
                rest = cv2.bitwise_and(skin, window)
                visible[index] *= cv2.countNonZero(rest) / cv2.countNonZero(skin)
                shown[index] = np.add(cv2.boundingRect(rest), (x, y, 0, 0))
        return replace(self, boxes=shown[visible > 0], visible=visible[visible > 0])

    def unjudged(self) -> Self:
        """With fruit that it is neither right nor wrong to mark."""
        return replace(self, visible=np.minimum(self.visible, 2 * BARELY_VISIBLE))

    def under(self, top: "Scene", mask: Array) -> "Scene":
        """`top` laid over this scene where the mask is set."""
        below = self.covered_by(mask)
        return Scene(
            mixed(below.pixels, top.pixels, mask),
            np.vstack([below.boxes, top.boxes]),
            np.concatenate([below.visible, top.visible]),
        )


@dataclass(frozen=True)
class Source(Example):
    """An example to cut scenes from."""

    @classmethod
    def all_of(cls, examples: Iterable[Example]) -> list[Self]:
        return [cls(example.pixels, example.boxes) for example in examples]

    @cached_property
    def halvings(self) -> list[Rgb]:
        height, width = self.pixels.shape[:2]
        return [resized(self.pixels, (max(1, width >> level), max(1, height >> level))) for level in range(6)]

    @cached_property
    def fruit_px(self) -> float:
        return float(np.median(boxes.sides(self.boxes))) if len(self.boxes) else 60.0

    def cut(self, scale: float, random: Generator, on_fruit: float = 0.7) -> tuple[Scene, Array]:
        """A square at `scale`, tilted, stretched and perhaps mirrored; and the mask of what the photo fills."""
        size = np.array(self.pixels.shape[1::-1])
        reach = np.minimum(SIDE_PX / 2 / scale, size / 2)
        if len(self.boxes) and random.random() < on_fruit:
            middle = random.choice(boxes.centres(self.boxes)) + random.uniform(-0.8, 0.8, 2) * reach
        else:
            middle = random.uniform(0, size)
        stretch = np.exp(random.normal(0.03, 0.08))
        linear = scale * np.diag([random.choice([-1, 1]) / stretch, stretch]) @ rotation(random.normal(0, 0.2))
        slack = np.maximum(SIDE_PX - size * scale, 0) / 2
        shift = SIDE_PX / 2 + random.uniform(-slack, slack) - linear @ np.clip(middle, reach, size - reach)

        image = self.halvings[int(np.clip(-np.log2(scale) + 0.25, 0, 5))]
        held = linear * size / image.shape[1::-1]
        matrix = np.column_stack([held, shift + held.sum(1) / 2 - 0.5])  # OpenCV counts from pixel centres
        pixels = cv2.warpAffine(image, matrix, (SIDE_PX, SIDE_PX), borderMode=cv2.BORDER_REPLICATE)
        corners = (np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size) @ linear.T + shift
        filled = np.zeros((SIDE_PX, SIDE_PX), np.float32)
        cv2.fillConvexPoly(filled, corners.round().astype(np.int32), 1)

        # Fruit is an ellipse, so its box doesn't grow with the tilt as a rectangle's would.
        moved = boxes.around(
            boxes.centres(self.boxes) @ linear.T + shift, np.sqrt(self.boxes[:, 2:] ** 2 @ linear.T**2)
        )
        inside = boxes.clipped(moved, SIDE_PX, SIDE_PX)
        visible = boxes.areas(inside) / boxes.areas(moved)
        return Scene(pixels, inside[visible > 0], visible[visible > 0]), filled


def rotation(angle: float) -> Array:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def mixed(below: Rgb, above: Rgb, share: Array) -> Rgb:
    return cv2.blendLinear(above, below, share, 1 - share)


def log_uniform(low: float, high: float, random: Generator) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def patches(random: Generator, across: int) -> Array:
    """Smooth noise of about 0 to 1 over a scene, with `across` blobs a side."""
    return cv2.resize(random.random((across, across), np.float32), (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_CUBIC)
