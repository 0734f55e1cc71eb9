"""Test photos sorted as Guo and others sort theirs: by light, and their fruit by state."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from detection.arrays import Array, Mask
from detection.guo2019.achc import State
from detection.guo2019.foreground import disc
from detection.labels import Labelled
from detection.training.examples import Example
from detection.training.public_sets import unstretched

LIGHTS = ("well lit", "weak", "overexposed")


@dataclass(frozen=True)
class Case:
    example: Example
    truth: Mask
    states: Array

    @classmethod
    def of(cls, labelled: Labelled) -> Self:
        stored = Example.of(labelled)
        example, shape = unstretched(stored), stored.pixels.shape
        each = [
            Labelled(labelled.path, box[None], [outline]).mask(shape)
            for box, outline in zip(labelled.boxes, labelled.outlines, strict=True)
        ]
        truth = cv2.resize(labelled.mask(shape), example.pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST)
        covering = np.sum(each, axis=0)
        return cls(example, truth, np.array([state_of(mask, covering > mask) for mask in each]))

    @property
    def light(self) -> str:
        """Overexposed if a twentieth of it is burnt out; else weak if its mean V is under 40%."""
        value = self.example.pixels.max(2)
        return "overexposed" if (value >= 250).mean() > 0.05 else "weak" if value.mean() < 0.4 * 255 else "well lit"


def state_of(fruit: Mask, others: Array) -> State:
    """Overlapped if its outline touches another's; else occluded if it is in pieces or has a bite out of it."""
    if (cv2.dilate(fruit, disc(5)).astype(bool) & others).any():
        return State.OVERLAPPED
    hull = cv2.fillConvexPoly(np.zeros_like(fruit), cv2.convexHull(cv2.findNonZero(fruit)), 1)
    return State.OCCLUDED if fruit.sum() < 0.93 * hull.sum() else State.SINGLE
