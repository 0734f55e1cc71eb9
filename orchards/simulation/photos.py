"""Simulated photos of a tree: leaves, bunches of fruit, and more leaves in front."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from detection import boxes
from detection.arrays import Array, Boxes, Rgb
from orchards.simulation.orchard import SimulatedTree

WIDTH, HEIGHT = 1024, 768
SHARE_IN_VIEW = 0.05  # of a tree's fruit, from one side
FRUIT_PX = 27
ALONG = np.linspace(0, 1, 10)
HALF_LEAF = np.column_stack([ALONG, 0.15 * np.sin(np.pi * ALONG) ** 0.8])
SKIN_AT = ([0, 0.4, 0.7, 1], np.array([(150, 182, 72), (200, 172, 78), (218, 112, 72), (200, 48, 62)]))


class SimulatedPhoto(NamedTuple):
    pixels: Rgb
    boxes: Boxes  # of the fruit that is at least half visible
    ripeness: Array


def photograph(tree: SimulatedTree, side: str) -> SimulatedPhoto:
    random = np.random.default_rng([tree.seed, *side.encode()])
    top, left = random.integers(0, (HEIGHT, WIDTH))
    image = canopy()[top : top + HEIGHT, left : left + WIDTH].copy()
    centres = bunches(random.binomial(tree.fruit, SHARE_IN_VIEW), random)
    sizes = FRUIT_PX * random.uniform(0.85, 1.15, (len(centres), 1)) * (0.94, 1.06)
    fruit = boxes.around(centres, sizes).round().astype(int)
    ripeness = np.clip(random.normal(tree.ripeness, 0.13, len(fruit)), 0, 1)
    for x, y in centres.astype(int):
        cv2.line(image, (x, y), (x + int(random.normal(0, 9)), y - 42), (112, 104, 56), 1, cv2.LINE_AA)
    owner = np.zeros((HEIGHT, WIDTH), np.int32)
    for number, ((x, y, width, height), ripe) in enumerate(zip(fruit, ripeness, strict=True), 1):
        skin, alpha = lychee(width, height, ripe, random)
        window = np.s_[y : y + height, x : x + width]
        image[window] = image[window] * (1 - alpha[..., None]) + skin * alpha[..., None]
        owner[window][alpha > 0.5] = number
    bare = image.copy()
    add_leaves(image, 70, (0.75, 1.1), random)
    owner[(image != bare).any(2)] = 0
    visible = np.bincount(owner.ravel(), minlength=len(fruit) + 1)[1:] >= 0.5 * np.pi / 4 * boxes.areas(fruit)
    return SimulatedPhoto(cv2.GaussianBlur(image, (3, 3), 0.6), fruit[visible].astype(float), ripeness[visible])


@cache
def canopy() -> Rgb:
    """Layers of leaves, darker with depth, over four times a photo's area."""
    random = np.random.default_rng(0)
    image = np.full((2 * HEIGHT, 2 * WIDTH, 3), (10, 18, 10), np.uint8)
    for count, light in ((3500, (0.2, 0.45)), (2200, (0.45, 0.8)), (1100, (0.75, 1.15))):
        add_leaves(image, count, light, random)
    return image


def add_leaves(image: Rgb, count: int, light: tuple[float, float], random: Generator) -> None:
    for _ in range(count):
        angle, length = random.normal(np.pi / 2, 0.75), random.uniform(60, 105)
        turn = length * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        stalk = random.uniform(-40, image.shape[1::-1])
        colour = random.normal((72, 122, 56), (9, 6, 8)) * random.uniform(*light)
        for half, shade in ((1, 1), (-1, 0.8)):
            outline = (HALF_LEAF * (1, half)) @ turn + stalk
            cv2.fillConvexPoly(image, (8 * outline).astype(np.int32), (colour * shade).tolist(), cv2.LINE_AA, 3)


def bunches(count: int, random: Generator) -> Array:
    """Centres of fruit, (count, 2), in bunches of a few, none hiding another whole."""
    centres = np.empty((0, 2))
    low, high = FRUIT_PX, np.array([WIDTH, HEIGHT]) - FRUIT_PX
    for _ in range(50 * count):
        if len(centres) == count:
            break
        starts_bunch = not len(centres) or random.random() < 0.2
        centre = (
            random.uniform(low, high)
            if starts_bunch
            else np.clip(centres[-1] + random.normal(0, FRUIT_PX * 0.8, 2), low, high)
        )
        if np.linalg.norm(centres - centre, axis=1).min(initial=np.inf) > 0.85 * FRUIT_PX:
            centres = np.vstack([centres, centre])
    return centres


def lychee(width: int, height: int, ripeness: float, random: Generator) -> tuple[Array, Array]:
    """A rough-skinned ball lit from above: its colours and its coverage."""
    x, y = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height))
    reach = np.hypot(x, y)
    light = 0.42 + 0.62 * np.clip(-0.25 * x - 0.45 * y + 0.85 * np.sqrt(np.clip(1 - reach**2, 0, 1)), 0, 1)
    rough = 1 + 0.2 * cv2.GaussianBlur(random.normal(size=(height, width)), (3, 3), 0.7)
    colour = np.array([np.interp(ripeness, SKIN_AT[0], channel) for channel in SKIN_AT[1].T])
    skin = (light * rough * random.uniform(0.85, 1.08))[..., None] * colour
    return np.clip(skin, 0, 255), np.clip((1.03 - reach) * width / 2, 0, 1)
