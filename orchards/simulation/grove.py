"""A simulated grove in three dimensions. Metres: x east, y north, z up."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from detection.arrays import Array

FRUIT_M = 0.034
SPRAY_M = 0.42  # a shoot with its leaves
SPRAYS_A_M2 = 15  # of a crown's surface
CROWN_CENTRE_M, CROWN_HALF_HEIGHT_M = 1.15, 0.75
BUNCH = 5
FALLEN_A_TREE = 12
SPRAY, TRUNK, HANGING, FALLEN = range(4)
THING = np.dtype([("at", float, 3), ("size_m", float), ("kind", int), ("tree", int), ("look", int), ("shade", float)])


@dataclass(frozen=True)
class Grove:
    labels: list[str]
    sites: Array  # (trees, 2): where each tree stands, or stood
    rows: Array  # each tree's row number from 1, or 0 where there are no rows
    is_missing: Array
    things: Array  # of THING. A fruit's shade is its ripeness, and a spray's is how well it is lit

    @property
    def fruit_by_tree(self) -> Array:
        return np.bincount(self.things["tree"][self.things["kind"] == HANGING], minlength=len(self.labels))


def plant(
    rows: int,
    per_row: int,
    seed: int,
    *,
    row_spacing_m: float = 3.6,
    tree_spacing_m: float = 2.2,
    crown_m: float = 0.9,
    fruit: int = 120,
    ripeness: float = 0.8,
    missing_share: float = 0.08,
    scatter_m: float = 0,
) -> Grove:
    """Rows run east from the origin, and are numbered northwards. With `scatter_m`, trees stand in no rows."""
    random = np.random.default_rng(seed)
    row, position = np.indices((rows, per_row)).reshape(2, -1)
    sites = np.column_stack([position * tree_spacing_m, row * row_spacing_m])
    sites += random.uniform(-scatter_m, scatter_m, sites.shape)
    is_missing = random.random(len(sites)) < missing_share
    trees = [
        grow(index, sites[index], crown_m * random.uniform(0.85, 1.15), fruit, ripeness, random)
        for index in np.flatnonzero(~is_missing).tolist()
    ]
    labels = [f"R{r + 1}-{p + 1:02}" for r, p in zip(row, position, strict=True)]
    return Grove(labels, sites, (row + 1) * (not scatter_m), is_missing, np.concatenate(trees))


def grow(tree: int, site: Array, crown_m: float, usual_fruit: int, ripeness: float, random: Generator) -> Array:
    """Leaves fill a crown's outer half. Bunches hang at its surface, some of them behind leaves."""
    centre, radii = np.array([*site, CROWN_CENTRE_M]), np.array([crown_m, crown_m, CROWN_HALF_HEIGHT_M])

    def in_crown(reach: Array) -> Array:
        directions = random.normal(size=(len(reach), 3))
        return centre + directions / np.linalg.norm(directions, axis=1, keepdims=True) * reach[:, None] * radii

    def things(kind: int, at: Array, size_m: float, shade: Array | float) -> Array:
        made = np.zeros(len(at), THING)
        made["at"], made["kind"], made["tree"], made["shade"] = at, kind, tree, np.clip(shade, 0, 1)
        made["size_m"], made["look"] = size_m * random.uniform(0.9, 1.1, len(at)), random.integers(2**20, size=len(at))
        return made

    reach = random.uniform(0.35, 0.97, round(SPRAYS_A_M2 * 4 * np.pi * crown_m * CROWN_HALF_HEIGHT_M))
    bunches = in_crown(random.uniform(0.85, 1.05, round(usual_fruit * random.lognormal(0, 0.4) / BUNCH)))
    hanging = np.concatenate([np.empty((0, 3)), *(bunch(at, random) for at in bunches)])
    fallen = np.column_stack([random.normal(site, crown_m / 2, (FALLEN_A_TREE, 2)), [FRUIT_M / 2] * FALLEN_A_TREE])
    return np.concatenate(
        [
            things(SPRAY, in_crown(reach), SPRAY_M, reach),
            things(TRUNK, np.array([[*site, 0.45]]), 0.9, 1),
            things(HANGING, hanging, FRUIT_M, random.normal(ripeness, 0.13, len(hanging))),
            things(FALLEN, fallen, FRUIT_M, 1),
        ]
    )


def bunch(at: Array, random: Generator) -> Array:
    """Fruit that may touch, but not pass through each other."""
    fruit = [at]
    for place in random.normal(at, (0.04, 0.04, 0.055), (random.poisson(BUNCH - 0.5), 3)):
        if np.linalg.norm(np.array(fruit) - place, axis=1).min() > FRUIT_M:
            fruit.append(place)
    return np.array(fruit)
