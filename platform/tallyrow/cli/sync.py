"""`tallyrow sync`"""

import json
import os
from pathlib import Path
from urllib.parse import urlsplit

import click

from detection.crops import CROPS
from detection.errors import BadInput
from tallyrow.agent.folder import Folder
from tallyrow.agent.following import follow, follow_each, send_once
from tallyrow.agent.link import Halted, Link
from tallyrow.agent.syncing import Options, Sync
from tallyrow.cli.options import json_option

NEEDS_A_PERSON = 78  # as in sysexits.h, so that a service manager need not start it again


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--server", required=True, envvar="TALLYROW_SERVER", help="Such as https://orchard.example.org.")
@click.option("--block", envvar="TALLYROW_BLOCK", help="Its name or id, unless positions will tell.")
@click.option(
    "--crop", type=click.Choice(list(CROPS), case_sensitive=False), help="With no block, on a farm of several."
)
@click.option("--watch", is_flag=True, help="Follow the folder while cameras write to it.")
@click.option("--each", is_flag=True, help="Follow each folder inside it as a run, and never stop.")
@click.option("--idle", default=20.0, type=click.FloatRange(0), help="Minutes with no change that end a watched run.")
@click.option("--limit", type=click.FloatRange(0.01), help="Megabits a second, at most.")
@click.option("--parallel", default=4, type=click.IntRange(1, 32), help="Files at once.")
@click.option(
    "--patience", default=10.0, type=click.FloatRange(0), help="Minutes to wait for the server, unless watching."
)
@click.option("--bag-rate", default=10.0, type=click.FloatRange(0.1), help="Images a second to take from a ROS bag.")
@json_option
def sync(
    folder: Path,
    server: str,
    block: str | None,
    crop: str | None,
    watch: bool,
    each: bool,
    idle: float,
    limit: float | None,
    parallel: int,
    patience: float,
    bag_rate: float,
    as_json: bool,
) -> None:
    """Send FOLDER as a run, and finish it. Run it again after any failure: nothing goes twice.

    The token is read from TALLYROW_TOKEN.
    """
    if not (token := os.environ.get("TALLYROW_TOKEN", "").strip()).isalnum() or not token.isascii():
        raise BadInput("Set TALLYROW_TOKEN to the device's token, from Settings, Devices.")
    if urlsplit(server).scheme not in ("http", "https") or not urlsplit(server).hostname:
        raise BadInput("--server should be like https://orchard.example.org.")
    patience_s = float("inf") if watch or each else 60 * patience
    link = Link(server, token, patience_s=patience_s, bytes_a_second=limit and limit * 125_000, tell=tell)
    options = Options(block, crop, parallel, bag_rate)
    try:
        if each:
            for finished in follow_each(folder, 60 * idle, lambda one: Sync(one, link, options)):
                report(finished, as_json)
        one = Sync(Folder(folder), link, options)
        if watch:
            follow(one, 60 * idle)
        else:
            send_once(one, tell)
        report(one, as_json)
    except Halted as error:
        tell(f"tallyrow: {error}")
        raise SystemExit(NEEDS_A_PERSON) from error
    if one.problems:
        name, cause = next(iter(one.problems.items()))
        raise BadInput(
            f"{name}{f' and {len(one.problems) - 1} more' * (len(one.problems) > 1)} could not be sent. {cause}"
        )


def tell(text: str) -> None:
    click.echo(text, err=True)


def report(sync: Sync, as_json: bool) -> None:
    unreadable = sync.unreadable()
    for name, cause in (unreadable | sync.problems).items():
        tell(f"{name}: {cause}")
    if len(sync.runs) > 1:
        tell(f"Files that came after the run was finished are in a further run, {sync.runs[-1]}.")
    if as_json:
        run = next(iter(sync.runs), None)
        click.echo(
            json.dumps(
                {"run": run, "runs": sync.runs, "sent": sync.sent, "unreadable": unreadable, "not_sent": sync.problems}
            )
        )
    elif sync.runs:
        click.echo(f"{sync.folder.path.name}: {sync.sent} files sent; run {sync.runs[0]} is finished.")
