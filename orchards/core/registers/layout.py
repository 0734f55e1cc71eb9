"""Trees set out in rows within a block's outline."""

import numpy as np
import shapely

from detection.errors import BadInput
from detection.wording import _
from orchards.core.earth import Plane, bearing
from orchards.core.registers.register import Register

MOST_SITES = 400_000


def laid_out(
    boundary: shapely.Geometry, row_direction_deg: float, row_spacing_m: float, tree_spacing_m: float
) -> Register:
    """Centred in the outline. Positions count along the direction, and rows from its left."""
    if not boundary.is_valid:
        raise BadInput(_("The outline crosses itself. Give its corners in order round the block."))
    plane, along = Plane(boundary.centroid.y, boundary.centroid.x), bearing(row_direction_deg)
    corners = plane.places(shapely.get_coordinates(boundary)[:, ::-1]) / along
    extents = [(-corners.imag, row_spacing_m), (corners.real, tree_spacing_m)]
    rows, per_row = (round(np.ptp(side) / spacing_m) for side, spacing_m in extents)
    if rows * per_row > MOST_SITES:
        raise BadInput(
            _("That would set out more than {limit:,} trees. Check the corners and the spacings.", limit=MOST_SITES)
        )
    across, ahead = (
        (side.min() + side.max()) / 2 + (np.arange(count) - (count - 1) / 2) * spacing_m
        for (side, spacing_m), count in zip(extents, (rows, per_row), strict=True)
    )
    sites = plane.coordinates(((ahead - 1j * across[:, None]) * along).ravel()).reshape(rows, per_row, 2)
    inside = shapely.contains_xy(boundary, sites[..., 1], sites[..., 0])
    trees = [
        {"label": f"R{row}-{position:02}", "row": str(row), "position": position, "lat": lat, "lon": lon}
        for row, line in enumerate(np.flatnonzero(inside.any(1)), 1)
        for position, (lat, lon) in enumerate(sites[line, inside[line]].round(9).tolist(), 1)
    ]
    if not trees:
        raise BadInput(_("No tree fits in the outline at those spacings."))
    return Register(trees, boundary)
