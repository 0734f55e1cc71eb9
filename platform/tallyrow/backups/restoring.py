"""Restoring a backup into an installation that holds no data."""

import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from psycopg import DataError, sql
from tqdm import tqdm

from detection.errors import BadInput
from orchards.copying import copying
from tallyrow.backups.archive import CHUNK_BYTES, FILES, KEY, TABLES, Manifest, manifest_of


def restore_backup(path: Path) -> Manifest:
    """The tables are then as the backup's release had them. If it fails, they are as they were."""
    manifest = manifest_of(path)
    if {*map(tuple, manifest.migrations)} - MigrationExecutor(connection).loader.graph.nodes.keys():
        raise BadInput(f"{path} is from a newer release. Upgrade Tallyrow first.")
    try:
        with ZipFile(path) as archive, transaction.atomic():
            require_no_data()
            restore_files(archive)
            restore_tables(archive, manifest)
            settings.HOME.replace_secret_key(archive.read(KEY))
    except (BadZipFile, KeyError, zlib.error, EOFError, DataError) as error:
        raise BadInput(f"{path} is damaged, and was not restored: {error}") from error
    return manifest


def require_no_data() -> None:
    with connection.cursor() as cursor:
        for table in {"orchards_farm", "auth_user"} & {*connection.introspection.table_names()}:
            cursor.execute(f"LOCK {table}")
            cursor.execute(f"SELECT FROM {table} LIMIT 1")
            if cursor.rowcount:
                raise BadInput(
                    "This installation holds data, so nothing was restored. Set TALLYROW_HOME to a new folder."
                )


def restore_files(archive: ZipFile) -> None:
    """A name holds its file's hash, so one that is there already can only be mended."""
    for member in tqdm(
        [one for one in archive.infolist() if one.filename.startswith(FILES)], unit=" files", disable=None
    ):
        with archive.open(member) as content:
            (file := File(content)).size = member.file_size
            default_storage.save(member.filename.removeprefix(FILES), file)


def restore_tables(archive: ZipFile, manifest: Manifest) -> None:
    if (now := MigrationExecutor(connection)).loader.applied_migrations.keys() != {*map(tuple, manifest.migrations)}:
        now.migrate([(app, None) for app in now.loader.migrated_apps])
        MigrationExecutor(connection).migrate(list({app: (app, name) for app, name in manifest.migrations}.values()))
    else:  # it may hold an invitation, or the shipped detector
        call_command("flush", verbosity=0, interactive=False)
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        for table, columns in manifest.columns.items():
            with archive.open(TABLES + table) as rows, copying(cursor, table, columns, "FROM STDIN") as copy:
                while chunk := rows.read(CHUNK_BYTES):
                    copy.write(chunk)
            for sequence in connection.introspection.get_sequences(cursor.cursor, table):
                going_on = sql.SQL("SELECT setval(%s, greatest(max(id), 1)) FROM {}").format(sql.Identifier(table))
                cursor.execute(going_on.as_string(), [sequence["name"]])
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE; ANALYZE")
