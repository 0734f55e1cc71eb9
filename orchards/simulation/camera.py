"""What a camera sees of a simulated grove. Each thing is a cut-out at its own depth, painted from far to near."""

from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from detection import boxes
from detection.arrays import Array, Boxes, Rgb
from orchards.simulation.grove import HANGING, SPRAY, TRUNK, Grove
from orchards.simulation.photos import HALF_LEAF, lychee

NEAREST_M, FURTHEST_M = 0.3, 9
SPRAY_LOOKS, SPRAY_PX = 400, 256
GROUND_PX_A_M = 160
SKY = (196, 212, 228)


class Pose(NamedTuple):
    x: float
    y: float
    z: float
    bearing: float  # radians anticlockwise from east
    pitch: float = 0
    roll: float = 0


class Lens(NamedTuple):
    width: int = 1280
    height: int = 960
    field_of_view_deg: float = 70

    @property
    def focal_px(self) -> float:
        return self.width / 2 / np.tan(np.radians(self.field_of_view_deg / 2))


class Shot(NamedTuple):
    pixels: Rgb
    fruit: Array  # indices into the grove's things
    boxes: Boxes
    visible: Array  # the share of each fruit that shows


def shoot(grove: Grove, pose: Pose, lens: Lens) -> Shot:
    cos, sin = np.cos(pose.bearing), np.sin(pose.bearing)
    level = np.array([[sin, -cos, 0], [0, 0, -1], [cos, sin, 0]])
    optics = np.array([[lens.focal_px, 0, lens.width / 2], [0, lens.focal_px, lens.height / 2], [0, 0, 1]])
    project = optics @ cv2.Rodrigues(np.array([pose.pitch, 0.0, pose.roll]))[0] @ level
    seen = (grove.things["at"] - pose[:3]) @ project.T
    order = np.argsort(-seen[:, 2])
    order = order[(seen[order, 2] > NEAREST_M) & (seen[order, 2] < FURTHEST_M)]
    sides = np.maximum(np.round(grove.things["size_m"][order] * lens.focal_px / seen[order, 2]), 3)
    places = np.round(boxes.around(seen[order, :2] / seen[order, 2:], np.column_stack([sides, sides]))).astype(int)
    in_view = boxes.areas(boxes.clipped(places, lens.width, lens.height)) > 0
    order, places = order[in_view], places[in_view]

    # The fourth channel holds a mark of the fruit that shows in each pixel.
    canvas, windows = backdrop(project, pose, lens), []
    for index, (x, y, side, _), thing in zip(order, places.tolist(), grove.things[order].tolist(), strict=True):
        cut_out, mask = drawn(thing[2], thing[4], thing[5], side, 1 + index % 255)
        left, top = max(-x, 0), max(-y, 0)
        window = canvas[y + top : y + side, x + left : x + side]
        part = np.s_[top : top + window.shape[0], left : left + window.shape[1]]
        cv2.copyTo(cut_out[part], mask[part], window)
        if thing[2] >= HANGING:
            windows.append((window, 1 + index % 255, mask))
    visible = [np.count_nonzero(window[..., 3] == mark) / np.count_nonzero(mask) for window, mark, mask in windows]
    is_fruit = grove.things["kind"][order] >= HANGING
    pixels = cv2.GaussianBlur(cv2.cvtColor(canvas, cv2.COLOR_RGBA2RGB), (3, 3), 0.7)
    return Shot(pixels, order[is_fruit], places[is_fruit].astype(float), np.array(visible))


