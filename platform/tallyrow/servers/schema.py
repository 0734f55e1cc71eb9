"""Keeping the database's tables and this release in step."""

import click
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from detection.errors import BadInput
from tallyrow.backups.writing import write_backup


def is_migrated() -> bool:
    """Data that a newer release has changed is refused, since this one would misread it."""
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    if newer := sorted(executor.loader.applied_migrations.keys() - graph.nodes.keys()):
        raise BadInput(
            f"The data is from a newer release of Tallyrow ({' '.join(newer[-1])}). Upgrade, or restore the backup "
            f"that was made before the upgrade, in {settings.HOME.backups}."
        )
    return not executor.migration_plan(graph.leaf_nodes())


def migrate(*, back_up: bool = True) -> None:
    if is_migrated():
        return
    if back_up and "orchards_farm" in connection.introspection.table_names():
        settings.HOME.backups.mkdir(0o700, exist_ok=True)
        path = settings.HOME.backups / f"before-upgrade-{timezone.now():%Y-%m-%d-%H%M%S}.backup"
        write_backup(path, with_files=False)
        click.echo(f"Upgrading the database. It is backed up in {path}.", err=True)
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
