"""`tallyrow onboard`"""

import json
import signal
from pathlib import Path
from threading import Event

import click

from detection.crops import CROPS
from detection.detectors import choose_model, load_detector
from detection.errors import BadInput
from tallyrow.agent.board import Board
from tallyrow.agent.cameras import frames_from, is_live
from tallyrow.agent.page import serve
from tallyrow.agent.receiver import Receiver
from tallyrow.agent.recording import Recording
from tallyrow.cli.options import FOLDER, host_option, json_option, model_options


@click.command()
@click.argument("source")
@model_options
@click.option("--out", type=FOLDER, help="A new folder for a camera's frames, track and counts, for `tallyrow sync`.")
@click.option("--gps", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A receiver that gives NMEA.")
@host_option
@click.option("--port", default=8100, type=click.IntRange(1, 65535), help="The port of the driver's page.")
@json_option
def onboard(
    source: str,
    crop: str | None,
    method: str | None,
    model_file: Path | None,
    out: Path | None,
    gps: Path | None,
    host: str,
    port: int,
    as_json: bool,
) -> None:
    """Count from SOURCE until it ends or Ctrl-C: a camera such as /dev/video0, a stream, a video or a folder."""
    if is_live(source) != bool(out):
        raise BadInput(
            "A camera or a stream needs --out, or what it sees would be lost. A video or a folder takes none."
        )
    model, stop = choose_model(crop=crop, method=method, file=model_file), Event()
    notes = out or (Path(source) if Path(source).is_dir() else None)
    recording = Recording(out) if out else None
    receiver = Receiver(gps, notes and notes / "track.nmea") if gps else None
    board = Board(load_detector(model), CROPS[model.crop], notes, recording, receiver)
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: stop.set())
    with serve(board, host, port):
        click.echo(f"The driver's page is at http://{host}:{port}", err=True)
        board.follow(frames_from(source, stop))
    most = "Up to " * bool(board.counts["breaks"])
    click.echo(json.dumps(board.counts) if as_json else f"{most}{board.counts['fruit']} counted on board")
