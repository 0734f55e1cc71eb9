"""Photos whose fruit is known."""

import io
import json

import numpy as np
from PIL import ExifTags, Image

from orchards.simulation.orchard import SimulatedTree
from orchards.simulation.photos import canopy, lychee, photograph


def saved(pixels, kind="JPEG", **options):
    out = io.BytesIO()
    Image.fromarray(pixels).save(out, kind, **({"quality": 92} | options))
    return out.getvalue()


def exif(orientation=1, taken=None, gps=None):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = orientation
    if taken:
        tags[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: taken}
    if gps:
        tags[ExifTags.IFD.GPSInfo] = gps
    return tags


def with_fruit(centres, across=44, ripeness=1.0, size=(480, 320), seed=0):
    """Leaves, with a whole fruit at each centre."""
    random = np.random.default_rng(seed)
    top, left = 320 * (seed // 4 % 4) + seed // 16, 480 * (seed % 4)  # so that photos of different seeds don't overlap
    image = canopy()[top : top + size[1], left : left + size[0]].copy()
    for x, y in centres:
        skin, alpha = lychee(across, across, ripeness, random)
        window = image[y - across // 2 :, x - across // 2 :][:across, :across]
        window[:] = window * (1 - alpha[..., None]) + skin * alpha[..., None]
    return image


def photo_of(fruit, seed=0, ripeness=1.0, **options):
    """A JPEG of up to 24 fruit that hang well apart."""
    centres = [(45 + 76 * (n % 6), 45 + 76 * (n // 6)) for n in range(fruit)]
    return saved(with_fruit(centres, 36, ripeness, seed=seed), **options)


def tree_photo(seed=0, ripeness=0.9, fruit=1200):
    return photograph(SimulatedTree("T", fruit, ripeness, seed), "a")


def write_labelled(folder, photos):
    """A COCO folder of simulated photos."""
    (folder / "images").mkdir(parents=True)
    coco = {"images": [], "annotations": []}
    for number, photo in enumerate(photos):
        (folder / f"images/{number}.jpg").write_bytes(saved(photo.pixels))
        height, width = photo.pixels.shape[:2]
        coco["images"].append({"id": number, "file_name": f"images/{number}.jpg", "width": width, "height": height})
        coco["annotations"] += [{"image_id": number, "bbox": box} for box in photo.boxes.tolist()]
    (folder / "labels.json").write_text(json.dumps(coco))
    return folder / "labels.json"
