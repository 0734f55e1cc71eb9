"""frames.csv: what a vehicle knows of each file that it recorded."""

from datetime import tzinfo
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from detection.errors import BadInput
from detection.wording import _
from orchards.core.registers.register import coordinates_in
from orchards.core.scans import SIDES, WHOLE
from orchards.core.tables import cells
from orchards.core.tables.reading import read_table
from orchards.core.tables.table import label

COLUMNS = ("file", "tree", "side", "camera", "time", "latitude", "longitude", "heading", "fix")
RTK = {"rtk", "rtkfixed", "rtkfix", "fixedrtk", "4"}  # a number is a GGA sentence's quality
NO_FIX = {"none", "no", "nofix", "invalid", "0", "-1"}


class Note(NamedTuple):
    tree: str
    side: str
    camera: str
    of_frame: dict[str, object]  # only what it gives


def is_frames_table(name: str) -> bool:
    path = PurePosixPath(name.lower())
    return path.stem.startswith("frames") and path.suffix in (".csv", ".tsv", ".txt", ".xlsx")


def key_of(name: str) -> str:
    return PurePosixPath(label(name).replace("\\", "/").casefold()).as_posix()


def read_notes(name: str, content: bytes, zone: tzinfo) -> dict[str, Note]:
    """By the key of each file's path."""
    table = read_table(name, content, COLUMNS)
    if "file" not in table:
        raise BadInput(_("{name} needs a column “file”.", name=name))
    texts = zip(*map(table.texts, ("file", "tree", "camera", "fix")), strict=True)
    values = table.values("side", side_of), table.moments("time"), table.values("heading", cells.number)
    notes: dict[str, Note] = {}
    for entry, ((file, tree, camera, fix), (lat, lon), side, time, heading) in enumerate(
        zip(texts, coordinates_in(table, is_one_block=False).tolist(), *values, strict=True)
    ):
        fix = "".join(filter(lambda mark: mark not in " _", fix.casefold()))
        position = {"lat": lat, "lon": lon, "is_rtk": fix in RTK} if fix not in NO_FIX and not np.isnan(lat) else {}
        given = {"taken_at": time and time.replace(tzinfo=time.tzinfo or zone), "heading_deg": heading} | position
        note = Note(tree, side or "", camera, {field: value for field, value in given.items() if value is not None})
        if len(tree) > 200 or len(camera) > 64 or "\0" in tree + camera:
            raise table.fault(
                entry, _("a tree's label is text of up to 200 characters, and a camera's name of up to 64.")
            )
        if notes.setdefault(key_of(file), note) != note:
            raise table.fault(entry, _("{file} is listed twice, with different details.", file=file))
    return notes


def side_of(cell: str) -> str:
    if cells.tidy(cell) not in (*SIDES, WHOLE):
        raise ValueError(_("is not a, b or whole."))
    return cells.tidy(cell)


def note_for(name: str, table_name: str, notes: dict[str, Note]) -> Note | None:
    """A file's path is given from the table's folder, or from the top of the run, or is only its name."""
    path, folder = PurePosixPath(key_of(name)), PurePosixPath(key_of(table_name)).parent
    if not path.is_relative_to(folder):
        return notes.get(str(path))
    return notes.get(str(path.relative_to(folder))) or notes.get(str(path)) or notes.get(path.name)
