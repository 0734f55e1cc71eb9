"""Geometry of boxes."""

import numpy as np

from detection.arrays import Array, Boxes


def around(centres: Array, sizes: Array) -> Boxes:
    """Boxes from (n, 2) centres and (n, 2) widths and heights."""
    return np.hstack([centres - sizes / 2, sizes])


def centres(boxes: Boxes) -> Array:
    return boxes[:, :2] + boxes[:, 2:] / 2


def areas(boxes: Boxes) -> Array:
    return boxes[:, 2] * boxes[:, 3]


def sides(boxes: Boxes) -> Array:
    """The side of the square with each box's area: how many pixels a fruit is across."""
    return np.sqrt(areas(boxes))


def clipped(boxes: Boxes, width: float, height: float) -> Boxes:
    start = np.clip(boxes[:, :2], 0, (width, height))
    end = np.clip(boxes[:, :2] + boxes[:, 2:], 0, (width, height))
    return np.hstack([start, end - start])


def shared_areas(first: Boxes, second: Boxes) -> Array:
    """The area common to every pair, of shape (len(first), len(second))."""

    def along(axis: int) -> Array:
        start = np.maximum.outer(first[:, axis], second[:, axis])
        end = np.minimum.outer(first[:, axis] + first[:, axis + 2], second[:, axis] + second[:, axis + 2])
        return np.maximum(end - start, 0)

    return along(0) * along(1)


def overlaps(first: Boxes, second: Boxes) -> Array:
    """Intersection over union of every pair, of shape (len(first), len(second))."""
    shared = shared_areas(first, second)
    return shared / np.maximum(np.add.outer(areas(first), areas(second)) - shared, 1e-9)


def overlapping_pairs(boxes: Boxes, overlap: float) -> Array:
    """Index pairs, (n, 2), whose intersection over union is above `overlap`.

    Only boxes that share columns are compared, since a whole tree has too many for every pair.
    """
    order = np.argsort(boxes[:, 0])
    starts, ends = boxes[order, :2], boxes[order, :2] + boxes[order, 2:]
    later = np.maximum(np.searchsorted(starts[:, 0], ends[:, 0]) - np.arange(len(boxes)) - 1, 0)
    first = np.repeat(np.arange(len(boxes)), later)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)
    level = (starts[first, 1] < ends[second, 1]) & (starts[second, 1] < ends[first, 1])
    first, second = first[level], second[level]
    shared = (np.minimum(ends[first], ends[second]) - np.maximum(starts[first], starts[second])).prod(1)
    pairs = order[np.column_stack([first, second])]
    return pairs[shared > overlap * (areas(boxes)[pairs].sum(1) - shared)]
