"""Labelled photos, read from a COCO file."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import cv2
import numpy as np

from detection.arrays import Array, Boxes, Mask
from detection.errors import BadInput
from detection.photos import Photo

Outline = list[Array]  # one fruit's polygons, each (n, 2); none where only its box was drawn


@dataclass(frozen=True)
class Labelled:
    path: Path
    boxes: Boxes
    outlines: list[Outline]
    stated_size: tuple[int, int] | None = None

    def photo(self) -> Photo:
        try:
            photo = Photo.read(self.path)
        except BadInput as error:
            raise BadInput(f"{self.path}: {error}") from error
        if self.stated_size not in (None, (photo.width, photo.height)):
            raise BadInput(
                f"{self.path}: the labels are for a photo of {self.stated_size}, but upright it is "
                f"{(photo.width, photo.height)}. Was it turned or resized after labelling?"
            )
        return photo

    def mask(self, shape: tuple[int, ...], scale: float = 1) -> Mask:
        """The labels on an image of that shape and scale. A box with no outline is taken for an ellipse."""
        mask = np.zeros(shape[:2], np.uint8)
        for (x, y, width, height), outline in zip(self.boxes * scale, self.outlines, strict=True):
            for polygon in filter(len, outline):
                cv2.fillPoly(mask, [np.round(16 * ((polygon + 0.5) * scale - 0.5)).astype(np.int32)], 1, shift=4)
            if not outline:
                cv2.ellipse(mask, ((x + width / 2, y + height / 2), (width, height), 0), 1, -1)
        return mask


def read_labels(path: Path) -> list[Labelled]:
    """Every category counts as fruit. File names are relative to the labels' folder."""
    try:
        coco = json.loads(path.read_bytes())
        shapes = defaultdict(list)
        for shape in coco["annotations"]:
            shapes[shape["image_id"]].append(shape)
        photos = [labelled(path.parent, image, shapes.pop(image["id"], [])) for image in coco["images"]]
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from error
    except KeyError as error:
        raise BadInput(f"{path} is not a COCO labels file: {error} is missing.") from error
    except (ValueError, TypeError, RecursionError) as error:
        raise BadInput(f"{path} is not a COCO labels file: {error}.") from error
    if shapes:
        raise BadInput(f"{path} has boxes for image_id {next(iter(shapes))!r}, which is not among its images.")
    if not photos:
        raise BadInput(f"{path} lists no images.")
    return photos


def labelled(folder: Path, image: dict[str, Any], shapes: list[dict[str, Any]]) -> Labelled:
    boxes = np.array([shape["bbox"] for shape in shapes], float).reshape(len(shapes), 4)
    if not np.isfinite(boxes).all() or (boxes[:, 2:] < 0).any():
        raise ValueError(f"a bbox of {image['file_name']} is not x, y, width, height")
    polygons: list[list[Any]] = [
        shape["segmentation"] if isinstance(shape.get("segmentation"), list) else [] for shape in shapes
    ]
    return Labelled(
        path=folder / PureWindowsPath(image["file_name"]).as_posix(),
        boxes=boxes,
        outlines=[[np.array(part, float).reshape(-1, 2) for part in parts] for parts in polygons],
        stated_size=(int(image["width"]), int(image["height"])) if image.get("width") else None,
    )
