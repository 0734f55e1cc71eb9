"""A simulated farm's season, as what its people would do on each day. Days count from today."""

from typing import Any, NamedTuple

from orchards.simulation.orchard import SimulatedBlock, simulate_block

READY, PACE = 0.53, 0.022  # on the simulator's scale of colour, which reads as 0.7 and 0.036 a day
STAYS = 0.94
A_YEAR = 365


class Planting(NamedTuple):
    name: str
    cultivar: str
    weight_g: float
    rows: int
    per_row: int
    ready_on: int
    details: dict[str, Any]

    def on(self, day: int) -> SimulatedBlock:
        """Last season's crop is another."""
        season = round(day / A_YEAR)
        ripeness = READY + PACE * (day - season * A_YEAR - self.ready_on)
        return simulate_block(self.rows, self.per_row, ripeness, seed=len(self.name) - season)

    def harvest_kg(self, day: int) -> float:
        return self.on(day).fruit * self.weight_g * STAYS / 1000


class Visit(NamedTuple):
    planting: Planting
    day: int
    scans: bool = False
    counts_by_hand: bool = False
    weighs: bool = False
    picks: float = 0  # that share of the harvest
    is_last: bool = False


RIVER = Planting("River terrace", "Guiwei", 17.6, 3, 8, -3, {})
HILL = Planting("Hill slope", "Nuomici", 24.2, 3, 6, 6, {"calibration_group": "Upper"})
GROVE = Planting("Top grove", "Huaizhi", 17, 2, 5, 27, {"calibration_group": "Upper"})
PLANTINGS = [RIVER, HILL, GROVE]
VISITS = [
    Visit(RIVER, -A_YEAR - 8, scans=True, counts_by_hand=True),
    Visit(RIVER, -A_YEAR - 4, picks=0.45),
    Visit(RIVER, -A_YEAR - 1, picks=0.35),
    Visit(RIVER, -A_YEAR + 3, picks=0.2, is_last=True),
    Visit(RIVER, -15, scans=True, counts_by_hand=True),
    Visit(RIVER, -10, scans=True),
    Visit(HILL, -7, scans=True),
    Visit(RIVER, -5, scans=True, counts_by_hand=True, weighs=True),
    Visit(RIVER, -3, picks=0.45),
    Visit(HILL, -1, scans=True, counts_by_hand=True),
    Visit(GROVE, -1, scans=True),
]
