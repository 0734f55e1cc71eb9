"""Things in an orchard photo that are not fruit, drawn: leaves, flowers, litter and captions."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from detection.arrays import Array, Rgb
from detection.net.training.scenes import SIDE_PX, rotation

ALONG = np.linspace(-1, 1, 9)
LEAF = np.column_stack([np.r_[ALONG, ALONG[::-1]], np.r_[1 - ALONG**2, ALONG**2 - 1]]) / 2
SUBPIXELS = 4  # bits
LETTERS = string.digits * 4 + string.ascii_letters + "...::-/"
STROKES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (0.5, 0.6), (-0.5, 0.6)])
FONT = cv2.FontFace("sans")


def leaves(count: int, length_px: float, random: Generator) -> Array:
    """A mask, 0 to 1, of pointed leaves."""
    mask = np.zeros((SIDE_PX, SIDE_PX), np.uint8)
    for _ in range(count):
        size = length_px * random.uniform(0.6, 1.4) * np.array([1, random.uniform(0.15, 0.38)])
        outline = (LEAF * size) @ rotation(random.uniform(0, np.pi)) + random.uniform(0, SIDE_PX, 2)
        cv2.fillConvexPoly(mask, (outline * 2**SUBPIXELS).astype(np.int32), 255, cv2.LINE_AA, SUBPIXELS)
    return mask.astype(np.float32) / 255


def twig(image: Rgb, start: Array, end: Array, width_px: float, random: Generator) -> None:
    colour = np.array([120, 100, 55]) * random.uniform(0.4, 1.6) + random.normal(0, 10, 3)
    bend = (start + end) / 2 + random.normal(0, 0.08, 2) * np.linalg.norm(end - start)
    cv2.polylines(
        image, [np.array([start, bend, end], np.int32)], False, colour.tolist(), max(1, round(width_px)), cv2.LINE_AA
    )


def add_flowers(image: Rgb, random: Generator) -> None:
    """A panicle in flower: branching twigs with clumps of tiny cream, lime or rusty florets."""
    base, floret_px = random.uniform(0, SIDE_PX, 2), random.uniform(0.6, 2.2)
    tint = random.choice(np.array([(215, 210, 140), (170, 185, 90), (235, 230, 190), (170, 140, 80)]))
    for _ in range(random.integers(5, 22)):
        tip = base + random.normal(0, 22 * floret_px, 2)
        twig(image, base, tip, 1, random)
        for x, y in (tip + random.normal(0, 3.5 * floret_px, (random.integers(6, 30), 2))) * 2**SUBPIXELS:
            colour = (tint * random.uniform(0.45, 1.15)).tolist()
            cv2.circle(image, (int(x), int(y)), int(floret_px * 2**SUBPIXELS), colour, -1, cv2.LINE_AA, SUBPIXELS)


def add_caption(image: Rgb, random: Generator) -> None:
    """Cameras burn dates and names into their photos, often in red or orange."""
    colour = random.choice(
        np.array([(230, 20, 30), (200, 30, 50), (250, 130, 20), (255, 255, 255), (240, 220, 40)])
    ).tolist()
    size_px, y = int(random.integers(12, 56)), int(random.integers(10, SIDE_PX))
    for line in range(random.integers(1, 3)):
        origin = (int(random.integers(-30, 60)), y + line * size_px)
        if random.random() < 0.5:
            text = "".join(random.choice(list(LETTERS), 14))
            cv2.putText(image, text, origin, colour, FONT, size_px, int(random.integers(300, 600)))
            continue
        for x in range(origin[0], SIDE_PX, size_px):  # the font has no Chinese, so characters are made of strokes
            starts = random.uniform(0, 0.9, (random.integers(6, 14), 2))
            ends = np.clip(
                starts + random.choice(STROKES, len(starts)) * random.uniform(0.1, 0.9, (len(starts), 1)), 0, 0.9
            )
            strokes = np.stack([starts, ends], 1) * size_px + (x, origin[1] - size_px)
            cv2.polylines(image, list(strokes.astype(np.int32)), False, colour, 1 + size_px // 24, cv2.LINE_AA)


def leafy(image: Rgb, random: Generator) -> Array:
    """A mask, 0 to 1, of some of a photo's own sunlit leaves, whose edges are real."""
    hue, _, value = cv2.split(cv2.cvtColor(cv2.GaussianBlur(image, (5, 5), 0), cv2.COLOR_RGB2HSV))
    lit = (hue > 32) & (hue < 100) & (value > np.percentile(value[::4, ::4], random.uniform(25, 60)))
    whole = cv2.morphologyEx(lit.view(np.uint8), cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)))
    return cv2.GaussianBlur(whole.astype(np.float32), (3, 3), 0)
