"""Filling in the trees that were not scanned from those that were.

Missed trees come in patches, and a crop varies in patches too, so this is kriging. It works on a grid of cells, which
keeps it quick, and averages over how far and how strongly neighbours are alike, which few cells can't tell exactly.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from detection.arrays import Array

MOST_CELLS, TREES_A_CELL, LEAST_SCANNED = 150, 3, 12
PATCHES = 3  # degrees of freedom: however many trees it has, a block has few patches to learn from
REACHES = (0.02, 0.04, 0.08, 0.17)  # of the block's length
STRENGTHS = np.geomspace(0.01, 30, 14)  # the variance between cells, over that within one


class Filled(NamedTuple):
    fruit: float  # on all the unscanned trees together
    variance: float
    freedom: float


def filled(fruit: Array, places: Array) -> Filled:
    """`fruit` is NaN for each unscanned tree. With no `places`, the scanned trees are taken as a random sample."""
    known = ~np.isnan(fruit)
    scanned, missed = int(known.sum()), int((~known).sum())
    if not missed or scanned < 2:
        return Filled(missed * float(fruit[known].mean()), np.nan if missed else 0, 1)
    if np.isnan(places).any() or scanned < LEAST_SCANNED or not np.ptp(places, 0).any() or not np.ptp(fruit[known]):
        return Filled(
            missed * float(fruit[known].mean()), fruit[known].var(ddof=1) * missed * (1 + missed / scanned), scanned - 1
        )
    cells, centres = cells_of(places, min(MOST_CELLS, len(fruit) // TREES_A_CELL))
    counts, wanted = (np.bincount(cells[which], minlength=len(centres)) for which in (known, ~known))
    seen = counts > 0
    means = np.bincount(cells[known], fruit[known], len(centres)) / np.maximum(counts, 1)
    within = ((fruit[known] - means[cells[known]]) ** 2).sum()
    distances, roots = cdist(centres, centres), np.sqrt(counts[seen])

    likelihoods, totals, variances = [], [], []
    for reach in REACHES:
        apart = distances / (reach * distances.max())
        alike = (1 + apart + apart**2 / 3) * np.exp(-apart)  # Matérn 5/2
        scales, axes = np.linalg.eigh(alike[np.ix_(seen, seen)] * roots * roots[:, None])
        ones, values, targets = (axes.T @ (roots * vector) for vector in (1, means[seen], alike[seen] @ wanted))
        weights = 1 / (1 + STRENGTHS[:, None] * scales)
        sureness = weights @ ones**2
        level = weights @ (ones * values) / sureness
        left = values - level[:, None] * ones
        scatter = ((weights * left**2).sum(1) + within) / (scanned - 1)
        likelihoods += [(np.log(weights).sum(1) - np.log(sureness) - (scanned - 1) * np.log(scatter)) / 2]
        totals += [missed * level + STRENGTHS * ((weights * left) @ targets)]
        of_patches = STRENGTHS * (wanted @ alike @ wanted) - STRENGTHS**2 * (weights @ targets**2)
        of_level = (missed - STRENGTHS * (weights @ (ones * targets))) ** 2 / sureness
        variances += [scatter * (missed + of_patches + of_level)]
    beliefs = np.exp(np.ravel(likelihoods) - np.max(likelihoods))
    total = np.average(np.ravel(totals), weights=beliefs)
    variance = np.average(np.ravel(variances) + (np.ravel(totals) - total) ** 2, weights=beliefs)
    return Filled(max(float(total), 0), float(variance), min(scanned - 1, PATCHES))


def cells_of(places: Array, count: int) -> tuple[Array, Array]:
    """Each tree's cell, and each cell's centre. The grid is made finer until about `count` cells hold trees."""
    corner, side = places.min(0), np.ptp(places, 0).max() * 1.001 / 2
    while True:
        cells = np.unique((places - corner) // side @ (1 << 26, 1), return_inverse=True)[1]
        if cells.max() + 1 > count / 2 or side < 1e-4 * np.ptp(places, 0).max():
            return cells, np.column_stack([np.bincount(cells, axis) / np.bincount(cells) for axis in places.T])
        side /= np.sqrt(2) if cells.max() > count / 8 else 2
