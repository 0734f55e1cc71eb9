"""Connected parts of the foreground, and circles on them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from detection.arrays import Array, Mask

PADDING_PX = 2
LEAST_AREA_PX = 30


class Circle(NamedTuple):
    x: float
    y: float
    radius: float

    @property
    def area(self) -> float:
        return np.pi * self.radius**2

    def distances(self, points: Array) -> Array:
        """From the centre to each (x, y)."""
        return np.asarray(np.hypot(points[..., 0] - self.x, points[..., 1] - self.y))


@dataclass(frozen=True, eq=False)
class Region:
    mask: Mask  # with an empty border
    corner: Array  # x, y of the mask's top left pixel in the image

    @cached_property
    def points(self) -> Array:
        return np.asarray(cv2.findNonZero(self.mask).reshape(-1, 2) + self.corner)

    @cached_property
    def edge(self) -> Array:
        """The outline's pixels in order, (n, 2)."""
        outlines = cv2.findContours(self.mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
        return np.asarray(max(outlines, key=len).reshape(-1, 2) + self.corner)

    @cached_property
    def depth(self) -> Array:
        """Each pixel's distance from the background."""
        return cv2.distanceTransform(self.mask, cv2.DIST_L2, 5)

    @cached_property
    def inner_radius(self) -> float:
        """Of the largest circle that fits inside."""
        return float(self.depth.max())

    @cached_property
    def equal_area_circle(self) -> Circle:
        """The circle with the region's centroid and area (eq. 2)."""
        x, y = self.points.mean(0)
        return Circle(x, y, np.sqrt(len(self.points) / np.pi))

    @cached_property
    def notch_px(self) -> float:
        """How far the edge falls inside its convex hull, at most."""
        edge = self.edge.astype(np.int32)
        hull = cv2.convexHull(edge)
        return max(cv2.pointPolygonTest(hull, (int(x), int(y)), True) for x, y in edge[:: 1 + len(edge) // 150])

    def area_within(self, circle: Circle) -> int:
        return cv2.countNonZero(cv2.bitwise_and(self.mask, self.drawn([circle])))

    def drawn(self, circles: list[Circle]) -> Mask:
        mask = np.zeros_like(self.mask)
        for x, y, radius in circles:
            cv2.circle(mask, (round(x - self.corner[0]), round(y - self.corner[1])), round(radius), 1, -1)
        return mask


def regions(mask: Mask, corner: Array | tuple[int, int] = (0, 0)) -> list[Region]:
    """Largest first."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    found = [
        Region(
            np.pad(labels[y : y + height, x : x + width] == label, PADDING_PX).view(np.uint8),
            np.add(corner, (x, y)) - PADDING_PX,
        )
        for label, (x, y, width, height, area) in enumerate(stats)
        if label and area >= LEAST_AREA_PX
    ]
    return sorted(found, key=lambda region: -cv2.countNonZero(region.mask))


def hough_circles(region: Region, votes: int = 11, widest: float = 2.2) -> list[Circle]:
    """Circles that the region's edge follows, best supported first, up to `widest` times its inner radius.

    The region is first scaled to one thickness, so that the same settings serve at any distance.
    """
    thickness_px, margin_px = 12, 24
    scale = thickness_px / region.inner_radius
    image = np.pad(cv2.resize(region.mask * 255, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), margin_px)
    found = cv2.HoughCircles(
        cv2.GaussianBlur(image, (0, 0), 1.5), cv2.HOUGH_GRADIENT, dp=1, minDist=thickness_px,
        param1=60, param2=votes, minRadius=thickness_px // 2, maxRadius=round(widest * thickness_px),
    )  # fmt: skip
    left, top = region.corner - margin_px / scale - 0.5
    return (
        []
        if found is None
        else [Circle(left + x / scale, top + y / scale, r / scale) for x, y, r in found.reshape(-1, 3)]
    )
