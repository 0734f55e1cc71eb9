"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
host_option = click.option(
    "--host", default="127.0.0.1", help="Address to listen on; 0.0.0.0 opens it to your network."
)
port_option = click.option("--port", default=8000, type=click.IntRange(1, 65535), help="Port to listen on.")


def model_options(command: Command) -> Command:
    from detection.crops import CROPS
    from detection.detectors import METHODS

    for option in (
        click.option("--model", "model_file", type=EXISTING_FILE, help="A model from `tallyrow train`."),
        click.option(
            "--method", type=click.Choice(list(METHODS), case_sensitive=False), help="[default: the crop's best]"
        ),
        click.option(
            "--crop", type=click.Choice(list(CROPS), case_sensitive=False), help="[default: lychee; tea for acc-pca]"
        ),
    ):
        command = option(command)
    return command
