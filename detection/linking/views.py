"""All that linking needs to know of a frame."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from detection import boxes
from detection.arrays import Array, Rgb
from detection.detections import Detections
from detection.linking.features import comparable, looks, reduced, spots

LONG_SIDE = 1000
STORED_PARTS = 16  # of a thousandth
FEATURE = np.dtype([("at", "<i2", 2), ("look", "u1", 32)])


@dataclass(frozen=True)
class View:
    width: int  # of the upright frame, in whose pixels `fruit` is
    height: int
    fruit: Detections
    features: Array  # of FEATURE: one for each fruit, and then spots

    @classmethod
    def of(cls, image: Rgb, fruit: Detections, width: int, height: int) -> Self:
        """`image` is the frame at about 1,000 px."""
        grey = reduced(image)
        scale = grey.shape[1] / width
        points = np.vstack([boxes.centres(fruit.boxes) * scale, spots(grey)])
        features = np.zeros(len(points), FEATURE)
        features["at"] = (points / scale - (width / 2, height / 2)) * LONG_SIDE * STORED_PARTS / max(width, height)
        features["look"] = looks(grey, points)
        return cls(width, height, fruit, features)

    @classmethod
    def unpack(cls, packed: bytes | memoryview, fruit: Detections, width: int, height: int) -> Self:
        return cls(width, height, fruit, np.frombuffer(packed, FEATURE))

    def pack(self) -> bytes:
        """The stored form of its features: x and y in sixteenths, as little-endian 16-bit integers, then the look."""
        return self.features.tobytes()

    @cached_property
    def places(self) -> Array:
        return self.features["at"] / STORED_PARTS

    @cached_property
    def looks(self) -> Array:
        return comparable(self.features["look"])

    @cached_property
    def fruit_sides(self) -> Array:
        return self.fruit.sides * LONG_SIDE / max(self.width, self.height)

    @property
    def half(self) -> Array:
        return np.array([self.width, self.height]) * LONG_SIDE / max(self.width, self.height) / 2


class ViewsOnDemand(Sequence[View]):
    """A long pass's views, of which only the latest used are in memory."""

    def __init__(self, keys: Sequence[int], load: Callable[[int], View]) -> None:
        """`keys` may go on growing."""
        self._keys, self._load = keys, lru_cache(maxsize=32)(load)

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, index: int) -> View:  # type: ignore[override]
        return self._load(self._keys[index])


def is_inside(places: Array, half: Array, margin: Array | float) -> Array:
    """Which places are inside a frame by that margin, given half its width and height."""
    return np.all(np.abs(places[:, :2]) <= half - np.reshape(margin, (-1, 1)), axis=1)
