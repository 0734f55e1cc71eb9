"""Outlined fruit, cut out and hung in other foliage."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.random import Generator

from detection import boxes
from detection.arrays import Array, Boxes
from detection.labels import Labelled
from detection.net.training import clutter
from detection.net.training.scenes import SIDE_PX, Scene, mixed, patches, rotation
from detection.pictures import resized
from detection.ripeness import skin_colour

CUTOUT_PX = 96
Cutout = list[Array]  # RGBA squares of CUTOUT_PX and its halvings


def cutouts(labelled: Labelled) -> Iterator[Cutout]:
    """The photo's fruit that is whole, round and unpeeled."""
    image = labelled.photo().pixels()
    for box, outline in zip(labelled.boxes, labelled.outlines, strict=True):
        x, y, width, height = box.astype(int)
        inside = min(x, y, image.shape[1] - x - width, image.shape[0] - y - height) > 1
        if len(outline) != 1 or min(width, height) < 36 or not inside:
            continue
        polygon = (outline[0] - (x, y)).astype(np.int32)
        area = cv2.contourArea(polygon)
        if area < 0.96 * cv2.contourArea(cv2.convexHull(polygon)) or not 0.7 < area / (width * height) < 0.85:
            continue
        skin, alpha = image[y : y + height, x : x + width], np.zeros((height, width), np.uint8)
        cv2.fillPoly(alpha, [polygon], 255)
        pale = cv2.cvtColor(skin, cv2.COLOR_RGB2HSV)[..., 1][alpha > 0] < 45
        if (
            pale.mean() < 0.08
            and 0.5 < width / height < 2
            and skin_colour(skin, np.array([[0, 0, width, height]]))[0] > 0.1
        ):
            alpha = cv2.erode(alpha, np.ones((3, 3), np.uint8), borderValue=0)
            square = resized(np.dstack([skin, alpha]), (CUTOUT_PX, CUTOUT_PX))
            yield [resized(square, (CUTOUT_PX >> level,) * 2) for level in range(4)]


def bunches(fruit_px: float, random: Generator) -> Array:
    """Centres of fruit that hangs alone or in touching bunches, (n, 2)."""
    centres: list[Array] = []
    for _ in range(random.integers(1, 2 + min(6, int(SIDE_PX // fruit_px)))):
        centre = random.uniform(0, SIDE_PX, 2)
        for _ in range(random.choice([1, 1, 2, 3, 5, 8])):
            if not centres or np.linalg.norm(np.array(centres) - centre, axis=1).min() > 0.6 * fruit_px:
                centres.append(centre)
            centre = centre + rotation(random.uniform(0, 2 * np.pi))[0] * fruit_px * random.uniform(0.65, 1.3)
    return np.array(centres)


def in_front_of(others: Boxes, fruit_px: float, random: Generator) -> Array:
    """Centres of fruit that hides a part of each of a few others, (n, 2)."""
    hidden = boxes.centres(random.permutation(others)[:4])
    ways = [rotation(random.uniform(0, 2 * np.pi))[0] * random.uniform(0.3, 0.7) for _ in hidden]
    return hidden + fruit_px * np.array(ways)


def hung(
    foliage: Scene, fruit: Sequence[Cutout], fruit_px: float, random: Generator, centres: Array | None = None
) -> Scene:
    """The scene with fruit in it, by default in bunches, on twigs, shaded, and partly behind its own leaves."""
    pixels = foliage.pixels.copy()
    owner = np.zeros((SIDE_PX, SIDE_PX), np.uint8)  # which fruit each pixel shows
    first, aspect = random.integers(len(fruit)), random.uniform(1, 1.4)
    light = np.clip(pixels.mean() / 100, 0.6, 1.1) * random.uniform(0.75, 1.15)
    centres, whole_areas = bunches(fruit_px, random) if centres is None else centres, []
    for centre in centres:
        twig_end = centre + fruit_px * np.array([random.normal(0, 0.6), -random.uniform(1, 3)])
        clutter.twig(pixels, centre, twig_end, fruit_px / 18, random)
    for number, centre in enumerate(centres, 1):
        size = fruit_px * random.uniform(0.8, 1.2) * np.array([aspect**-0.5, aspect**0.5])
        cutout = fruit[int(first + random.integers(8)) % len(fruit)]  # neighbours in the list come from one photo
        square = cutout[int(np.clip(np.log2(CUTOUT_PX / size.max()) + 0.2, 0, 3))]
        linear = rotation(random.normal(0, 0.35)) * size / len(square)
        reach = int(size.max() * 0.7) + 2
        start, end = (np.clip(centre.astype(int) + side * reach, 0, SIDE_PX) for side in (-1, 1))
        whole_areas.append(np.pi / 4 * size.prod())
        if (end <= start).any():
            continue
        matrix = np.column_stack([linear, centre - start - linear.sum(1) * len(square) / 2])
        placed = cv2.warpAffine(square, matrix, (end - start).tolist(), borderMode=cv2.BORDER_REPLICATE)
        alpha = (
            cv2.warpAffine(np.ascontiguousarray(square[..., 3]), matrix, (end - start).tolist()).astype(np.float32)
            / 255
        )
        from_above = np.linspace(1.1, random.uniform(0.55, 1.1), len(placed))[:, None, None]
        skin = np.clip(placed[..., :3] * from_above * light * random.uniform(0.65, 1.15), 0, 255).astype(np.uint8)
        window = np.s_[start[1] : end[1], start[0] : end[0]]
        pixels[window] = mixed(pixels[window], skin, alpha)
        owner[window][alpha > 0.5] = number

    in_front = clutter.leaves(
        int(random.integers(0, 2 + min(25, int((SIDE_PX / fruit_px) ** 2 / 4)))), 3 * fruit_px, random
    )
    if random.random() < 0.4:  # the photo's own sunlit leaves, whose edges are real
        green = cv2.GaussianBlur(foliage.pixels[..., 1], (3, 3), 0).astype(np.float32)
        in_front = np.maximum(
            in_front, np.clip((green - np.percentile(green[::4, ::4], 72)) / 8, 0, 1) * (patches(random, 5) > 0.5)
        )
    owner[in_front > 0.5] = 0
    shown = [(owner == number).view(np.uint8) for number in range(1, len(centres) + 1)]
    visible = np.array([cv2.countNonZero(mask) for mask in shown]) / whole_areas
    found = np.array([cv2.boundingRect(mask) for mask in shown], float)
    behind = foliage.covered_by((owner > 0).astype(np.float32))
    return Scene(
        mixed(pixels, foliage.pixels, in_front),
        np.vstack([behind.boxes, found[visible > 0]]),
        np.concatenate([behind.visible, visible[visible > 0]]),
    )
