"""The figures of the model card: python -m benchmarks.accuracy CLOSE CANOPY FRUITLESS, each a COCO labels file."""

import json
import tempfile
from pathlib import Path

import click
import cv2
import numpy as np

from benchmarks.photos import LIGHTS, relit, whole_tree
from detection.detectors import choose_model, load_detector
from detection.evaluation import detect_all, evaluate
from detection.labels import read_labels
from detection.photos import Photo
from detection.pictures import Pixels
from detection.scoring import Score, matches, without_distant


@click.command()
@click.argument("labels", nargs=3, type=Path)
@click.option("--method", default="net")
def main(labels: tuple[Path, Path, Path], method: str) -> None:
    detector = load_detector(choose_model(crop="lychee", method=method))
    close, canopy, fruitless = map(read_labels, labels)
    click.echo(f"Close: {evaluate(detector, close, near_only=True)}")
    enlarged = [
        detector.detect(Pixels(cv2.resize(p.photo().pixels(), None, fx=3, fy=3))).scaled(1 / 3, 1 / 3) for p in close
    ]
    boxes = [photo.boxes for photo in close]
    click.echo(f"Close, three times the size: {Score.of(list(map(without_distant, enlarged, boxes)), boxes)}")

    found = detect_all(detector, canopy)
    click.echo(f"Canopy: {Score.of(found, [photo.boxes for photo in canopy])}")
    with tempfile.TemporaryDirectory() as scratch:
        frame, frame_labels = whole_tree(canopy, Path(scratch, "tree.jpg"))
        click.echo(f"Canopy, 16 in one frame: {Score.of([detector.detect(Photo.read(frame))], [frame_labels])}")
    click.echo(f"False fruit a fruitless photo: {evaluate(detector, fruitless).found / len(fruitless):.1f}")

    coco = json.loads(labels[1].read_bytes())
    stages = [[a["stage"] for a in coco["annotations"] if a["image_id"] == image["id"]] for image in coco["images"]]
    graded = [
        (of_photo[label], ripeness)
        for fruit, photo, of_photo in zip(found, canopy, stages, strict=True)
        for label, ripeness in zip(matches(fruit, photo.boxes), fruit.ripeness, strict=True)
        if label >= 0
    ]
    for stage in ("green", "ripe"):
        values, labelled = [ripeness for name, ripeness in graded if name == stage], sum(s.count(stage) for s in stages)
        click.echo(
            f"Of {stage} fruit, {len(values) / labelled:.0%} found; median ripeness {np.median(values or [np.nan]):.2f}"
        )

    for name, gains in LIGHTS.items():
        changes = []
        for fruit, photo in zip(found, canopy, strict=True):
            again = detector.detect(Pixels(relit(photo.photo().pixels(), gains)))
            same = matches(again, fruit.boxes)
            changes.append(np.abs(again.ripeness[same >= 0] - fruit.ripeness[same[same >= 0]]))
        click.echo(f"Light {name}: a fruit's ripeness moves by {np.concatenate(changes).mean():.3f} on average")


if __name__ == "__main__":
    main()
