"""Section 4.1's methods B, C and D: other ways from regions to circles. The paper only cites them."""

import numpy as np
from skimage.feature import peak_local_max
from skimage.segmentation import watershed as flood

from detection.guo2019.regions import Circle, Region, hough_circles, regions

EDGE_SAMPLES = 24


def hough(parts: list[Region], votes: int = 6, least_filled: float = 0.55) -> list[Circle]:
    """Method B: every Hough circle that lies mostly on its region."""
    return [
        circle
        for region in parts
        for circle in hough_circles(region, votes, widest=1.5)
        if region.area_within(circle) > least_filled * circle.area
    ]


def watershed(parts: list[Region], apart: float = 0.3, least_depth: float = 0.3) -> list[Circle]:
    """Method C: a basin for each peak of the distance from the edge. Both settings are shares of the inner radius."""
    circles = []
    for region in parts:
        peaks = peak_local_max(
            region.depth, max(1, round(apart * region.inner_radius)), threshold_rel=least_depth, exclude_border=False
        )
        markers = np.zeros(region.mask.shape, int)
        markers[tuple(peaks.T)] = np.arange(1, len(peaks) + 1)
        basins = flood(-region.depth, markers, mask=region.mask)
        circles += [
            Region((basins == n + 1).view(np.uint8), region.corner).equal_area_circle for n in range(len(peaks))
        ]
    return circles


def edge_sampling(parts: list[Region], erosion: float = 0.65) -> list[Circle]:
    """Method D: erode by a share of the inner radius, then fit one circle to points along each edge that is left."""
    circles = []
    for region in parts:
        eroded_px = erosion * region.inner_radius
        for core in regions((region.depth > eroded_px).view(np.uint8), region.corner):
            points = core.edge[np.linspace(0, len(core.edge), EDGE_SAMPLES, endpoint=False).astype(int)].astype(float)
            x, y, rest = np.linalg.lstsq(np.column_stack([2 * points, np.ones(len(points))]), np.square(points).sum(1))[
                0
            ]
            circles.append(Circle(x, y, np.sqrt(max(0, rest + x**2 + y**2)) + eroded_px))
    return circles
