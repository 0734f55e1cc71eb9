"""`tallyrow count`"""

import json
from collections import Counter
from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

from detection.crops import CROPS
from detection.detectors import choose_model, load_detector
from detection.errors import BadInput
from detection.linking.annotating import write_annotated
from detection.linking.distinct import SKIPPED
from detection.linking.judging import BEHIND, FALLEN
from detection.linking.passes import CountedPass, count_pass, sources
from tallyrow.cli.options import NEW_FILE, json_option, model_options


@click.command()
@click.argument("path", type=Path)
@model_options
@click.option("--video", type=NEW_FILE, help="Write an MP4 with each fruit marked and numbered.")
@click.option("--add-up", is_flag=True, help="Add stretches that can't be linked: you know that they don't overlap.")
@json_option
def count(
    path: Path,
    crop: str | None,
    method: str | None,
    model_file: Path | None,
    video: Path | None,
    add_up: bool,
    as_json: bool,
) -> None:
    """Count each fruit once in one pass: a video, or a folder of overlapping photos."""
    if video and video.resolve() == path.resolve():
        raise BadInput("--video would overwrite the video that is being counted. Give another name.")
    model = choose_model(crop=crop, method=method, file=model_file)
    frames = tqdm(sources(path), "Counting", unit=" frames", disable=None)
    counted = count_pass(frames, load_detector(model), has_ground=CROPS[model.crop].is_fruit, in_order=path.is_file())
    if not counted.frames:
        name, reason = next(iter(counted.left_out.items()), (path, "There is no photo or video here."))
        raise BadInput(f"Nothing could be counted. {name}: {reason}")
    if video:
        write_annotated(video, sources(path), counted)
    breaks = [counted.frames[index].name for index in counted.linked.breaks]
    report(counted, breaks, add_up or not breaks, as_json)
    if breaks and not add_up:
        raise BadInput(
            f"{breaks[0]} can't be linked to the frames before it ({len(breaks) + 1} stretches in all), so there is "
            "no one count. Overlap photos by half, or use --add-up if no fruit shows in two stretches."
        )


def report(counted: CountedPass, breaks: list[str], has_total: bool, as_json: bool) -> None:
    linked = counted.linked
    stretches = linked.fruit_by_stretch[linked.fruit_by_stretch > 0].tolist()
    behind, fallen = (int((linked.fruit["verdict"] == verdict).sum()) for verdict in (BEHIND, FALLEN))
    skipped = {
        counted.frames[index].name: "not linked" for index in np.flatnonzero(linked.frames["stretch"] == SKIPPED)
    }
    left_out = counted.left_out | skipped
    least, most = max(stretches, default=0), sum(stretches)
    if as_json:
        figures = {"fruit": most if has_total else None, "stretches": stretches, "breaks": breaks}
        others = {"behind": behind, "fallen": fallen, "frames": int(linked.frames["is_kept"].sum())}
        click.echo(json.dumps(figures | others | {"left_out": left_out}))
        return
    click.echo(f"{most} fruit, each once for a side" if has_total else f"Between {least} and {most} fruit")
    click.echo(
        f"From {linked.frames['is_kept'].sum()} frames. Left out: {behind} behind the row, {fallen} on the ground."
    )
    for reason, frames in Counter(left_out.values()).items():
        first = next(name for name, why in left_out.items() if why == reason)
        click.echo(f"Not used: {first}{f' and {frames - 1} more' * (frames > 1)}: {reason}")
