"""`tallyrow backup`"""

import os
from pathlib import Path

import click

from detection.errors import BadInput
from tallyrow.cli.options import NEW_FILE
from tallyrow.django_setup import set_up


@click.command()
@click.argument("file", type=NEW_FILE)
def backup(file: Path) -> None:
    """Write the database, originals and key to FILE, as they are at one moment. `up` can be running."""
    set_up()
    from django.conf import settings

    from orchards.models import Farm
    from tallyrow.backups.archive import manifest_of
    from tallyrow.backups.writing import write_backup
    from tallyrow.servers import database

    if not file.parent.is_dir():
        raise BadInput(f"There is no folder {file.parent}.")
    if file.exists() and file.stat().st_size:
        try:
            manifest_of(file)
        except BadInput as error:
            raise BadInput(f"{file} is there already, and is not a backup that this one could replace.") from error
    empty = BadInput(f"{settings.HOME.path} holds no farm, so no backup was made. Is TALLYROW_HOME right?")
    if not os.environ.get("DATABASE_URL") and not settings.HOME.database.exists():
        raise empty
    with database.available():
        if not Farm.objects.exists():
            raise empty
        write_backup(file.resolve())
    click.echo(
        f"Wrote {file}, {file.stat().st_size / 1e6:,.1f} MB. It holds secrets: keep it private, on another disk."
    )
