"""What farms have picked and will pick, week by week."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from orchards.core.estimating.uncertain import Uncertain, total
from orchards.harvest.estimates import Estimate
from orchards.harvest.plans import Calendar

WEEKS_BACK = 2


class Week(NamedTuple):
    picked_kg: float = 0
    planned: Uncertain = Uncertain(0)  # its interval is the yield's; the days may shift too

    @property
    def kg(self) -> float:
        return self.picked_kg + self.planned.value

    @property
    def with_picked(self) -> Uncertain:
        return self.planned + Uncertain(self.picked_kg, least=self.picked_kg)


def monday_of(day: date) -> date:
    return day - timedelta(day.weekday())


def weeks_of(estimates: Sequence[Estimate], plan: Calendar, today: date) -> dict[date, Week]:
    """By their Mondays. Only fruit has a plan, so only fruit is here."""
    weeks, since = defaultdict(list), monday_of(today) - timedelta(weeks=WEEKS_BACK)
    for lot in (lot for estimate in estimates if estimate.is_fruit for lot in estimate.lots):
        for pick in (pick for pick in lot.picks if pick.day >= since):
            weeks[monday_of(pick.day)].append(Week(pick.kg))
    lots = {(lot.block, lot.cultivar): lot for lot, *_ in plan.lots}
    blocks = {estimate.block for estimate in estimates}
    for line in (line for day in plan.days for line in day.lines if line.block in blocks):
        lot, kg = lots[line.block, line.cultivar], line.kg - line.short_kg
        if kg > 0 and lot.kg and lot.remaining_kg:
            weeks[monday_of(line.day)].append(
                Week(0, Uncertain(lot.remaining_kg, lot.kg.errors) * (kg / lot.remaining_kg))
            )
    return {monday: together(weeks[monday]) for monday in sorted(weeks)}


def together(weeks: Sequence[Week]) -> Week:
    return Week(sum(week.picked_kg for week in weeks), total(week.planned for week in weeks))
