"""The blocks of a farm, added up. Errors that they share add up too, rather than cancelling."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from orchards.core import readiness
from orchards.harvest.estimates import Basis, Change, Estimate, OfLots
from orchards.harvest.lots import Lot, Named

RECENT_DAYS = 7  # before the latest scan of the farm, for a block's change to be part of the farm's


@dataclass(frozen=True)
class CultivarTotal(OfLots):
    cultivar: Named | None
    lots: list[Lot]
    area_ha: float | None


class FarmTotal(OfLots):
    """Of one crop, in the latest season that any of its blocks was scanned."""

    def __init__(self, crop: str, blocks: Sequence[Estimate]) -> None:
        self.crop, self.blocks = crop, blocks
        self.season = max(estimate.season for estimate in blocks if estimate.trees_scanned)
        self.scanned = [estimate for estimate in blocks if estimate.season == self.season and estimate.trees_scanned]
        self.in_yield = [estimate for estimate in self.scanned if estimate.kg]
        self.lots = [lot for estimate in self.in_yield for lot in estimate.lots]
        self.area_ha = area_of([estimate.area_ha for estimate in self.in_yield])
        self.seen = sum(estimate.seen for estimate in self.scanned)
        self.trees_scanned = sum(estimate.trees_scanned for estimate in self.scanned)
        self.trees = sum(estimate.trees for estimate in self.in_yield)

    @property
    def scanned_on(self) -> date | None:
        return max(filter(None, (estimate.scanned_on for estimate in self.scanned)), default=None)

    @property
    def change(self) -> Change | None:
        latest = self.scanned_on or date.min
        recent = (one for one in self.scanned if one.scanned_on and (latest - one.scanned_on).days <= RECENT_DAYS)
        if not (changes := [estimate.change for estimate in recent if estimate.change]):
            return None
        since, trees, before, now = zip(*changes, strict=True)
        return Change(min(since), sum(trees), sum(before), sum(now))

    @property
    def stages(self) -> readiness.Stages:
        return readiness.summed([estimate.stages for estimate in self.scanned if not estimate.is_finished])

    @property
    def basis(self) -> Basis:
        bases = {estimate.basis for estimate in self.in_yield}
        return Basis.SEEN if not bases else Basis.CARRIED if Basis.CARRIED in bases else Basis.CALIBRATED

    @property
    def is_whole_farm(self) -> bool:
        return sum(estimate.is_whole_block for estimate in self.in_yield) == len(self.blocks)

    @property
    def cultivars(self) -> list[CultivarTotal]:
        """A cultivar's area is its share of each block's trees."""
        lots, areas_ha = defaultdict(list), defaultdict(list)
        for estimate in self.in_yield:
            for lot in estimate.lots:
                lots[lot.cultivar].append(lot)
                areas_ha[lot.cultivar].append(estimate.area_ha and estimate.area_ha * lot.share_of_trees)
        return [CultivarTotal(cultivar, some, area_of(areas_ha[cultivar])) for cultivar, some in lots.items()]


def area_of(parts_ha: Sequence[float | None]) -> float | None:
    return sum(filter(None, parts_ha)) if all(parts_ha) else None


def farm_totals(estimates: Sequence[Estimate]) -> list[FarmTotal]:
    crops = sorted({estimate.crop for estimate in estimates if estimate.trees_scanned})
    return [FarmTotal(crop, [estimate for estimate in estimates if estimate.crop == crop]) for crop in crops]
