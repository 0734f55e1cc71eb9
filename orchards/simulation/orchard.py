"""Trees whose fruit is known."""

from dataclasses import dataclass

import numpy as np

from orchards.core.calibration import spread_sample

USUAL_FRUIT = 1400


@dataclass(frozen=True)
class SimulatedTree:
    label: str
    fruit: int
    ripeness: float  # of its average fruit
    seed: int


@dataclass(frozen=True)
class SimulatedBlock:
    trees: list[SimulatedTree]

    @property
    def fruit(self) -> int:
        return sum(tree.fruit for tree in self.trees)

    def hand_counts(self, count: int) -> list[tuple[SimulatedTree, int]]:
        """What a careful person would count on a spread of trees: the truth, give or take 3%."""
        chosen = [self.trees[index] for index in spread_sample(np.array([tree.fruit for tree in self.trees]), count)]
        return [(tree, round(tree.fruit * np.random.default_rng(tree.seed).normal(1, 0.03))) for tree in chosen]


def simulate_block(rows: int, per_row: int, ripeness: float, seed: int) -> SimulatedBlock:
    """The crop is heavier towards one end of the rows, and riper towards one corner."""
    random = np.random.default_rng(seed)
    trees = []
    for row, position in np.ndindex(rows, per_row):
        along, across = position / per_row - 0.5, row / rows - 0.5
        trees.append(
            SimulatedTree(
                label=f"R{row + 1}-{position + 1:02}",
                fruit=round(USUAL_FRUIT * random.lognormal(-0.7 * along, 0.25)),
                ripeness=float(np.clip(ripeness + 0.35 * (along + across) + random.normal(0, 0.04), 0, 1)),
                seed=int(random.integers(2**31)),
            )
        )
    return SimulatedBlock(trees)
