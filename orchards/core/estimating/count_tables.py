"""A table of counts, a line a tree, as `tallyrow sample` and `tallyrow estimate` take it."""

from typing import NamedTuple

import numpy as np
from natsort import natsorted

from detection.errors import BadInput
from orchards.core.estimating.totals import Counts
from orchards.core.groups import grouped
from orchards.core.registers.register import status_of
from orchards.core.tables import cells
from orchards.core.tables.reading import read_table

COLUMNS = ("block", "tree", "camera_count", "hand_count", "row", "position", "status")


class Listed(NamedTuple):
    labels: list[str]
    counts: Counts


def read_counts(name: str, content: bytes) -> list[Listed]:
    """A block for each name, in the table's order. A tree with an empty camera count was not scanned."""
    table = read_table(name, content, COLUMNS)
    if missing := [column for column in ("tree", "camera_count") if column not in table]:
        raise BadInput(f"{name} has no column “{missing[0]}”.")
    statuses = table.values("status", status_of)
    table = (
        table.only([entry for entry, status in enumerate(statuses) if status in (None, "bearing")])
        if any(statuses)
        else table
    )
    if not len(table):
        raise BadInput(f"{name} lists no trees.")
    blocks, labels, rows = table.texts("block"), table.texts("tree"), table.texts("row")
    first_at: dict[tuple[str, str], int] = {}
    for entry, tree in enumerate(zip(blocks, labels, strict=True)):
        if not tree[1] or (not tree[0] and "block" in table):
            raise table.fault(entry, f"it has no {'block' if tree[1] else 'tree'}.")
        if first_at.setdefault(tree, entry) != entry:
            raise table.fault(entry, f"tree “{tree[1]}” is also on line {table.lines[first_at[tree]]}.")
    row_numbers = {row: number if row else np.nan for number, row in enumerate(natsorted({*rows}))}
    places = np.column_stack([[row_numbers[row] for row in rows], table.numbers("position", cells.position)])
    camera, hand = table.counts("camera_count"), table.counts("hand_count")
    numbers = {block: number for number, block in enumerate(dict.fromkeys(blocks))}
    spelled: dict[str, str] = {}
    for block in numbers:
        if (first := spelled.setdefault(cells.tidy(block).rstrip(".\0"), block)) != block:
            raise table.fault(blocks.index(block), f"is block “{block}” the same as “{first}”? Spell it one way.")
    return [
        Listed([labels[entry] for entry in entries], Counts(block, camera[entries], hand[entries], places[entries]))
        for block, entries in zip(numbers, grouped(np.array([numbers[b] for b in blocks]), len(numbers)), strict=True)
    ]
