"""The blocks of a farm, added up. Errors that they share add up too, rather than cancelling."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from orchards.core import readiness
from orchards.core.estimating.uncertain import Uncertain
from orchards.harvest.estimates import Basis, Estimate, summed
from orchards.models import Cultivar


class CultivarTotal(NamedTuple):
    cultivar: Cultivar | None
    fruit: Uncertain | None
    kg: Uncertain | None
    t_per_ha: Uncertain | None


@dataclass(frozen=True)
class FarmTotal:
    """Of one crop, in the latest season that any of its blocks was scanned."""

    crop: str
    blocks: Sequence[Estimate]

    @property
    def season(self) -> int:
        return max(estimate.standing.season for estimate in self.blocks if estimate.trees_scanned)

    @cached_property
    def scanned(self) -> list[Estimate]:
        season = self.season
        return [estimate for estimate in self.blocks if estimate.standing.season == season and estimate.trees_scanned]

    @cached_property
    def in_yield(self) -> list[Estimate]:
        return [estimate for estimate in self.scanned if estimate.kg]

    @property
    def seen(self) -> int:
        return sum(estimate.seen for estimate in self.scanned)

    @property
    def trees_scanned(self) -> int:
        return sum(estimate.trees_scanned for estimate in self.scanned)

    @property
    def trees(self) -> int:
        return sum(estimate.trees for estimate in self.in_yield)

    @property
    def scanned_on(self) -> date | None:
        return max(filter(None, (estimate.scanned_on for estimate in self.scanned)), default=None)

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
    def is_before_drop(self) -> bool:
        return any(estimate.is_before_drop for estimate in self.in_yield)

    @property
    def fruit(self) -> Uncertain | None:
        return summed(estimate.fruit for estimate in self.in_yield)

    @cached_property
    def kg(self) -> Uncertain | None:
        return summed(estimate.kg for estimate in self.in_yield)

    @property
    def picked_kg(self) -> float:
        return sum(estimate.picked_kg for estimate in self.in_yield)

    @property
    def remaining_kg(self) -> float | None:
        return max(self.kg.value - self.picked_kg, 0) if self.kg else None

    @property
    def t_per_ha(self) -> Uncertain | None:
        return per_ha(self.kg, [estimate.area_ha for estimate in self.in_yield])

    @property
    def cultivars(self) -> list[CultivarTotal]:
        """A cultivar's area is its share of each block's trees."""
        lots, areas_ha = defaultdict(list), defaultdict(list)
        for estimate in self.in_yield:
            for lot in estimate.lots:
                lots[lot.cultivar].append(lot)
                area_ha = estimate.area_ha
                areas_ha[lot.cultivar].append(area_ha and area_ha * len(lot.trees) / len(estimate.evidence.trees))
        kg = {cultivar: summed(lot.kg for lot in some) for cultivar, some in lots.items()}
        return [
            CultivarTotal(
                cultivar, summed(lot.fruit for lot in some), kg[cultivar], per_ha(kg[cultivar], areas_ha[cultivar])
            )
            for cultivar, some in lots.items()
        ]


def per_ha(kg: Uncertain | None, areas_ha: Sequence[float | None]) -> Uncertain | None:
    return kg * (0.001 / sum(filter(None, areas_ha))) if kg and all(areas_ha) else None


def farm_totals(estimates: Sequence[Estimate]) -> list[FarmTotal]:
    crops = sorted({estimate.block.crop for estimate in estimates if estimate.trees_scanned})
    return [FarmTotal(crop, [estimate for estimate in estimates if estimate.block.crop == crop]) for crop in crops]
