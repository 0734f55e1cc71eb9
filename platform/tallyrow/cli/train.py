"""`tallyrow train`"""

import json
from pathlib import Path
from pkgutil import resolve_name

import click

from detection.detectors import METHODS, choose_model, load_detector
from detection.errors import BadInput
from detection.evaluation import evaluate
from detection.labels import read_labels
from detection.training.splitting import split
from tallyrow.cli.options import EXISTING_FILE, NEW_FILE, json_option, model_options


@click.command()
@click.argument("labels", type=EXISTING_FILE)
@model_options
@click.option("--out", required=True, type=NEW_FILE, help="Where to write the model.")
@click.option("--steps", default=400, type=click.IntRange(20), help="Training steps, for `net`.")
@json_option
def train(
    labels: Path, crop: str | None, method: str | None, model_file: Path | None, out: Path, steps: int, as_json: bool
) -> None:
    """Fit a detector to the photos of a COCO labels file, starting from the shipped model or --model.

    A sixth of the photos is kept out, to score the detector before and after. Every method but
    `net` is quick to fit, so it is then fitted once more, to all the photos.
    """
    start = choose_model(crop=crop, method=method, file=model_file)
    try:
        fit = resolve_name(METHODS[start.method].fit)
    except ModuleNotFoundError as error:
        raise BadInput(
            f"Training {start.method} needs {error.name}. In Tallyrow's folder, run: pip install '.[train]'"
        ) from error
    photos, kept_out = split(read_labels(labels))
    if not any(len(photo.boxes) for photo in photos):
        raise BadInput(f"{labels} has no labelled fruit in the {len(photos)} photos to train on.")
    out.parent.mkdir(parents=True, exist_ok=True)

    before = evaluate(load_detector(start), kept_out)
    model = fit(photos, start, steps)
    after = evaluate(load_detector(model), kept_out)
    if METHODS[start.method].fits_quickly:
        model = fit(photos + kept_out, start, steps)
    out.write_bytes(model.pack())
    if as_json:
        click.echo(
            json.dumps(
                {"model": str(out), "trained_on": len(photos), "before": before.figures(), "after": after.figures()}
            )
        )
        return
    click.echo(f"Wrote {out}, from {len(photos)} photos. On the {len(kept_out)} kept out:")
    click.echo(f"  before  {before}\n  after   {after}")
    if (after.f1 or 0) <= (before.f1 or 0):
        click.echo("The new model is no better on these photos. Keep the one you have, or label more.")
