"""The one type that every detector returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from detection import boxes
from detection.arrays import Array, Boxes

STORED = np.dtype("<f4")


@dataclass(frozen=True)
class Detections:
    """Fruit in one image, a row each: x, y, width, height, score, ripeness."""

    rows: Array

    @classmethod
    def of(cls, found: Boxes, scores: Array, ripeness: Array) -> Self:
        return cls(np.column_stack([found, scores, ripeness]).astype(STORED))

    @classmethod
    def joined(cls, parts: Iterable["Detections"]) -> Self:
        return cls(np.vstack([np.empty((0, 6), STORED), *(part.rows for part in parts)]))

    @classmethod
    def unpack(cls, packed: bytes | memoryview) -> Self:
        return cls(np.frombuffer(packed, STORED).reshape(-1, 6))

    def pack(self) -> bytes:
        """The stored form: six little-endian 32-bit floats a fruit."""
        return self.rows.astype(STORED).tobytes()

    @property
    def boxes(self) -> Boxes:
        return self.rows[:, :4]

    @property
    def scores(self) -> Array:
        """How sure the detector is, from 0 to 1."""
        return self.rows[:, 4]

    @property
    def ripeness(self) -> Array:
        """From 0 for green to 1 for fully coloured."""
        return self.rows[:, 5]

    @property
    def sides(self) -> Array:
        return boxes.sides(self.boxes)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Array | np.bool) -> Self:
        return type(self)(self.rows[which])

    def with_boxes(self, moved: Boxes) -> Self:
        return self.of(moved, self.scores, self.ripeness)

    def scaled(self, x: float, y: float) -> Self:
        return self.with_boxes(self.boxes * (x, y, x, y))

    def clipped(self, width: int, height: int) -> Self:
        inside = self.with_boxes(boxes.clipped(self.boxes, width, height))
        return inside[inside.sides > 0]

    def without_repeats(self, overlap: float) -> Self:
        """Of boxes whose intersection over union is above `overlap`, only the surest. Surest first."""
        ranked, kept = self[np.argsort(-self.scores, kind="stable")], np.ones(len(self), bool)
        for surer, repeat in sorted(np.sort(boxes.overlapping_pairs(ranked.boxes, overlap)).tolist()):
            kept[repeat] &= not kept[surer]
        return ranked[kept]
