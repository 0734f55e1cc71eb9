"""Forecasts beside the harvest, season by season."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple

from orchards.models import Block, Farm, Forecast, Pick


class Outcome(NamedTuple):
    """A block's season."""

    block: Block
    season: int
    forecasts: list[Forecast]
    picks: list[Pick]

    @property
    def picked_kg(self) -> float:
        return sum(pick.weight_kg for pick in self.picks)

    @property
    def is_finished(self) -> bool:
        """Every cultivar that was forecast or picked has had its last pick."""
        last = {pick.cultivar_id: pick.is_last for pick in self.picks}
        grown = {cultivar for forecast in self.forecasts[-1:] for cultivar in forecast.cultivars}
        if self.picks and self.picks[-1].is_last and (not self.picks[-1].cultivar_id or len(grown) == 1):
            return True
        return bool(last) and all(last.get(cultivar) for cultivar in grown or last)

    @property
    def before_picking(self) -> Forecast | None:
        """The last forecast made before any fruit was picked."""
        early = [
            one for one in self.forecasts if not one.picked_kg and (not self.picks or one.made_on <= self.picks[0].day)
        ]
        return early[-1] if early else None

    @property
    def error(self) -> float | None:
        forecast = self.before_picking
        is_comparable = forecast and forecast.is_whole_block and self.is_finished and self.picked_kg
        return forecast.kg / self.picked_kg - 1 if forecast and is_comparable else None

    @property
    def held(self) -> bool | None:
        """Whether the harvest fell in that forecast's interval."""
        forecast = self.before_picking
        if self.error is None or not forecast or forecast.low_kg is None or forecast.high_kg is None:
            return None
        return forecast.low_kg <= self.picked_kg <= forecast.high_kg

    @property
    def half_picked_on(self) -> date | None:
        so_far = 0.0
        for pick in self.picks if self.is_finished else []:
            if 2 * (so_far := so_far + pick.weight_kg) >= self.picked_kg:
                return pick.day
        return None


def outcomes(farm: Farm, blocks: list[Block], *, with_working: bool = False) -> list[Outcome]:
    """The latest season first."""
    forecasts, picks = defaultdict(list), defaultdict(list)
    for forecast in Forecast.objects.filter(block__in=blocks).defer(
        *([] if with_working else ["working"]), "created_at", "updated_at"
    ):
        forecasts[forecast.season, forecast.block_id].append(forecast)
    for pick in Pick.objects.filter(block__in=blocks):
        picks[farm.season_of(pick.day), pick.block_id].append(pick)
    return [
        Outcome(block, season, forecasts[season, block.id], picks[season, block.id])
        for season in sorted({season for season, _ in [*forecasts, *picks]}, reverse=True)
        for block in blocks
        if forecasts[season, block.id] or picks[season, block.id]
    ]
