"""The three public sets behind the shipped models, each split by source photo."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from detection.labels import Labelled, read_labels
from detection.training.examples import Example
from detection.training.splitting import split

USUAL_ASPECT = 1.1  # height over width of a lychee


@dataclass(frozen=True)
class PublicSets:
    lychee: list[Labelled]
    other_fruit: list[Labelled]
    tea: list[Labelled]

    @classmethod
    def read(cls, folder: Path) -> tuple[Self, Self]:
        """The photos to train on, and those kept out."""
        lychee, other, tea = (
            read_labels(folder / name / "labels.json") for name in ("lychee-web", "other-fruit", "tea")
        )
        parts = [  # a tile is named for its photo, followed by its number or its four edges
            split(lychee),
            split(other, [tile.path.stem.rsplit("_", 1)[0] for tile in other]),
            split(tea, [tile.path.stem.rsplit("_", 4)[0] for tile in tea]),
        ]
        return cls(*(part[0] for part in parts)), cls(*(part[1] for part in parts))

    def lychee_examples(self) -> list[Example]:
        return [unstretched(Example.of(photo)) for photo in self.lychee]

    def foliage_examples(self) -> list[Example]:
        """The tea photos, as leaves with no fruit."""
        return [Example(photo.photo().pixels(), np.empty((0, 4))) for photo in self.tea]


def unstretched(example: Example) -> Example:
    """A photo that was squeezed into a square, widened until its fruit is as round as fruit is."""
    if not len(example.boxes):
        return example
    stretch = np.clip(np.median(example.boxes[:, 3] / example.boxes[:, 2]) / USUAL_ASPECT, 0.6, 1.8)
    x, y = max(stretch, 1), max(1 / stretch, 1)
    return Example(
        cv2.resize(example.pixels, None, fx=x, fy=y, interpolation=cv2.INTER_CUBIC), example.boxes * (x, y, x, y)
    )


def is_on_a_tree(example: Example) -> bool:
    """Leaves fill much of it: not a studio photo or a market stall."""
    hue, saturation, _ = cv2.split(cv2.cvtColor(example.pixels, cv2.COLOR_RGB2HSV))
    return bool(((hue > 25) & (hue < 100) & (saturation > 40)).mean() > 0.3)
