"""What was found in a set of photos, and its COCO form."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import IO, Any

import orjson

from detection.crops import CROPS
from detection.detections import Detections


@dataclass(frozen=True)
class Counted:
    name: str
    width: int
    height: int
    fruit: Detections


@dataclass(frozen=True)
class Unreadable:
    name: str
    error: str


def write_coco(photos: Sequence[Counted], crop: str, out: IO[bytes]) -> None:
    """Written a fruit at a time, since a season's worth would not fit in memory as objects."""
    images = (
        {"id": number, "file_name": photo.name, "width": photo.width, "height": photo.height}
        for number, photo in enumerate(photos, 1)
    )
    sections: dict[str, Iterable[object]] = {
        "images": images,
        "categories": [{"id": 1, "name": crop}],
        "annotations": annotations(photos, CROPS[crop].is_fruit),
    }
    for opening, (name, items) in zip("{,,", sections.items(), strict=True):
        out.write(f'{opening}"{name}":['.encode())
        out.writelines((b",\n" if number else b"\n") + orjson.dumps(item) for number, item in enumerate(items))
        out.write(b"]\n")
    out.write(b"}\n")


def annotations(photos: Sequence[Counted], ripens: bool) -> Iterator[dict[str, Any]]:
    ids = count(1)
    for number, photo in enumerate(photos, 1):
        for *box, score, ripeness in photo.fruit.rows.astype(float).round(3).tolist():
            yield {
                "id": next(ids), "image_id": number, "category_id": 1, "bbox": box, "area": round(box[2] * box[3]),
                "iscrowd": 0, "score": score, **({"ripeness": ripeness} if ripens else {}),
            }  # fmt: skip
