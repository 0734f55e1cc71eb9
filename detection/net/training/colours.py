"""Changes of colour: of the fruit, of the leaves, and of the light and the camera."""

import cv2
import numpy as np
from numpy.random import Generator

from detection.arrays import Array, Rgb
from detection.net.training.scenes import SIDE_PX, Scene, mixed, patches
from detection.ripeness import HUES_DEG

REDDISH = np.interp(HUES_DEG, [-110, -70, 38, 58], [0, 1, 1, 0]).astype(np.float32)
GREENISH = np.interp(HUES_DEG, [35, 55, 170, 210], [0, 1, 1, 0]).astype(np.float32)
LEVELS = np.arange(256)


def repainted(image: Rgb, hues: Array, hue_deg: float, saturation: float, value: float, where: Array) -> Rgb:
    """Pixels of the given hues (a weight per hue) moved to `hue_deg`. Their texture stays."""
    hsv = cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL)
    usual = np.average(HUES_DEG, weights=hues)
    table = np.column_stack(
        [(hue_deg + 0.2 * (HUES_DEG - usual)) % 360 * 255 / 360, LEVELS * saturation, LEVELS * value]
    )
    moved = cv2.cvtColor(cv2.LUT(hsv, as_table(table)), cv2.COLOR_HSV2RGB_FULL)
    return mixed(image, moved, cv2.LUT(hsv[..., 0], hues) * where)


def greened(image: Rgb, where: Array) -> Rgb:
    """Red made the green of a typical unripe lychee."""
    return repainted(image, REDDISH, 75, 0.85, 0.85, where.astype(np.float32))


def as_table(table: Array) -> Array:
    return np.clip(table, 0, 255).astype(np.uint8).reshape(256, 1, 3)


def unripened(scene: Scene, random: Generator) -> Scene:
    """Red fruit made green or yellow: all of it, or some fruit and some cheeks."""
    where = np.zeros((SIDE_PX, SIDE_PX), np.float32)
    mixed_crop = random.random() < 0.3
    for x, y, width, height in scene.boxes:
        share = np.clip(random.uniform(-0.3, 1.6), 0, 1) if mixed_crop else 1
        cv2.ellipse(where, ((x + width / 2, y + height / 2), (1.2 * width + 2, 1.2 * height + 2), 0), share, -1)
    if mixed_crop:
        where *= np.clip(0.2 + 1.5 * patches(random, 12), 0, 1)
    hue_deg = random.uniform(60, 98) if random.random() < 0.8 else random.uniform(25, 60)
    pixels = repainted(scene.pixels, REDDISH, hue_deg, random.uniform(0.35, 1.1), random.uniform(0.62, 1.05), where)
    return Scene(pixels, scene.boxes, scene.visible)


def flushed(image: Rgb, random: Generator) -> Rgb:
    """Patches of leaves in the red, bronze or lime of new growth; the lightest leaves first."""
    green = image[..., 1].astype(np.float32)
    light = np.clip((green - green.mean() - random.uniform(-1, 0.7) * green.std()) / 15, 0, 1)
    where = light * np.clip(5 * (patches(random, int(random.integers(3, 9))) - random.uniform(0.2, 0.6)), 0, 1)
    return repainted(
        image, GREENISH, random.uniform(-15, 70), random.uniform(0.9, 1.8), random.uniform(0.9, 1.3), where
    )


def relit(image: Rgb, random: Generator) -> Rgb:
    """Another day and camera: exposure, white balance, haze, shade, glare, focus, noise and compression."""
    grey = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    saturation = random.uniform(0.6, 1.3)
    image = cv2.addWeighted(image, saturation, grey, 1 - saturation, 0)
    if random.random() < 0.3:
        shade = np.clip(patches(random, int(random.integers(2, 7))) * 1.4 - 0.5, 0, 0.75)
        image = mixed(image, np.full_like(image, 0 if random.random() < 0.55 else 235), shade)

    balance = np.exp(random.normal(0, 0.06, 3) + random.normal(0, 0.07) * np.array([1, 0, -1]))
    levels = (LEVELS[:, None] / 255) ** np.exp(random.normal(0, 0.22)) * balance * np.exp(random.normal(-0.05, 0.18))
    if random.random() < 0.35:
        haze = random.uniform(0, 0.65)
        levels = (1 - haze) * levels + haze * (random.uniform(0.55, 1) + random.normal(0, 0.08, 3))
    image = cv2.LUT(image, as_table(255 * levels))

    if (focus := random.random()) < 0.45:
        soft = cv2.GaussianBlur(image, (5, 5), random.uniform(0.4, 1.1))
        sharpening = random.uniform(0.3, 1.5)
        image = soft if focus < 0.2 else cv2.addWeighted(image, 1 + sharpening, soft, -sharpening, 0)
    if random.random() < 0.2:
        grain = random.standard_normal(image.shape, np.float32) * random.uniform(1, 7)
        image = cv2.add(image, grain, dtype=cv2.CV_8U)
    if random.random() < 0.4:
        encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(40, 95))])[1]
        image = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return image


def out_of_focus(image: Rgb, random: Generator) -> Rgb:
    """Far behind the subject, every glint spreads into a soft disc that is the shape of a fruit."""
    across_px = 2 * int(random.integers(2, 9)) + 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (across_px, across_px)).astype(np.float32)
    glare = random.uniform(2, 5)
    return (
        255 * np.maximum(cv2.filter2D((image / np.float32(255)) ** glare, -1, disc / disc.sum()), 0) ** (1 / glare)
    ).astype(np.uint8)


def backlit(image: Rgb, random: Generator) -> tuple[Rgb, Array]:
    """Dark leaves with sky in their gaps, fringed with the purple that small lenses give; and the sky's mask."""
    green = cv2.GaussianBlur(image[..., 1], (3, 3), 0)
    sky = ((green < np.percentile(green[::4, ::4], random.uniform(5, 30))) & (patches(random, 6) > 0.55)).astype(
        np.float32
    )
    fringe = np.clip(cv2.GaussianBlur(sky, (0, 0), random.uniform(1, 3)) * random.uniform(0.5, 2), 0, 0.8)
    leaves = cv2.convertScaleAbs(image, alpha=random.uniform(0.3, 0.8))
    leaves = mixed(leaves, np.full_like(image, random.integers((110, 70, 110), (190, 130, 190))), fringe)
    return mixed(leaves, np.full_like(image, 252), cv2.GaussianBlur(sky, (3, 3), 0)), sky
