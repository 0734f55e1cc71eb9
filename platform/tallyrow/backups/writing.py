"""Writing a backup, from one moment of a database that is in use."""

import hashlib
import json
import os
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from tqdm import tqdm

from detection.errors import BadInput
from orchards.copying import copying
from orchards.locks import Lock, held
from orchards.runs.stored import Stored, stored_files
from tallyrow.backups.archive import CHUNK_BYTES, FILES, FORMAT, KEY, MANIFEST, TABLES, Manifest
from tallyrow.storage import sync_folder

# Kept figures are worked out again, and a sender starts an unfinished upload again.
OURS = """
    SELECT table_name, array_agg(column_name::text ORDER BY ordinal_position) FROM information_schema.columns
    WHERE table_schema = current_schema() AND is_generated = 'NEVER' AND table_name ~ '^(orchards_.*|auth_user)$'
    AND table_name NOT IN ('orchards_kept', 'orchards_upload') GROUP BY table_name
"""


def write_backup(path: Path, *, with_files: bool = True) -> None:
    """`path` is whole, or as it was. Only its owner can read it."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}-", delete=False) as draft:
        try:
            with (
                held(Lock.REMOVING_FILES),
                transaction.atomic(),
                ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive,
            ):
                write_tables(archive)
                files = tqdm(stored_files() if with_files else [], unit=" files", disable=None)
                faulty = [stored.about for stored in files if not write_file(archive, stored)]
            draft.flush()
            os.fsync(draft.fileno())
            # An earlier backup may hold the only sound copy.
            path = path.with_name(f"{path.name}.incomplete") if faulty and path.exists() else path
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)
    sync_folder(path.parent)
    if faulty:
        raise BadInput(
            f"Wrote {path}, but {len(faulty)} stored files are missing or damaged, such as {faulty[0]}. "
            "Run `tallyrow doctor`."
        )


def write_tables(archive: ZipFile) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        cursor.execute(OURS)
        migrations = sorted(map(list, MigrationRecorder(connection).applied_migrations()))
        manifest = Manifest(FORMAT, timezone.now().isoformat(), migrations, dict(cursor.fetchall()))
        archive.writestr(MANIFEST, json.dumps(manifest._asdict()))
        archive.writestr(KEY, settings.SECRET_KEY)
        for table, columns in manifest.columns.items():
            with (
                archive.open(TABLES + table, "w", force_zip64=True) as out,
                copying(cursor, table, columns, "TO STDOUT") as rows,
            ):
                out.writelines(rows)


def write_file(archive: ZipFile, stored: Stored) -> bool:
    """Whether it is sound. It is not compressed, since photos and videos are already."""
    digest = hashlib.sha256()
    try:
        with (
            default_storage.open(stored.name) as file,
            archive.open(ZipInfo(FILES + stored.name), "w", force_zip64=True) as out,
        ):
            while chunk := file.read(CHUNK_BYTES):
                digest.update(chunk)
                out.write(chunk)
    except FileNotFoundError:
        return False
    return stored.sha256 in (None, digest.hexdigest())
