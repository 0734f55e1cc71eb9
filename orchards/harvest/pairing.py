"""Setting each hand count beside the camera's count of the same tree."""

from collections.abc import Iterator
from datetime import timedelta
from typing import TYPE_CHECKING, NamedTuple

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from detection.crops import CROPS
from orchards.core.scans import Scan
from orchards.models import HandCount

if TYPE_CHECKING:
    from orchards.harvest.evidence import Evidence


class Unused(TextChoices):
    NO_SCAN = "no scan", _("It has no scan like the block's others this season, or a pick came between them.")
    TOO_FAR = "too far", _("It is too many days from any scan. Check its date, and the run's.")
    SUPERSEDED = "superseded", _("There are later counts.")


class Pair(NamedTuple):
    hand: HandCount
    scan: Scan | None
    is_current: bool = False  # whether that scan is the one that the estimate uses
    unused: Unused | None = None

    def set_aside(self) -> "Pair":
        return self._replace(unused=Unused.SUPERSEDED)


def pairs(evidence: "Evidence") -> Iterator[Pair]:
    """Every hand count of the season, with the nearest scan of the usual kind. One a tree is used."""
    block, (start, end) = evidence.block, evidence.season_days
    most_days, entries = CROPS[block.crop].count_holds_days, {entry.tree.id: entry for entry in evidence.trees}
    counts = HandCount.objects.filter(tree__block=block, tree__deleted_at=None).select_related("tree")
    paired = set()
    for count in counts.filter(counted_on__range=(start - timedelta(most_days), end + timedelta(most_days))).order_by(
        "-counted_on", "id"
    ):
        current, picks = evidence.scans.get(count.tree_id), evidence.picks_before(count.counted_on)
        candidates = [
            (abs((evidence.day_of(scan) - count.counted_on).days), scan)
            for scan in (entries[count.tree_id].scans if count.tree_id in entries else [])
            if scan.kind == evidence.kind
            and (scan.finished or scan is current)
            and evidence.picks_before(evidence.day_of(scan)) == picks
        ]
        if not candidates:
            yield Pair(count, None, unused=Unused.NO_SCAN)
            continue
        days, nearest = min(reversed(candidates), key=lambda candidate: candidate[0])
        unused = Unused.TOO_FAR if days > most_days else Unused.SUPERSEDED if count.tree_id in paired else None
        if not unused:
            paired.add(count.tree_id)
        yield Pair(count, nearest, nearest is current, unused)
