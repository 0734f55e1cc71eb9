"""Where to draw trees whose coordinates nobody gave."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from natsort import natsorted

ROW_AND_POSITION = re.compile(r"(.*?)(\d{1,4})(\D*)")
LONGEST_GAP = 20  # a wider gap in a row's numbers is a way of numbering, not missing trees


def grid(labels: Sequence[str], given: Sequence[tuple[str, int | None]] = ()) -> dict[str, tuple[int, int]]:
    """Each label's (row, column): by its `given` row and position, if all have their own.

    Otherwise labels like A12, R3-T7 or 3-07 give rows, and others are laid out in order.
    """
    if given and len({place for place in given if place[0] and place[1] is not None}) == len(labels):
        lines, columns = (
            {value: rank for rank, value in enumerate(natsorted({*values}))} for values in zip(*given, strict=True)
        )
        return {label: (lines[row], columns[position]) for label, (row, position) in zip(labels, given, strict=True)}
    ordered = natsorted(labels)
    rows: dict[str, dict[int, str]] = defaultdict(dict)
    for label in ordered:
        if parts := ROW_AND_POSITION.fullmatch(label):
            rows[parts[1]][int(parts[2])] = label
    positions = sorted({position for row in rows.values() for position in row})
    has_rows = sum(map(len, rows.values())) == len(ordered) and 1 < len(rows) <= len(ordered) / 2
    if has_rows and all(after - before <= LONGEST_GAP for before, after in pairwise(positions)):
        return {
            label: (number, position - positions[0])
            for number, row in enumerate(rows.values())
            for position, label in row.items()
        }
    width = math.ceil(math.sqrt(2 * len(ordered)))
    return {label: divmod(index, width) for index, label in enumerate(ordered)}