def backdrop(project: Array, pose: Pose, lens: Lens) -> Array:
    """Grass, and sky from where the grass is too far to tell."""
    across, up = np.array([np.cos(0.4), np.sin(0.4)]) / GROUND_PX_A_M  # askew, so that it doesn't repeat along a row
    from_texture = project @ np.array([[across, -up, -pose.x], [up, across, -pose.y], [0, 0, -pose.z]])
    horizon = int(np.clip(lens.height / 2 + lens.focal_px * (pose.z / 14 - np.tan(pose.pitch)), 0, lens.height - 1))
    canvas = np.empty((lens.height, lens.width, 4), np.uint8)
    cv2.rectangle(canvas, (0, 0), (lens.width, horizon), (*SKY, 0), -1)
    below = np.array([[1, 0, 0], [0, 1, -horizon], [0, 0, 1]]) @ from_texture
    canvas[horizon:] = cv2.warpPerspective(
        grass(), below, (lens.width, lens.height - horizon), borderMode=cv2.BORDER_WRAP
    )
    return canvas


@cache
def grass() -> Array:
    random, side = np.random.default_rng(0), 2048
    patches = (random.normal(size=(side // px, side // px)).astype(np.float32) for px in (4, 12, 64))
    light = 1 + 0.14 * np.sum([cv2.resize(patch, (side, side), interpolation=cv2.INTER_CUBIC) for patch in patches], 0)
    return cv2.merge([cv2.convertScaleAbs(light, alpha=channel) for channel in (98, 108, 66, 0)])


def drawn(kind: int, look: int, shade: float, side: int, mark: int) -> tuple[Array, Array]:
    """A cut-out with its mark, and its mask."""
    if kind == SPRAY:
        return spray(look % SPRAY_LOOKS, round(shade, 1), side)
    return trunk(side) if kind == TRUNK else fruit(look, shade, side, mark)


@lru_cache(maxsize=1500)
def spray(look: int, light: float, side: int) -> tuple[Array, Array]:
    leaves = cv2.resize(leaves_of(look), (side, side), interpolation=cv2.INTER_AREA if side < 128 else cv2.INTER_LINEAR)
    return cv2.multiply(leaves, (*[0.15 + light] * 3, 0)), (leaves[..., 3] > 127).view(np.uint8)


@cache
def leaves_of(look: int) -> Array:
    random = np.random.default_rng(look)
    image = np.zeros((SPRAY_PX, SPRAY_PX, 4), np.uint8)
    for _ in range(22):
        angle, length = random.normal(np.pi / 2, 0.9), SPRAY_PX * random.uniform(0.2, 0.3)
        turn = length * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        stalk = SPRAY_PX * random.uniform(0.16, 0.84, 2) - turn[0] / 2
        colour = random.normal((72, 122, 56), (9, 6, 8)) * random.uniform(0.6, 1.2)
        for half, shade in ((1, 1), (-1, 0.8)):
            outline = (8 * ((HALF_LEAF * (1, half)) @ turn + stalk)).astype(np.int32)
            cv2.fillConvexPoly(image, outline, (*colour * shade, 255), cv2.LINE_AA, 3)
    return image


@lru_cache(maxsize=100)
def trunk(side: int) -> tuple[Array, Array]:
    bark = cv2.resize(np.random.default_rng(0).normal(1, 0.2, (30, 90)), (side, side))
    mask = np.tile(np.abs(np.linspace(-1, 1, side)) < 0.12, (side, 1))
    return cv2.merge([cv2.convertScaleAbs(bark, alpha=channel) for channel in (74, 64, 52, 0)]), mask.view(np.uint8)


@lru_cache(maxsize=5000)
def fruit(look: int, ripeness: float, side: int, mark: int) -> tuple[Array, Array]:
    skin, cover = (cv2.resize(part, (side, side), interpolation=cv2.INTER_AREA) for part in skin_of(look, ripeness))
    return np.dstack([skin, np.full((side, side), mark, np.uint8)]), (cover > 0.5).view(np.uint8)


@lru_cache(maxsize=5000)
def skin_of(look: int, ripeness: float) -> tuple[Array, Array]:
    skin, cover = lychee(32, 32, ripeness, np.random.default_rng(look))
    return skin.astype(np.uint8), cover.astype(np.float32)
