"""ACC/PCA against common methods: python -m benchmarks.acc_pca TRAINING_TEA_LABELS UNSEEN_TEA_LABELS"""

import timeit
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click
import cv2
import numpy as np

from benchmarks.colour_rules import RULES, Rule
from benchmarks.photos import LIGHTS, relit
from benchmarks.tables import table
from detection.acc_pca.boundaries import KINDS
from detection.acc_pca.contrast import Filter
from detection.acc_pca.detector import targets, working
from detection.acc_pca.fitting import FILTERS, Outlined, fit, least_area
from detection.arrays import Array
from detection.detections import Detections
from detection.detectors import Detector, choose_model, load_detector
from detection.evaluation import detect_all
from detection.labels import Labelled, read_labels
from detection.pictures import Picture, Pixels, enlarged_mask
from detection.scoring import Score, located_f1

COLOUR_ALONE = [Filter(0.6, adds_roughness=False)]
CONTRAST_ALONE = [Filter(0.6, surround, weight, False, False) for surround in (6, 20, 60) for weight in (0.5, 1)]
WITH_CONTRAST = [Filter(0.6, surround, adds_roughness=False) for surround in (6, 20)]
FRAME = (1280, 720)
Finder = Callable[[Picture], tuple[Array, Detections]]  # the mask and the targets, at the working size


def acc_pca(kind: str, filters: Sequence[Filter], few: Sequence[Outlined]) -> Rule:
    fitted = fit(few, kind, filters)
    return lambda image: fitted.scores(image) - fitted.threshold


METHODS: dict[str, Callable[[Sequence[Outlined]], Rule]] = {
    **RULES,
    **{f"ACC/PCA, {kind}": partial(acc_pca, kind, FILTERS) for kind in KINDS},
    "quadric, colour alone": partial(acc_pca, "quadric", COLOUR_ALONE),
    "quadric, ACC alone": partial(acc_pca, "quadric", CONTRAST_ALONE),
    "quadric, colour and ACC": partial(acc_pca, "quadric", WITH_CONTRAST),
    "quadric, colour and roughness": partial(acc_pca, "quadric", [Filter(0.6)]),
}


def by_rule(rule: Rule, few: Sequence[Outlined]) -> Finder:
    area = least_area([rule(photo.image) for photo in few], 0, few)

    def find(picture: Picture) -> tuple[Array, Detections]:
        scores = rule(working(picture))
        return scores > 0, targets(scores, 0, area)

    return find


def by_boxes(detector: Detector, picture: Picture) -> tuple[Array, Detections]:
    """The network draws no mask, so an ellipse in each box stands for one."""
    shape = working(picture).shape
    found = detector.detect(picture).scaled(shape[1] / picture.width, shape[0] / picture.height)
    return Labelled(Path(), found.boxes.astype(float), [[]] * len(found)).mask(shape) > 0, found


def measures(find: Finder, photos: Sequence[Labelled], gains: Sequence[float] = (1, 1, 1)) -> list[float]:
    """Detection error (target pixels missed), noise (background pixels marked), pixel F1 and F1 of the centres."""
    truths = list(map(Outlined.of, photos))
    masks, found = zip(*(find(Pixels(relit(photo.photo().pixels(), gains))) for photo in photos), strict=True)
    marked, truth = (np.concatenate([mask.ravel() for mask in part]) for part in (masks, [t.truth for t in truths]))
    pixel_f1 = 200 * (marked & truth).sum() / (marked.sum() + truth.sum())
    return [
        100 * (~marked[truth]).mean(),
        100 * marked[~truth].mean(),
        pixel_f1,
        located_f1(found, [t.boxes for t in truths]),
    ]


def few_and_rest(photos: Sequence[Labelled]) -> tuple[list[Outlined], list[Labelled]]:
    few = np.linspace(0, len(photos) - 1, 5).round()
    return [Outlined.of(p) for n, p in enumerate(photos) if n in few], [p for n, p in enumerate(photos) if n not in few]


def row(find: Finder, rest: Sequence[Labelled]) -> list[float]:
    frame = Pixels(cv2.resize(rest[0].photo().pixels(), FRAME))
    ms = 50 * timeit.timeit(lambda: enlarged_mask(find(frame)[0].view(np.uint8), frame), number=20)
    return [*measures(find, rest), float(np.mean([measures(find, rest, gains)[2] for gains in LIGHTS.values()])), ms]


@click.command()
@click.argument("training_labels", type=Path)
@click.argument("unseen_labels", type=Path)
def main(training_labels: Path, unseen_labels: Path) -> None:
    cv2.setNumThreads(1)
    cameras, unseen = defaultdict(list), read_labels(unseen_labels)
    for photo in read_labels(training_labels):
        cameras[photo.path.name.split("_")[0]].append(photo)
    others, (few, rest) = list(map(few_and_rest, cameras.values())), few_and_rest(unseen)
    rows: list[list[object]] = []
    for name, learn in METHODS.items():
        elsewhere = np.mean([measures(by_rule(learn(taught), taught), tested)[2] for taught, tested in others])
        rows.append([name, *row(by_rule(learn(few), few), rest), elsewhere])
    rows.append(["net", *row(partial(by_boxes, load_detector(choose_model(crop="tea", method="net"))), rest), None])
    headings = [
        "Method",
        "Detection error, %",
        "Noise, %",
        "Pixel F1",
        "Centres F1",
        "Pixel F1, changed light",
        "ms at 720p",
    ]
    table("Five photos to fit, on the unseen camera", [*headings, "Pixel F1, other cameras"], rows)

    rows, labels = [], [photo.boxes for photo in unseen]
    for method in ("net", "acc-pca"):
        found = detect_all(load_detector(choose_model(crop="tea", method=method)), unseen)
        correlation, score = np.corrcoef(list(map(len, found)), list(map(len, labels)))[0, 1], Score.of(found, labels)
        rows.append([method, f"{correlation:.2f}", score.count_error, score.f1])
    table("As shipped, on the unseen camera", ["Method", "Shoots a photo, correlation", "Total, % off", "Box F1"], rows)


if __name__ == "__main__":
    main()
