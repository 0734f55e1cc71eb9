"""The experiments of Guo and others, on public photos: python -m benchmarks.guo2019 TRAINING_SETS CLOSE_LABELS"""

import tempfile
import time
import timeit
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import cv2
import numpy as np
from sklearn.svm import SVC

from benchmarks.guo_cases import LIGHTS, Case
from benchmarks.photos import phone_photos
from benchmarks.tables import table
from detection.arrays import Array
from detection.detectors import choose_model
from detection.evaluation import evaluate
from detection.guo2019 import texture, training
from detection.guo2019.achc import State
from detection.guo2019.foreground import Segmentation
from detection.guo2019.pipeline import EXTRACTORS, SHAPE_SIDE_PX, Guo2019, achc_and_pcevp
from detection.labels import Labelled, read_labels
from detection.photos import Photo
from detection.pictures import Pixels, enlarged_mask
from detection.scoring import Score, matches
from detection.training.examples import Example
from detection.training.public_sets import PublicSets, is_on_a_tree

Row = list[object]
Samples = tuple[Array, Array]


def scored(pipeline: Guo2019, cases: Sequence[Case]) -> tuple[Score, float]:
    start = time.perf_counter()
    found = [pipeline.detect(Pixels(case.example.pixels)) for case in cases]
    ms = 1000 * (time.perf_counter() - start) / len(cases)
    return Score.of(found, [case.example.boxes for case in cases]), ms


def kernels(taught: Samples, unseen: Samples) -> Iterator[Row]:
    judges = {"histogram intersection, by table": texture.Classifier.fit(*taught).margins}
    for kernel in ("linear", "poly", "rbf"):
        svm = SVC(kernel=kernel, class_weight="balanced").fit(taught[0] / 64, taught[1])
        judges[kernel] = lambda samples, svm=svm: svm.decision_function(samples / 64)  # type: ignore[misc]
    for name, judge in judges.items():
        start = time.perf_counter()
        right = (judge(unseen[0]) > 0) == unseen[1]
        yield [name, 100 * right.mean(), 1e6 * (time.perf_counter() - start) / len(right)]


def foreground_iou(segment: Segmentation, cases: Sequence[Case]) -> float:
    pictures = [Pixels(case.example.pixels) for case in cases]
    masks = [enlarged_mask(segment(picture.pixels(SHAPE_SIDE_PX)), picture) for picture in pictures]
    return float(100 * np.mean([(m & c.truth).sum() / (m | c.truth).sum() for m, c in zip(masks, cases, strict=True)]))


def by_light(pipelines: dict[str, Guo2019], cases: Sequence[Case]) -> Iterator[Row]:
    for light in LIGHTS:
        lit = [case for case in cases if case.light == light]
        for name, pipeline in pipelines.items():
            (bare, bare_ms), (score, ms) = scored(replace(pipeline, classifier=None), lit), scored(pipeline, lit)
            without = [bare.precision, bare.recall, bare.f1, round(bare_ms)]
            yield [f"{light} ({len(lit)})", name, *without, score.precision, score.recall, score.f1, round(ms)]


def by_state(pipeline: Guo2019, cases: Sequence[Case]) -> list[float]:
    states = np.concatenate([case.states for case in cases])
    found = np.concatenate(
        [
            np.isin(np.arange(len(c.states)), matches(pipeline.detect(Pixels(c.example.pixels)), c.example.boxes))
            for c in cases
        ]
    )
    return [100 * found[states == state].mean() for state in State]


