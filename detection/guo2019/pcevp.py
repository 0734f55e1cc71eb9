"""Section 3.2.2, PCEVP: one circle for each lobe of a cluster."""

from itertools import pairwise

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from detection.arrays import Array
from detection.guo2019.foreground import disc
from detection.guo2019.regions import Circle, Region, regions

PROMINENCE = 0.09  # of the inner radius: a lesser bump is the skin's roughness
LEAST_FILLED = 0.7  # of a fruit's circle is foreground


def split(region: Region, rounds: int = 3) -> list[Circle]:
    """The fruit of a cluster. Fruit in its middle makes no lobe, so what the lobes leave is split again."""
    circles = lobes(region)
    if not circles:
        return [region.equal_area_circle]
    if rounds > 1:
        least_px = round(np.median([circle.radius for circle in circles])) | 1
        left = cv2.morphologyEx(cv2.subtract(region.mask, region.drawn(circles)), cv2.MORPH_OPEN, disc(least_px))
        circles += [circle for rest in regions(left, region.corner) for circle in split(rest, rounds - 1)]
    return circles


def lobes(region: Region) -> list[Circle]:
    """Steps 3 to 6: a circle through each minimum, maximum and next minimum of the edge's polar radius."""
    distance = region.equal_area_circle.distances(region.edge)  # eq. 9
    distance = gaussian_filter1d(distance, max(1, region.inner_radius / 10), mode="wrap")
    start = distance.argmin()
    edge, distance = (np.roll(values, -start, axis=0) for values in (region.edge, distance))
    minima = [0, *find_peaks(-distance, prominence=PROMINENCE * region.inner_radius)[0], len(edge) - 1]
    if len(minima) == 2:
        return []
    circles = []
    for before, after in pairwise(minima):
        peak = before + distance[before : after + 1].argmax()
        # Where a lobe's minima lie on its neighbours, points nearer the maximum are still on the fruit.
        for reach in (1, 0.7, 0.45, 0.25):
            ends = peak + np.round(reach * (np.array([before, peak, after]) - peak)).astype(int)
            circle = circle_through(edge[ends])
            if (
                circle
                and circle.radius < 1.3 * region.inner_radius
                and region.area_within(circle) > LEAST_FILLED * circle.area
            ):
                circles.append(circle)
                break
    return circles


def circle_through(points: Array) -> Circle | None:
    """The one circle on three points, unless they are in line."""
    chords = (points[1:] - points[0]).astype(float)
    if abs(np.linalg.det(chords)) < 1:
        return None
    offset = np.linalg.solve(2 * chords, np.square(chords).sum(1))
    x, y = points[0] + offset
    return Circle(x, y, float(np.hypot(*offset)))
