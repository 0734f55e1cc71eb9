"""Setting each hand count beside the camera's count of the same tree."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from detection.crops import CROPS
from orchards.core.scans import Scan
from orchards.counting.standing import Standing
from orchards.models import HandCount


class Unused(TextChoices):
    NO_SCAN = "no scan", _("It has no scan like the block's others this season.")
    TOO_FAR = "too far", _("It is too many days from any scan. Check its date, and the run's.")
    SUPERSEDED = "superseded", _("There is a later count.")


class Pair(NamedTuple):
    hand: HandCount
    scan: Scan | None
    is_current: bool = False  # whether that scan is the tree's current one
    unused: Unused | None = None


def pairs(standing: Standing, kind: tuple[bool, int] | None) -> Iterator[Pair]:
    """Every hand count since the season began, with the nearest scan of the given kind. One a tree is used."""
    farm, most_days = standing.block.farm, CROPS[standing.block.crop].count_holds_days
    entries = {entry.tree.id: entry for entry in standing.trees}
    counts = HandCount.objects.filter(tree__block=standing.block, tree__deleted_at=None).select_related("tree")
    since = farm.season_start(standing.season).date() - timedelta(days=most_days)
    paired = set()
    for count in counts.filter(counted_on__gte=since).order_by("-counted_on", "id"):
        entry = entries.get(count.tree_id)
        days_to = {
            index: abs((farm.day_of(scan.captured_at) - count.counted_on).days)
            for index, scan in enumerate(entry.scans if entry else [])
            if scan.kind == kind and (scan.finished or (entry and scan is entry.current))
        }
        if not entry or not days_to:
            yield Pair(count, None, unused=Unused.NO_SCAN)
            continue
        nearest = min(reversed(days_to), key=days_to.__getitem__)
        unused = (
            Unused.TOO_FAR if days_to[nearest] > most_days else Unused.SUPERSEDED if count.tree_id in paired else None
        )
        if not unused:
            paired.add(count.tree_id)
        yield Pair(count, entry.scans[nearest], entry.scans[nearest] is entry.current, unused)