def departures(ours: Guo2019, taught: Samples) -> dict[str, Guo2019]:
    """Our pipeline with one thing at a time put back as the paper has it."""
    is_texture = np.arange(texture.FEATURES) < 2 * len(texture.RADII_PX) * texture.PATTERNS
    return {
        "nothing": ours,
        "(R − G)/G in the map": replace(ours, segment=Segmentation(green_weight=0)),
        "the dark level in the denominators": replace(ours, segment=Segmentation(dark_level=0.01)),
        "the floor under Otsu's threshold": replace(ours, segment=Segmentation(least_threshold=0)),
        "cutting along seams": replace(ours, segment=Segmentation(seam_depth=1)),
        "leaving large holes open": replace(ours, segment=Segmentation(largest_hole_px=10**5)),
        "the notch test in ACHC": replace(ours, extract=partial(achc_and_pcevp, least_notch=0)),
        "further rounds of PCEVP": replace(ours, extract=partial(achc_and_pcevp, rounds=1)),
        "seating PCEVP's circles": replace(ours, extract=partial(achc_and_pcevp, reach=0)),
        "the waist test in PCEVP": replace(ours, extract=partial(achc_and_pcevp, waist=0)),
        "sharing out a cluster's pixels": replace(ours, extract=partial(achc_and_pcevp, sharing=0)),
        "colour bins beside the LBP": replace(
            ours, classifier=texture.Classifier.fit(taught[0] * is_texture, taught[1])
        ),
        "the gate's scale from the photo's fruit": replace(ours, least_of_typical=0),
        "dropping repeated circles": replace(ours, repeat_iou=1),
        "CLAHE (the paper's own)": replace(ours, segment=Segmentation(clahe_tiles=0)),
    }


def times_opening(ours: Guo2019, close: Sequence[Labelled]) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        photos = phone_photos(close[:20], 20, Path(scratch, "photos"))
        opening = timeit.timeit(lambda: [cv2.imread(str(path)) is None for path in photos], number=1)
        return timeit.timeit(lambda: [ours.detect(Photo.read(path)) for path in photos], number=1) / opening


@click.command()
@click.argument("folder", type=Path)
@click.argument("close_labels", type=Path)
def main(folder: Path, close_labels: Path) -> None:
    cv2.setNumThreads(1)
    sets, close = PublicSets.read(folder), read_labels(close_labels)
    cases = [Case.of(photo) for photo in sets[1].lychee if is_on_a_tree(Example.of(photo))]
    pipelines = {name: Guo2019.of(choose_model(method=name)) for name in EXTRACTORS}
    ours = pipelines["guo2019"]
    taught, unseen = (training.samples(part.lychee_examples() + part.foliage_examples()) for part in sets)

    table(f"Kernels, on {len(unseen[1])} samples", ["Kernel", "Right, %", "µs a sample"], kernels(taught, unseen))
    clips = (0.005, 0.01, 0.015, 0.02, 0.025)
    rows = (
        [f"{n} × {n}", *(foreground_iou(Segmentation(clahe_tiles=n, clahe_clip=clip), cases) for clip in clips)]
        for n in (5, 8, 10, 12, 15)
    )
    table("Table 1: the foreground's overlap with the outlines, %", ["Tiles", *map(str, clips)], rows)
    measures = ["P", "R", "F1", "ms"]
    table(
        "Tables 2 to 4",
        ["Light (photos)", "Method", *measures, *(f"{m} with SVM" for m in measures)],
        by_light(pipelines, cases),
    )
    states = np.concatenate([case.states for case in cases])
    table(
        "By state",
        [
            "Method",
            *(f"R, {state.name.lower()} ({(states == state).sum()})" for state in State),
            "F1, kept out",
            "F1, close",
        ],
        (
            [name, *by_state(p, cases), scored(p, cases)[0].f1, evaluate(p, close, near_only=True).f1]
            for name, p in pipelines.items()
        ),
    )
    rows = (
        [name, scored(p, cases)[0].f1, evaluate(p, close, near_only=True).f1]
        for name, p in departures(ours, taught).items()
    )
    table("Departures", ["Left out", "F1, kept out", "F1, close"], rows)
    click.echo(f"\nA 12-megapixel close photo takes {times_opening(ours, close):.1f} times as long as opening it.")


if __name__ == "__main__":
    main()
