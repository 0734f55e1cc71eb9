"""`tallyrow evaluate`"""

import json
import time
from pathlib import Path

import click

from detection import evaluation
from detection.detectors import choose_model, load_detector
from detection.labels import read_labels
from detection.scoring import MATCH_IOU
from tallyrow.cli.options import EXISTING_FILE, json_option, model_options


@click.command()
@click.argument("labels", type=EXISTING_FILE)
@model_options
@click.option("--iou", default=MATCH_IOU, type=click.FloatRange(0, 1, min_open=True), help="Least overlap of a match.")
@click.option(
    "--near-only", is_flag=True, help="Distant fruit is unlabelled: skip fruit under half the smallest label's side."
)
@json_option
def evaluate(
    labels: Path,
    crop: str | None,
    method: str | None,
    model_file: Path | None,
    iou: float,
    near_only: bool,
    as_json: bool,
) -> None:
    """Score a detector on the photos of a COCO labels file."""
    model = choose_model(crop=crop, method=method, file=model_file)
    detector, photos = load_detector(model), read_labels(labels)
    start = time.perf_counter()
    score = evaluation.evaluate(detector, photos, near_only=near_only, least_iou=iou)
    seconds = (time.perf_counter() - start) / len(photos)
    if as_json:
        click.echo(json.dumps({"method": model.method, **score.figures(), "seconds_per_photo": seconds}))
    else:
        click.echo(f"{model.method}: {score.found} found, {score.labelled} labelled, {score.correct} matched")
        click.echo(f"{score}\n{1000 * seconds:.0f} ms a photo")
