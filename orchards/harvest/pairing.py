"""Setting each hand count beside the camera's count of the same tree."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from detection.crops import CROPS
from orchards.core.scans import NONE
from orchards.models import HandCount
from orchards.register.listing import Spot

if TYPE_CHECKING:
    from orchards.harvest.evidence import Evidence


class Unused(TextChoices):
    NO_SCAN = "no scan", _("It has no scan like the block's others this season, or a pick came between them.")
    TOO_FAR = "too far", _("It is too many days from any scan. Check its date, and the run's.")
    SUPERSEDED = "superseded", _("There are later counts.")


class Pair(NamedTuple):
    id: int  # the hand count's
    tree: Spot
    counted_on: date
    method: HandCount.Method
    fruit: int
    variance: float
    section_m2: float | None
    camera: int | None = None
    is_current: bool = False  # whether its scan is the one that the estimate uses
    unused: Unused | None = Unused.NO_SCAN

    def set_aside(self) -> "Pair":
        return self._replace(unused=Unused.SUPERSEDED)


def pairs(evidence: "Evidence") -> Iterator[Pair]:
    """Every hand count of the season, with the nearest scan of the usual kind. One a tree is used."""
    (start, end), trees, scans = evidence.season_days, evidence.standing.trees, evidence.standing.scans
    holds = timedelta(CROPS[evidence.block.crop].count_holds_days)
    of_season = HandCount.objects.filter(tree__block=evidence.block, counted_on__range=(start - holds, end + holds))
    counts, paired = list(of_season.order_by("-counted_on", "id")), set()
    numbers = trees.numbers_of(np.array([count.tree_id for count in counts], int))
    for count, tree in zip(counts, numbers.tolist(), strict=True):
        if tree == NONE:
            continue
        measured = HandCount.Method(count.method), count.fruit, count.variance, count.measurements.get("section_m2")
        pair, day = Pair(count.id, trees.spot(tree), count.counted_on, *measured), count.counted_on.toordinal()
        candidates = [
            (abs(int(scans.day[scan]) - day), scan)
            for scan in range(*np.searchsorted(scans.tree, [tree, tree + 1]))
            if evidence.is_covered[tree]
            and scans.kind[scan] == evidence.kind
            and (scans.finished[scan] or scan == evidence.scans[tree])
            and evidence.picks_before_scans[scan] == evidence.picks_before(day)
        ]
        if candidates:
            days, nearest = min(reversed(candidates), key=lambda candidate: candidate[0])
            unused = Unused.TOO_FAR if days > holds.days else Unused.SUPERSEDED if tree in paired else None
            if not unused:
                paired.add(tree)
            is_current = bool(nearest == evidence.scans[tree])
            pair = pair._replace(camera=int(scans.fruit[nearest]), is_current=is_current, unused=unused)
        yield pair
