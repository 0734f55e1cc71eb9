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


def located_f1(found: Sequence[Detections], labels: Sequence[Boxes]) -> float:
    """F1 of places rather than boxes: a detection is right if its centre is in a label that no surer one took."""
    correct = 0
    for fruit, truth in zip(found, labels, strict=True):
        free = np.ones(len(truth), bool)
        for centre in boxes.centres(fruit.boxes)[np.argsort(-fruit.scores, kind="stable")]:
            offsets = np.abs(centre - boxes.centres(truth))
            if (holds := free & (offsets <= truth[:, 2:] / 2).all(1)).any():
                free[np.where(holds, offsets.sum(1), np.inf).argmin()] = False
                correct += 1
    return percent(2 * correct, sum(map(len, found)) + sum(map(len, labels))) or 0


def best_cut(scores: Array, is_target: Array) -> tuple[float, float]:
    """The best F1 of pixels that a threshold on their scores gives, and that threshold."""
    order = np.argsort(-scores)
    f1 = 200 * np.cumsum(is_target[order]) / (np.arange(1, len(order) + 1) + is_target.sum())
    f1[:-1][np.diff(scores[order]) == 0] = 0  # a threshold can't part equal scores
    return float(f1.max()), float(scores[order[f1.argmax()]] - 1e-5)
