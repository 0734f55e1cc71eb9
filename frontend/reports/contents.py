"""What a report is of, and the tables that its forms share."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from orchards.harvest import kept
from orchards.harvest.estimates import Estimate
from orchards.harvest.plans import Calendar, calendar
from orchards.harvest.supply import Week, weeks_of
from orchards.models import Block, Farm

Table = dict[str, list[Any]]  # by heading


def with_dates(table: Table) -> Table:
    """For a format that has a type for them."""
    days = (heading for heading in table if heading.endswith("_on"))
    return table | {heading: [day and date.fromisoformat(day) for day in table[heading]] for heading in days}


@dataclass(frozen=True)
class Contents:
    farm: Farm
    block: Block | None  # None for the whole farm
    season: int | None  # None for each block's latest
    site: str  # the address by which people reach the server
    row: str = ""

    @cached_property
    def blocks(self) -> list[Block]:
        return [self.block] if self.block else kept.blocks_of(self.farm)

    @property
    def name(self) -> str:
        return " · ".join(filter(None, [self.farm.name, str(self.block or "")]))

    @cached_property
    def estimates(self) -> list[Estimate]:
        return kept.estimates(self.blocks, self.season)

    @cached_property
    def _latest(self) -> list[Estimate]:
        return kept.farm_estimates(self.farm)

    @cached_property
    def plan(self) -> Calendar:
        """Of the whole farm, since its blocks share one crew."""
        return calendar(self.farm, self._latest)

    @cached_property
    def weeks(self) -> dict[date, Week]:
        latest = {(one.block, one.season) for one in self._latest}
        current = [one for one in self.estimates if (one.block, one.season) in latest]
        return weeks_of(current, self.plan, self.farm.today())

    @cached_property
    def trees(self) -> Table:
        table: Table = {}
        for of_block in kept.tables_of(self.blocks, self.season):
            for heading, column in of_block.items():
                table.setdefault(heading, []).extend(column)
        return table
