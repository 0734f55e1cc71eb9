"""A table's columns, under our own names for them."""

import unicodedata
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Self, TypeVar

import numpy as np

from detection.arrays import Array
from detection.errors import BadInput
from detection.wording import _, gettext_noop
from orchards.core.tables import cells

Value = TypeVar("Value")


def label(text: str) -> str:
    """Apple's file names spell é as two characters, and keyboards as one."""
    return unicodedata.normalize("NFC", text).strip()


@dataclass(frozen=True)
class Table:
    name: str
    lines: Sequence[int]  # where each entry is in the file
    columns: dict[str, Sequence[str]]
    line_word: str = gettext_noop("line")

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def only(self, entries: Collection[int]) -> Self:
        columns: dict[str, Sequence[str]] = {name: [all_[i] for i in entries] for name, all_ in self.columns.items()}
        return type(self)(self.name, [self.lines[entry] for entry in entries], columns, self.line_word)

    def fault(self, entry: int, cause: str) -> BadInput:
        return BadInput(f"{self.name}, {_(self.line_word)} {self.lines[entry]}: {cause}")

    def texts(self, column: str) -> list[str]:
        """Empty where there is none. The mark that keeps a spreadsheet from running a cell is taken off."""

        def text(cell: str) -> str:
            return label(cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell)

        return self._read(column, text)

    def values(self, column: str, read: Callable[[str], Value]) -> list[Value | None]:
        return self._read(column, lambda cell: None if cells.tidy(cell) in cells.NOTHING else read(cell.strip()))

    def numbers(self, column: str, read: Callable[[str], float] = cells.number) -> Array:
        """NaN where there is none."""
        return np.array(self.values(column, read), float)

    def counts(self, column: str) -> Array:
        counts = self.numbers(column, cells.count)
        given = np.flatnonzero(~np.isnan(counts)).tolist()
        if given and all(self.columns[column][entry].strip().endswith((".000", ",000")) for entry in given):
            cell = self.columns[column][given[0]]
            raise self.fault(
                given[0],
                _(
                    "{column} “{cell}” may have decimals or thousands. Write it with digits only.",
                    column=column,
                    cell=cell,
                ),
            )
        return counts

    def moments(self, column: str) -> list[datetime | None]:
        """Day and month are in whichever order fits every entry."""
        month_first, day_first = (self.values(column, partial(cells.moment, day_first=it)) for it in (False, True))
        differ = [entry for entry, pair in enumerate(zip(month_first, day_first, strict=True)) if pair[0] != pair[1]]
        if not differ:
            return day_first
        for cell in self.columns[column]:
            with suppress(ValueError):
                first, second = map(int, cell.replace("-", "/").replace(".", "/").replace(" ", "/").split("/")[:2])
                if 12 < max(first, second) <= 31:
                    return day_first if first > 12 else month_first
        cell = self.columns[column][differ[0]]
        raise self.fault(
            differ[0],
            _(
                "{column} “{cell}” may have the day or the month first. Write it as 2026-06-01.",
                column=column,
                cell=cell,
            ),
        )

    def _read(self, column: str, read: Callable[[str], Value]) -> list[Value]:
        given, known = self.columns.get(column) or [""] * len(self), {}
        for cell in dict.fromkeys(given):
            try:
                known[cell] = read(cell)
            except ValueError as error:
                raise self.fault(given.index(cell), f"{column} “{cell[:60]}” {error}") from error
        return [known[cell] for cell in given]
