"""Splitting arrays."""

import numpy as np

from detection.arrays import Array


def grouped(values: Array, groups: int) -> list[Array]:
    """The indices that hold each value from 0 on."""
    order = np.argsort(values, kind="stable")
    return np.split(order, np.searchsorted(values[order], np.arange(groups + 1)))[1:-1]
