"""Detections against labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from detection import boxes
from detection.arrays import Array, Boxes
from detection.detections import Detections

MATCH_IOU = 0.3  # people draw boxes loosely, and the job is counting


def matches(found: Detections, labels: Boxes, least_iou: float = MATCH_IOU) -> Array:
    """For each detection, the index of its label or -1. The surest takes the free label that it overlaps most."""
    matched = np.full(len(found), -1)
    free = np.ones(len(labels), bool)
    for index in np.argsort(-found.scores, kind="stable") if len(labels) else []:
        overlap = boxes.overlaps(found.boxes[index : index + 1], labels)[0] * free
        if overlap.max() >= least_iou:
            matched[index] = overlap.argmax()
            free[matched[index]] = False
    return matched


def without_distant(found: Detections, labels: Boxes) -> Detections:
    """For photos where only near fruit was labelled: leaves out fruit under half the smallest label's side."""
    return found[found.sides >= boxes.sides(labels).min() / 2] if len(labels) else found


@dataclass(frozen=True)
class Score:
    """Shares are percentages, and None where there is nothing to divide by."""

    photos: int
    labelled: int
    found: int
    correct: int
    count_error_per_photo: float

    @classmethod
    def of(cls, found: Sequence[Detections], labels: Sequence[Boxes], least_iou: float = MATCH_IOU) -> Self:
        pairs = list(zip(found, labels, strict=True))
        return cls(
            photos=len(pairs),
            labelled=sum(map(len, labels)),
            found=sum(map(len, found)),
            correct=sum(int((matches(ours, theirs, least_iou) >= 0).sum()) for ours, theirs in pairs),
            count_error_per_photo=float(np.mean([abs(len(ours) - len(theirs)) for ours, theirs in pairs])),
        )

    @property
    def precision(self) -> float | None:
        return percent(self.correct, self.found)

    @property
    def recall(self) -> float | None:
        return percent(self.correct, self.labelled)

    @property
    def f1(self) -> float | None:
        return percent(2 * self.correct, self.found + self.labelled)

    @property
    def count_error(self) -> float | None:
        """Of the total: negative if too few were found."""
        return percent(self.found - self.labelled, self.labelled)

    def figures(self) -> dict[str, float | None]:
        return vars(self) | {name: getattr(self, name) for name in ("precision", "recall", "f1", "count_error")}

    def __str__(self) -> str:
        shares = {"precision": self.precision, "recall": self.recall, "F1": self.f1, "count error": self.count_error}
        return ", ".join(f"{name} {'n/a' if share is None else f'{share:.1f}%'}" for name, share in shares.items())


def percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


def best_threshold(found: Sequence[Detections], labels: Sequence[Boxes], choices: Array) -> float:
    """The least score to count that gives the best F1."""
    scores = [Score.of([fruit[fruit.scores >= least] for fruit in found], labels).f1 or 0 for least in choices]
    return float(choices[np.argmax(scores)])
