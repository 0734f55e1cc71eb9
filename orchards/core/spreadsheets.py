"""Writing for spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any


def as_text(cell: str) -> str:
    """A user's text, marked so that a spreadsheet won't run it as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def printable(text: str) -> str:
    """Without the control characters that XML and PDF can't hold."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)


def as_csv(rows: Iterable[Iterable[Any]]) -> bytes:
    """It starts with the mark that tells Excel the encoding."""
    writer = csv.writer(out := io.StringIO())
    writer.writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return out.getvalue().encode("utf-8-sig")
