"""The register as placing wants it: arrays, in metres."""

from dataclasses import dataclass

import numpy as np

from detection.arrays import Array
from orchards.core.earth import Plane, bearing
from orchards.core.placing.plan import Plan
from orchards.models import Block, Tree


@dataclass(frozen=True)
class Planned:
    plan: Plan
    plane: Plane
    ids: list[int]
    rows: list[str]

    def of_row(self, row: str) -> Array:
        return np.flatnonzero(np.array(self.rows) == row)

    def from_to(self, first_id: int, last_id: int | None) -> Array:
        """The trees of a row in the order they were passed: up to the last, or else to the row's further end."""
        if first_id not in self.ids:
            return np.zeros(0, int)
        first = self.ids.index(first_id)
        row = self.plan.in_order(self.of_row(self.rows[first])).tolist()
        start, ids = row.index(first), [self.ids[tree] for tree in row]
        end = ids.index(last_id) if last_id in ids else len(row) - 1 if start < len(row) / 2 else 0
        return np.array(row[start : end + 1] if start <= end else row[end : start + 1][::-1])


def planned(blocks: list[Block], positions: Array) -> Planned:
    """The plane is centred on the positions if there are any, since a farm's blocks may lie far apart."""
    fields = "id", "block", "row", "status", "position", "lat", "lon"
    trees = list(Tree.objects.filter(block__in=blocks).order_by("id").values_list(*fields))
    ids, of_block, rows, statuses = ([tree[field] for tree in trees] for field in range(4))
    numbers = np.array([tree[4:] for tree in trees], float).reshape(-1, 3)
    known = next(
        (some for all_ in (positions, numbers[:, 1:]) if len(some := all_[~np.isnan(all_[:, 0])])), np.zeros((1, 2))
    )
    plane, row_numbers = Plane(*known[len(known) // 2]), dict[tuple[int, str], int]()
    directions = {block.id: block.row_direction_deg for block in blocks}
    plan = Plan(
        sites=plane.places(numbers[:, 1:]),
        blocks=np.array(of_block, int),
        rows=np.array(
            [
                row_numbers.setdefault(key, len(row_numbers)) if key[1] else -1
                for key in zip(of_block, rows, strict=True)
            ],
            int,
        ),
        positions=numbers[:, 0],
        is_standing=np.array([status != Tree.Status.MISSING for status in statuses], bool),
        directions=bearing(np.array([directions[block] for block in of_block], float)),
    )
    return Planned(plan, plane, ids, rows)
