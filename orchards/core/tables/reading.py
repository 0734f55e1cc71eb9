"""From a CSV file or a workbook to a table."""

import csv
import io
import subprocess
import sys
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

import chardet
import orjson

from detection.errors import BadInput
from detection.wording import _
from orchards.core.tables import workbook
from orchards.core.tables.headings import column_of, plain
from orchards.core.tables.table import Table

MAX_BYTES, MAX_UNPACKED_BYTES, MAX_LINES = 100_000_000, 500_000_000, 1_000_000
HEADER_WITHIN = 50  # lines
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "cp1252"]
TOTALS = {"total", "totals", "grand total", "sum", "合计", "总计"}
ZIP, OLD_EXCEL = b"PK\3\4", b"\xd0\xcf\x11\xe0"
Line = tuple[int, Sequence[str]]


def read_table(name: str, content: bytes, wanted: Collection[str]) -> Table:
    """Its header is the line that names most of the wanted columns. Other columns are passed over."""
    check_size(name, len(content))
    try:
        if not content.startswith((ZIP, OLD_EXCEL)):
            text = text_of(name, content)
            separator = max(",;\t| ", key=lambda mark: best_header(lines_of(text, mark, strict=False), wanted)[0])
            check_values(name, text.count(separator))
            return table_of(name, lines_of(text, separator), wanted)
        sheets = sorted(sheets_of(name, content), key=lambda lines: -best_header(lines, wanted)[0])
        if len(sheets) > 1 and best_header(sheets[0], wanted)[0] == best_header(sheets[1], wanted)[0] > 0:
            raise BadInput(
                _("{name} has several sheets with these columns. Save the one you mean by itself.", name=name)
            )
        return table_of(name, iter(sheets[0] if sheets else []), wanted)
    except csv.Error as error:
        raise BadInput(
            _("{name} can't be read as a table: {error}. Is a quotation mark left open?", name=name, error=error)
        ) from error


def check_size(name: str, size_bytes: int) -> None:
    if size_bytes > MAX_BYTES:
        raise BadInput(
            _(
                "{name} has {size:.0f} MB; the limit is {limit:.0f} MB.",
                name=name,
                size=size_bytes / 1000000.0,
                limit=MAX_BYTES / 1000000.0,
            )
        )


def text_of(name: str, content: bytes) -> str:
    if not (encoding := chardet.detect(content, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)["encoding"]):
        raise BadInput(_("{name} is not text. Save it as CSV in UTF-8, or as XLSX.", name=name))
    return content.decode(encoding, "replace").lstrip("\ufeff").rstrip("\x1a\0")


def lines_of(text: str, separator: str, *, strict: bool = True) -> Iterator[Line]:
    lines = io.StringIO(text if strict else text[:100_000], newline=None)
    padded = (line.strip(" \n") + "\n" for line in lines)
    reader = csv.reader(padded, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if strict and any(cell.count("\n") and cell.count(separator) >= 2 * max(len(cells) - 1, 1) for cell in cells):
            raise csv.Error(
                _("a cell that ends on line {line_num} has swallowed other lines", line_num=reader.line_num)
            )
        yield reader.line_num, cells


def opened_zip(name: str, content: bytes) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except zipfile.BadZipFile as error:
        raise BadInput(_("{name} is damaged or cut short.", name=name)) from error
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise BadInput(
            _(
                "{name} unpacks to more than the limit of {limit:.0f} MB.",
                name=name,
                limit=MAX_UNPACKED_BYTES / 1000000.0,
            )
        )
    return archive


def sheets_of(name: str, content: bytes) -> Iterator[list[Line]]:
    if content.startswith(ZIP):
        opened_zip(name, content)
    done = subprocess.run([sys.executable, "-P", workbook.__file__], input=content, capture_output=True)
    if done.returncode == workbook.DAMAGED:
        raise BadInput(
            _("{name} is not a workbook that can be read. Is it damaged, or locked by a password?", name=name)
        )
    if done.returncode:
        raise too_many_cells(name)
    for rows in orjson.loads(done.stdout):
        yield [(line, list(map(as_typed, row))) for line, row in enumerate(rows, 1)]


def too_many_cells(name: str) -> BadInput:
    return BadInput(
        _(
            "{name} has more than the limit of {limit:,} cells or values. Is a stray one far from the rest?",
            name=name,
            limit=workbook.MOST_CELLS,
        )
    )


def check_values(name: str, count: int) -> None:
    """Before they are read, since each then takes far more memory than its bytes."""
    if count > workbook.MOST_CELLS:
        raise too_many_cells(name)


def as_typed(value: object) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else str(value)
    return "" if value is None else str(value)


def best_header(lines: Iterable[Line], wanted: Collection[str]) -> tuple[int, int]:
    """How many wanted columns it names, and how many lines are above it."""
    named = [len({*map(column_of, cells)} & {*wanted}) for _, cells in islice(lines, HEADER_WITHIN)] or [0]
    return max(named), named.index(max(named))


def is_entry(cells: Sequence[str]) -> bool:
    """Not an empty line, a comment or a total."""
    first = next(filter(None, map(str.strip, cells)), "")
    return bool(first) and first[:2] != "# " and first.casefold().rstrip(":") not in TOTALS


def table_of(name: str, lines: Iterator[Line], wanted: Collection[str], line_word: str = "line") -> Table:
    read = list(islice(lines, MAX_LINES + HEADER_WITHIN + 1))
    named, above = best_header(read, wanted)
    if not named:
        raise BadInput(
            _(
                "{name} has no header line with columns such as {wanted}.",
                name=name,
                wanted=", ".join(islice(wanted, 5)),
            )
        )
    header, places = read[above][1], dict[str, int]()
    for column in wanted:
        found = [place for place, heading in enumerate(header) if column_of(heading) == column]
        found = [place for place in found if plain(header[place]) == plain(column)] or found
        if len(found) > 1 and column != "id":
            raise BadInput(
                _(
                    "{name} has two columns for {column}: “{first}” and “{second}”.",
                    name=name,
                    column=column,
                    first=header[found[0]],
                    second=header[found[1]],
                )
            )
        if found:
            places[column] = found[0]
    entries = [(line, cells) for line, cells in read[above + 1 :] if cells != header and is_entry(cells)]
    if len(entries) > MAX_LINES:
        raise BadInput(_("{name} has more than the limit of {limit:,} lines.", name=name, limit=MAX_LINES))
    for line, cells in entries:
        if len(cells) > len(header) and "".join(cells[len(header) :]).strip():
            raise BadInput(
                _(
                    "{name}, line {line}: more cells than the header has. Does a number hold a comma?",
                    name=name,
                    line=line,
                )
            )
        if len(cells) == 1 and len(header) > 2:
            raise BadInput(
                _(
                    "{name}, line {line}: it has one cell, and the header has {header}. Is it a note?",
                    name=name,
                    line=line,
                    header=len(header),
                )
            )
    columns: dict[str, Sequence[str]] = {
        column: [cells[place] if place < len(cells) else "" for _, cells in entries] for column, place in places.items()
    }
    return Table(name, [line for line, _ in entries], columns, line_word)
