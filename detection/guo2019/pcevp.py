"""Section 3.2.2, PCEVP: one circle for each lobe of a cluster."""

from itertools import pairwise

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from detection.arrays import Array
from detection.guo2019.foreground import disc
from detection.guo2019.regions import Circle, Region, regions

PROMINENCE = 0.06  # of the inner radius: a lesser bump is the skin's roughness
LEAST_FILLED = 0.75  # of a lobe's circle is foreground
LEAST_RADIUS = 0.4  # of the cluster's inner radius


def split(
    region: Region, rounds: int = 4, reach: float = 0.7, least_own: float = 0.5, waist: float = 0.95, sharing: int = 2
) -> list[Circle]:
    """The fruit of a cluster. The paper's method is one round, with no `reach`, `waist` or `sharing`.

    Fruit in the middle of a cluster makes no lobe, so each round looks again at what the last one left.
    At least `least_own` of a fruit's circle must be foreground that no larger circle has taken.
    """
    circles: list[Circle] = []
    left, pieces = region, [region]
    for _ in range(rounds):
        found = len(circles)
        proposed = [seated(circle, region, reach) for piece in pieces for circle in lobes(piece) or [core(piece)]]
        for circle in sorted(proposed, key=lambda circle: -circle.radius):
            if (
                circle.radius > LEAST_RADIUS * region.inner_radius
                and left.area_within(circle) >= least_own * circle.area
            ):
                circles.append(circle)
                left = Region(cv2.subtract(left.mask, left.drawn([circle])), left.corner)
        if len(circles) == found:
            break
        least_px = round(np.median([circle.radius for circle in circles])) | 1
        pieces = regions(cv2.morphologyEx(left.mask, cv2.MORPH_OPEN, disc(least_px)), region.corner)
    circles = with_waists(region, circles, waist) if waist else circles
    for _ in range(sharing if circles else 0):
        circles = shared_out(region, circles)
    return circles or [region.equal_area_circle]


def core(region: Region) -> Circle:
    return region.equal_area_circle._replace(radius=region.inner_radius)


def seated(circle: Circle, region: Region, reach: float) -> Circle:
    """Three points of a rough edge place a circle loosely. This is the largest that fits within `reach` radii of it."""
    if not reach:
        return circle
    _, depth, _, centre = cv2.minMaxLoc(
        region.depth, region.drawn([circle._replace(radius=max(1, reach * circle.radius))])
    )
    x, y = region.corner + centre
    return Circle(x, y, depth)


def with_waists(region: Region, circles: list[Circle], waist: float) -> list[Circle]:
    """Between two fruit the region narrows, to under `waist` of the smaller. The two tips of a bitten one don't."""
    kept: list[Circle] = []
    for circle in sorted(circles, key=lambda circle: -circle.radius):
        lines = np.array([np.linspace(circle[:2], larger[:2], 16) for larger in kept]).reshape(-1, 16, 2)
        x, y = np.clip(np.round(lines - region.corner), 0, np.array(region.mask.shape[::-1]) - 1).astype(int).T
        if (region.depth[y, x].min(0) < waist * circle.radius).all():
            kept.append(circle)
    return kept


def shared_out(region: Region, circles: list[Circle]) -> list[Circle]:
    """Each pixel goes to the nearest circle, which becomes the equal-area circle of its pixels."""
    points = region.points[:: (step := 1 + len(region.points) // 5000)]
    beyond = np.array([circle.distances(points) - circle.radius for circle in circles])
    nearest = beyond.argmin(0)
    shares = [points[(nearest == n) & (beyond[n] < 0.8 * circle.radius)] for n, circle in enumerate(circles)]
    return [
        Circle(share[:, 0].mean(), share[:, 1].mean(), np.sqrt(step * len(share) / np.pi))
        for share in shares
        if len(share)
    ]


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
