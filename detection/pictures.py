"""What a detector looks at: an upright image that can be had at any smaller size."""

from abc import ABC, abstractmethod

import cv2
import numpy as np
import simplejpeg

from detection.arrays import Mask, Rgb


class Picture(ABC):
    width: int
    height: int
    is_of_one_row = False  # so that fruit far behind other fruit is not wanted
    _near: tuple[int, Rgb] | None = None

    @property
    def long_side(self) -> int:
        return max(self.width, self.height)

    def pixels(self, long_side: int | None = None) -> Rgb:
        """The image, reduced if it is longer than `long_side`."""
        scale = min(1, (long_side or self.long_side) / self.long_side)
        return self._at((max(1, round(self.width * scale)), max(1, round(self.height * scale))))

    def pixels_near(self, long_side: int) -> Rgb:
        """A half, quarter or eighth of the image if that is near enough, since a JPEG decodes straight to those.

        The result is kept for the next caller, so it must not be drawn on.
        """
        if not self._near or self._near[0] != long_side:
            near = [side for level in range(4) if 0.9 <= (side := self.long_side / 2**level) / long_side <= 1.1]
            self._near = long_side, self.pixels(int(np.ceil(near[0])) if near else long_side)
        return self._near[1]

    @abstractmethod
    def _at(self, size: tuple[int, int]) -> Rgb:
        """The image at (width, height)."""


class Pixels(Picture):
    """An image that is already in memory."""

    def __init__(self, image: Rgb) -> None:
        self._image = image
        self.height, self.width = image.shape[:2]

    def _at(self, size: tuple[int, int]) -> Rgb:
        return resized(self._image, size)


def resized(image: Rgb, size: tuple[int, int]) -> Rgb:
    """The image at (width, height), without aliasing. OpenCV's area filter is quick only when it halves."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        height, width = image.shape[0] // 2, image.shape[1] // 2
        image = cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    return image if image.shape[1::-1] == size else cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def as_jpeg(image: Rgb) -> bytes:
    return simplejpeg.encode_jpeg(np.ascontiguousarray(image), quality=88)


def enlarged_mask(mask: Mask, picture: Picture) -> Mask:
    """A mask of the reduced picture, at the picture's own size."""
    return (cv2.resize(mask * 255, (picture.width, picture.height)) > 127).view(np.uint8)
