"""Which trees to count by hand, or to photograph."""

import zlib
from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from detection.arrays import Array

ADVISED_HAND_COUNTS, ADVISED_SURVEY = 12, 40
CANDIDATES, ROUNDS = 30, 2
IN_LINE = 8  # the cost of two trees in one row, or at one position
NEIGHBOURS = 8


def seeded(labels: Sequence[str]) -> np.random.Generator:
    """The same trees always give the same sample, and other trees another."""
    return np.random.default_rng(zlib.crc32("\n".join(labels).encode()))


def to_count(labels: Sequence[str], camera: Array, places: Array, count: int, counted: Array) -> Array:
    """The scanned trees that are yet to be counted. The list holds while people keep to it, so it can be printed."""
    scanned = np.flatnonzero(~np.isnan(camera)).tolist()
    order = np.array(
        sorted(scanned, key=labels.__getitem__), int
    )  # so that the order they are listed in changes nothing
    seed, is_counted = [labels[tree] for tree in order], np.isin(order, counted)
    chosen = choose(camera[order], places[order], count, np.zeros(0, int), seeded(seed))
    if is_counted[chosen].sum() < is_counted.sum():
        chosen = choose(camera[order], places[order], count, np.flatnonzero(is_counted), seeded(seed))
    return order[chosen[~is_counted[chosen]]]


def to_photograph(labels: Sequence[str], places: Array, count: int) -> Array:
    """For a survey of only some trees: one from each equal stretch of the way along the rows."""
    return to_count(labels, np.lexsort(np.nan_to_num(places).T[::-1]).argsort() * 1.0, places, count, np.zeros(0, int))


def choose(camera: Array, places: Array, count: int, counted: Array, random: np.random.Generator) -> Array:
    """Trees that bring those `counted` up to `count`, lightest first.

    One is drawn from each of `count` equal groups by camera count. Each is then swapped within its group until the
    sample is like the whole block: in its counts, its neighbours' counts, and where it stands. `places` is (n, 2).
    """
    count, trees = min(count, len(camera)), len(camera)
    if len(counted) >= count:
        return np.zeros(0, int)
    order = np.argsort(camera + random.random(trees) * 1e-3)
    order = order[~np.isin(order, counted)]
    ranks = np.searchsorted(np.sort(camera), camera[counted]) * count // trees
    open_groups = list(range(count))
    for group in ranks.tolist():
        open_groups.remove(min(open_groups, key=lambda other: abs(other - group)))
    if len(order) < count:
        open_groups = np.linspace(0, len(order) - 1, len(open_groups)).round().astype(int).tolist()
    ends = np.floor(np.linspace(0, len(order), min(count, len(order)) + 1) + 0.999 * random.random()).astype(int)
    groups = [random.permutation(order[ends[group] : ends[group + 1]])[:CANDIDATES] for group in open_groups]
    traits, chosen = traits_of(camera, places), np.array([*(group[0] for group in groups), *counted])
    for turn in np.concatenate([random.permutation(len(groups)) for _ in range(ROUNDS)]):
        others, candidates = np.delete(chosen, turn), groups[turn]
        unlike = ((traits[candidates] + traits[others].sum(0)) ** 2).sum(1)
        in_line = (places[candidates, None] == places[others]).sum((1, 2))
        chosen[turn] = candidates[np.argmin(unlike + IN_LINE * in_line)]
    return chosen[: len(groups)]


def traits_of(camera: Array, places: Array) -> Array:
    """Each with mean 0, and a spread by how much it matters."""
    traits = [2 * standard(camera), 0.7 * standard(standard(camera) ** 2)]
    if len(camera) > NEIGHBOURS and not np.isnan(places).any():
        across, along = standard(places[:, 0]), standard(places[:, 1])
        near = KDTree(places).query(places, NEIGHBOURS + 1)[1][:, 1:]
        traits += [across, along, standard(camera[near].mean(1))]
        traits += [0.7 * standard(trait) for trait in (across**2, along**2, across * along)]
    return np.column_stack(traits)


def standard(values: Array) -> Array:
    return (values - values.mean()) / (values.std() or 1)
