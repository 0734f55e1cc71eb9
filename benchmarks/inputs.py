"""Simulated files of any size."""

import io
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import av
import cv2
import numpy as np
from xlsxwriter import Workbook

from benchmarks.photos import PHONE_SIZE, save
from orchards.core.spreadsheets import as_csv
from orchards.simulation.orchard import SimulatedTree
from orchards.simulation.photos import photograph

SEED, HEADINGS = 900, ["tree", "row", "position", "latitude", "longitude"]


def photos(folder: Path, count: int) -> Path:
    """Of 12 megapixels, with their `labels.json`, and a `frames.csv` that gives each a tree."""
    folder.mkdir()
    taken = photograph(SimulatedTree("T", 1400, 0.8, SEED), "a")
    noise = np.random.default_rng(SEED).integers(-5, 6, (*PHONE_SIZE[::-1], 1), np.int8).repeat(3, 2)
    jpeg = save(folder / "0.jpg", cv2.add(cv2.resize(taken.pixels, PHONE_SIZE), noise, dtype=cv2.CV_8U)).read_bytes()
    boxes = (taken.boxes * PHONE_SIZE[0] / taken.pixels.shape[1]).tolist()
    for number in range(count):
        (folder / f"{number}.jpg").write_bytes(jpeg + str(number).encode())
    images = [{"id": number, "file_name": f"{number}.jpg"} for number in range(count)]
    labels = [{"image_id": number, "bbox": box} for number in range(count) for box in boxes]
    (folder / "labels.json").write_text(json.dumps({"images": images, "annotations": labels}))
    (folder / "frames.csv").write_bytes(as_csv([["file", "tree"], *([f"{n}.jpg", f"T{n}"] for n in range(count))]))
    return folder


def video(path: Path, seconds: int) -> Path:
    """1080p at 30 frames a second, passing a hedge by half a frame a second."""
    trees = (SimulatedTree("T", 900, 0.8, SEED + number) for number in range(seconds + 3))
    hedge = np.hstack([cv2.resize(photograph(tree, "a").pixels, (1440, 1080)) for tree in trees])
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 30, {"preset": "ultrafast"}, width=1920, height=1080)
        for left in range(0, 960 * seconds, 32):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(hedge[:, left : left + 1920].astype(np.uint8))))
        container.mux(stream.encode())
    return path


def counts(trees: int) -> bytes:
    """In blocks of 1,000, each with twelve hand counts."""
    camera = np.random.default_rng(SEED).poisson(300, trees).tolist()
    rows = [
        (n // 1000, n, n // 50, n % 50, seen, 3 * seen + n % 97 if n % 84 == 0 else "") for n, seen in enumerate(camera)
    ]
    return as_csv([["block", "tree", "row", "position", "camera_count", "hand_count"], *rows])


def register(form: str, trees: int) -> bytes:
    rows = [[f"T{n}", n // 200, n % 200, 23.5 + n // 200 * 6e-5, 113.5 + n % 200 * 6e-5] for n in range(trees)]
    if form == "xlsx":
        with Workbook(out := io.BytesIO()) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([HEADINGS, *rows]):
                sheet.write_row(number, 0, row)
        return out.getvalue()
    if form == "geojson":
        points = ((label, {"type": "Point", "coordinates": [lon, lat]}) for label, *_, lat, lon in rows)
        return json.dumps(
            {"features": [{"properties": {"tree": label}, "geometry": at} for label, at in points]}
        ).encode()
    if form == "kml":
        mark = "<Placemark><name>{0}</name><Point><coordinates>{4},{3}</coordinates></Point></Placemark>"
        return f"<kml>{''.join(mark.format(*row) for row in rows)}</kml>".encode()
    return as_csv([HEADINGS, *rows])


def track(fixes: int) -> bytes:
    start, point = datetime(2026, 6, 1, tzinfo=UTC), '<trkpt lat="23.5" lon="{}"><time>{:%FT%TZ}</time></trkpt>'
    points = "".join(point.format(113.5 + n * 1e-5, start + timedelta(seconds=n)) for n in range(fixes))
    return f'<gpx version="1.1"><trk><trkseg>{points}</trkseg></trk></gpx>'.encode()
