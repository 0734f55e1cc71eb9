"""Where a map draws a block's trees."""

from typing import Any

import numpy as np

from orchards.core.earth import usual_spacing_m
from orchards.models import Block
from orchards.register.listing import Trees


def drawing_of(block: Block, trees: Trees) -> dict[str, Any]:
    """`x` and `y` are longitudes and latitudes if most trees have them, and otherwise columns and rows of a grid."""
    located = trees.coordinates[~np.isnan(trees.coordinates[:, 0])]
    to_scale = 2 * len(located) >= len(trees)
    y, x = (trees.coordinates.round(7) if to_scale else trees.cells).T.tolist()
    return {
        "block": block.id,
        "name": block.name,
        "crop": block.crop,
        "boundary": block.boundary,
        "to_scale": to_scale,
        "spacing_m": usual_spacing_m(located[:2000]),
        "ids": trees.ids.tolist(),
        "labels": trees.labels,
        "x": x,
        "y": y,
    }
