"""Large inputs, made from a few canopy photos."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from detection.arrays import Boxes, Rgb
from detection.batch import on_all_cores
from detection.labels import Labelled
from detection.pictures import resized

PHONE_SIZE = (4032, 3024)
CELL = np.array([1024, 768])
LIGHTS = {
    "a stop darker": (0.73,) * 3,
    "a stop brighter": (1.37,) * 3,
    "warmer": (1.12, 1, 0.85),
    "cooler": (0.88, 1, 1.15),
}


def relit(image: Rgb, gains: Sequence[float]) -> Rgb:
    return np.clip(image * np.array(gains), 0, 255).astype(np.uint8)


def save(path: Path, image: Rgb) -> Path:
    cv2.imwrite(str(path), cv2.cvtColor(image, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 92])
    return path


def phone_photos(sources: Sequence[Labelled], count: int, folder: Path) -> list[Path]:
    """Distinct 12-megapixel JPEGs, with the sensor noise that makes a phone's about 3 MB."""
    folder.mkdir()
    noise = np.random.default_rng(1).integers(-5, 6, (*PHONE_SIZE[::-1], 1), np.int8).repeat(3, 2)
    enlarged = [cv2.resize(source.photo().pixels(), PHONE_SIZE, interpolation=cv2.INTER_CUBIC) for source in sources]

    def write(number: int) -> Path:
        shifted = np.roll(enlarged[number % len(enlarged)], 7 * number, axis=1)
        return save(folder / f"T{number}.jpg", cv2.add(shifted, noise, dtype=cv2.CV_8U))

    return list(on_all_cores(write, range(count)))


def whole_tree(sources: Sequence[Labelled], path: Path) -> tuple[Path, Boxes]:
    """One frame of sixteen photos, as a whole tree of small fruit; and its labels."""
    frame, labels = np.zeros((4 * CELL[1], 4 * CELL[0], 3), np.uint8), []
    for number, place in enumerate(np.ndindex(4, 4)):
        source = sources[number % len(sources)]
        photo = source.photo()
        scale = (CELL / (photo.width, photo.height)).min()
        (x, y), width, height = CELL * place, round(scale * photo.width), round(scale * photo.height)
        frame[y : y + height, x : x + width] = resized(photo.pixels(), (width, height))
        labels.append(source.boxes * scale + (x, y, 0, 0))
    return save(path, frame), np.vstack(labels)
