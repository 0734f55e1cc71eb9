"""`tallyrow restore`"""

from pathlib import Path

import click

from detection.errors import BadInput
from tallyrow.cli.options import EXISTING_FILE
from tallyrow.django_setup import set_up


@click.command()
@click.argument("file", type=EXISTING_FILE)
def restore(file: Path) -> None:
    """Restore a backup into a TALLYROW_HOME that holds no data. It may be from an earlier release."""
    set_up()
    from django.conf import settings

    from tallyrow.backups.archive import manifest_of
    from tallyrow.backups.restoring import restore_backup
    from tallyrow.servers import database, schema
    from tallyrow.servers.parts import parts_of

    manifest_of(file)
    with parts_of(settings.HOME) as parts:
        if not parts:
            raise BadInput(f"Tallyrow is running on {settings.HOME.path}, so nothing was restored. Choose a new home.")
        database.connect(parts)
        manifest = restore_backup(file)
        schema.migrate(back_up=False)
    click.echo(
        f"Restored the backup of {manifest.made_at[:16]} UTC into {settings.HOME.path}. Start it with `tallyrow up`."
    )
