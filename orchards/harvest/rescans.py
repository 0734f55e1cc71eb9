"""A block's latest scan beside those before it."""

from collections import Counter
from datetime import date
from itertools import compress

import numpy as np

from detection.arrays import Array
from orchards.core.scans import NONE, of_each
from orchards.counting.standing import Standing
from orchards.harvest.colouring import ONE_ROUND_DAYS
from orchards.harvest.estimates import Change

MEANT_TO_COVER = 0.4  # of the trees; a scan of fewer is taken for a survey, which misses rows on purpose


def earlier_scans(standing: Standing) -> Array:
    """By tree, the scan of the same kind before its current one, from an earlier day; or NONE."""
    scans = standing.scans
    current = standing.current[scans.tree]
    is_earlier = scans.finished & (scans.kind == scans.kind[current]) & (scans.day < scans.day[current])
    return scans.current(len(standing.trees), is_earlier)


def in_latest_scan(standing: Standing) -> Array:
    days = np.nan_to_num(of_each(standing.scans.day, standing.current))
    return standing.is_scanned & (days >= days.max(initial=0) - ONE_ROUND_DAYS)


def change_of(standing: Standing) -> Change | None:
    earlier = earlier_scans(standing)
    again = in_latest_scan(standing) & (earlier != NONE)
    if not (before := int(standing.scans.fruit[earlier[again]].sum())):
        return None
    since = date.fromordinal(np.quantile(standing.scans.day[earlier[again]], 0.5, method="lower"))
    return Change(since, int(again.sum()), before, int(standing.fruit[again].sum()))


def rows_missed(standing: Standing) -> list[str]:
    """Those of which the latest scan saw under half."""
    seen = in_latest_scan(standing)
    if seen.sum() < MEANT_TO_COVER * standing.bears.sum():
        return []
    trees, found = (Counter(compress(standing.trees.rows, which.tolist())) for which in (standing.bears, seen))
    return [row for row in trees if row and 2 * found[row] < trees[row]]
