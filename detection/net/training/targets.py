"""What the network should draw for a scene, and how far off it is."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from detection import boxes
from detection.arrays import Array
from detection.net.maps import CELL_PX, HEAT, LARGEST_PX, LOG_SIZE, OFFSET, RIPENESS, SMALLEST_PX
from detection.net.training.scenes import BARELY_VISIBLE, SIDE_PX, Scene
from detection.ripeness import skin_colour

CELLS = SIDE_PX // CELL_PX
COUNTS, SHAPE_WEIGHT = 6, 7  # two more maps: where the heat is judged, and where size and ripeness are
CLEARLY_VISIBLE = 0.45
SLIVER_VISIBLE, SLIVER_PX = 0.13, 20  # less will do where the skin is large enough to know
FALSE_WEIGHT = 2  # lessons hold far more fruit, for their area, than photos do
MIDDLES = np.arange(CELLS, dtype=np.float32) + 0.5


def target_maps(scene: Scene) -> Array:
    """The maps to draw. Fruit that is mostly hidden, or just outside the sizes of one pass, is neither right nor wrong.

    Ripeness is read here, before the light is changed, which is what teaches the network to see through the light.
    """
    maps = np.zeros((8, CELLS, CELLS), np.float32)
    maps[COUNTS] = 1
    sides, ripeness = boxes.sides(scene.boxes), skin_colour(scene.pixels, scene.boxes)
    for index in np.argsort(-sides):
        if scene.visible[index] < BARELY_VISIBLE or sides[index] > 1.3 * LARGEST_PX:
            continue
        size = np.maximum(scene.boxes[index, 2:] / CELL_PX, 0.25)
        x, y = np.clip(scene.boxes[index, :2] / CELL_PX + size / 2, 0, CELLS - 0.01)
        spread = np.maximum(size / 6, 0.55)
        bump = np.outer(
            np.exp(-0.5 * ((MIDDLES - y) / spread[1]) ** 2), np.exp(-0.5 * ((MIDDLES - x) / spread[0]) ** 2)
        )
        least_visible = np.interp(sides[index], (0.6 * SLIVER_PX, SLIVER_PX), (CLEARLY_VISIBLE, SLIVER_VISIBLE))
        if scene.visible[index] < least_visible or not SMALLEST_PX <= sides[index] <= LARGEST_PX:
            maps[COUNTS][bump > 0.05] = 0
            continue
        bump /= bump.max()
        rows, columns = np.nonzero((bump > 0.3) & (bump >= maps[HEAT]))
        np.maximum(maps[HEAT], bump, out=maps[HEAT])
        maps[OFFSET, rows, columns] = x - MIDDLES[columns], y - MIDDLES[rows]
        maps[LOG_SIZE, rows, columns] = np.log(size)[:, None]
        maps[RIPENESS, rows, columns] = ripeness[index]
        maps[SHAPE_WEIGHT, rows, columns] = bump[rows, columns] / max(bump[rows, columns].sum(), 1)
    return maps


def loss(drawn: Tensor, target: Tensor) -> Tensor:
    """CenterNet's focal loss on the heat (Zhou and others, 2019), plus errors of place, size and ripeness."""
    logits, wanted = drawn[:, HEAT], target[:, HEAT]
    chance, centres = logits.sigmoid(), wanted == 1
    missed = -functional.logsigmoid(logits) * (1 - chance) ** 2
    false = -functional.logsigmoid(-logits) * chance**2 * (1 - wanted) ** 4 * target[:, COUNTS]
    place = (drawn[:, OFFSET] - target[:, OFFSET]).abs() / target[:, LOG_SIZE].exp().clamp(min=2)
    size = (drawn[:, LOG_SIZE] - target[:, LOG_SIZE]).abs()
    colour = functional.binary_cross_entropy_with_logits(drawn[:, RIPENESS], target[:, RIPENESS], reduction="none")
    shape = (2 * place.sum(1) + size.sum(1) + colour) * target[:, SHAPE_WEIGHT]
    return (torch.where(centres, missed, FALSE_WEIGHT * false).sum() + shape.sum()) / centres.sum().clamp(min=8)
