"""The blocks of a farm, added up."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from orchards.core.readiness import Stages, summed
from orchards.harvest.estimates import Estimate


class FarmTotal(NamedTuple):
    season: int
    seen: int
    trees_scanned: int
    stages: Stages
    blocks_in_yield: int
    trees_in_yield: int
    is_whole_farm: bool
    kg: float | None
    low_kg: float | None
    high_kg: float | None


def farm_total(estimates: Sequence[Estimate]) -> FarmTotal | None:
    """For the latest season scanned. Each block has its own hand counts, so their errors add in quadrature."""
    season = max((estimate.standing.season for estimate in estimates if estimate.trees_scanned), default=None)
    if season is None:
        return None
    scanned = [estimate for estimate in estimates if estimate.standing.season == season]
    weights = [(estimate, estimate.kg) for estimate in scanned if estimate.kg is not None]
    margins = [estimate.high_kg - kg for estimate, kg in weights if estimate.high_kg is not None]
    kg, margin = sum(kg for _, kg in weights), math.hypot(*margins)
    has_interval = bool(weights) and len(margins) == len(weights)
    return FarmTotal(
        season=season,
        seen=sum(estimate.seen for estimate in scanned),
        trees_scanned=sum(estimate.trees_scanned for estimate in scanned),
        stages=summed([estimate.standing.stages for estimate in scanned]),
        blocks_in_yield=len(weights),
        trees_in_yield=sum(estimate.trees for estimate, _ in weights),
        is_whole_farm=sum(estimate.is_whole_block for estimate, _ in weights) == len(estimates),
        kg=kg if weights else None,
        low_kg=max(0, kg - margin) if has_interval else None,
        high_kg=kg + margin if has_interval else None,
    )
