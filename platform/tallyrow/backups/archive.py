"""A backup is a ZIP file of `manifest.json`, `secret-key`, `tables/NAME` in PostgreSQL's COPY text, and `files/`.

It holds no SQL. The manifest names the migrations that the tables fit, so any later release can rebuild them.
"""

import json
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from detection.errors import BadInput

FORMAT = 1
MANIFEST, KEY, TABLES, FILES = "manifest.json", "secret-key", "tables/", "files/"
CHUNK_BYTES = 1 << 22


class Manifest(NamedTuple):
    format: int
    made_at: str
    migrations: list[list[str]]  # each is an app and a name
    columns: dict[str, list[str]]  # by table


def manifest_of(path: Path) -> Manifest:
    try:
        with ZipFile(path) as archive:
            fields = json.loads(archive.read(MANIFEST))
        if fields["format"] > FORMAT:
            raise BadInput(f"{path} is from a newer release. Upgrade Tallyrow first.")
        return Manifest(**fields)
    except (BadZipFile, KeyError, TypeError, json.JSONDecodeError) as error:
        raise BadInput(f"{path} is not a Tallyrow backup, or was cut short.") from error
