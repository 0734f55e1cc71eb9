"""Trees whose fruit is known."""

from dataclasses import dataclass

import numpy as np

USUAL_FRUIT = 1400


@dataclass(frozen=True)
class SimulatedTree:
    label: str
    fruit: int
    ripeness: float  # of its average fruit
    seed: int

    @property
    def hand_count(self) -> int:
        """What a careful person would count: the truth, give or take 3%."""
        return round(self.fruit * np.random.default_rng(self.seed).normal(1, 0.03))


@dataclass(frozen=True)
class SimulatedBlock:
    trees: list[SimulatedTree]

    @property
    def fruit(self) -> int:
        return sum(tree.fruit for tree in self.trees)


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
                ripeness=float(np.clip(ripeness + 0.16 * (along + across) + random.normal(0, 0.03), -1, 2)),
                seed=int(random.integers(2**31)),
            )
        )
    return SimulatedBlock(trees)
