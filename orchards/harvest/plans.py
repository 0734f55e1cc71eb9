"""The farm's calendar of picks."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from django.db.models import TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orchards.core import planning
from orchards.errors import Refused
from orchards.harvest.estimates import Estimate
from orchards.harvest.lots import Lot, Named
from orchards.models import Block, CrewDay, Cultivar, Farm, FixedPick

DAYS_AHEAD, STALE_AFTER_DAYS = 150, 45
SEEN_GOOD_FOR_DAYS = 3  # at least, from a scan


class LeftOut(TextChoices):
    NO_YIELD = "no yield", gettext_lazy("It needs a scan and hand counts.")
    NO_DATE = "no date", gettext_lazy("It needs a bloom date, or a scan once fruit is turning.")
    LONG_PAST = "long past", gettext_lazy("Its harvest date is long past. Scan it again, or record its last pick.")


class Line(NamedTuple):
    day: date
    block: Named
    cultivar: Named | None
    round: int
    kg: float
    pickers: int
    crates: int
    is_fixed: bool
    short_kg: float


class Day(NamedTuple):
    day: date
    lines: list[Line]
    kg: float
    pickers: int  # needed
    crew: int | None  # that there are
    overripe: list[tuple[Lot, float]]

    @property
    def crates(self) -> int:
        return sum(line.crates for line in self.lines)

    @property
    def is_over_limit(self) -> bool:
        return self.crew is not None and self.pickers > self.crew

    @property
    def overripe_kg(self) -> float:
        return sum(kg for _, kg in self.overripe)


class Calendar(NamedTuple):
    days: list[Day]  # those on which something happens
    lots: list[tuple[Lot, float, float]]  # each with the kg planned, and the kg that goes over-ripe
    left_out: list[tuple[Lot, LeftOut]]

    @property
    def overripe_kg(self) -> float:
        return sum(lost for *_, lost in self.lots)

    def loss_kg(self, block: int | None = None) -> float:
        """What goes over-ripe, of one block or all, where it is enough to speak of."""
        lots = [(planned, lost) for lot, planned, lost in self.lots if block in (None, lot.block.id)]
        return sum(lost for planned, lost in lots if lost > planning.WORTH_TELLING * (planned + lost))

    @property
    def next_day(self) -> Day | None:
        return next((day for day in self.days if day.kg), None)


def calendar(farm: Farm, estimates: Sequence[Estimate]) -> Calendar:
    today, lots, left_out = farm.today(), list[Lot](), []
    for lot in (lot for one in estimates if one.is_fruit for lot in one.lots if not lot.is_finished):
        window = lot.window
        if window and (today - window.latest).days > STALE_AFTER_DAYS:
            left_out.append((lot, LeftOut.LONG_PAST))
        elif lot.remaining_kg is None or not window:
            left_out.append((lot, LeftOut.NO_YIELD if lot.remaining_kg is None else LeftOut.NO_DATE))
        else:
            lots.append(lot)
    days, picker_kg = [today + timedelta(n) for n in range(DAYS_AHEAD)], farm.hours_a_day * farm.kg_a_picker_hour
    others = dict(farm.crew_days.values_list("day", "pickers"))
    crews = [others.get(day, farm.pickers) for day in days]
    numbers = {(lot.block.id, lot.cultivar and lot.cultivar.id): number for number, lot in enumerate(lots)}
    fixed = {
        ((pick.day - today).days, numbers[pick.block_id, pick.cultivar_id]): pick.weight_kg
        for pick in FixedPick.objects.filter(block__farm=farm)
        if (pick.block_id, pick.cultivar_id) in numbers
        and not was_picked(lots[numbers[pick.block_id, pick.cultivar_id]], pick.day)
    }
    limits_kg = np.array([np.inf if crew is None else crew * picker_kg for crew in crews])
    limits_kg[0] -= sum(pick.kg for one in estimates for lot in one.lots for pick in lot.picks if pick.day == today)
    plan = planning.plan([as_planned(lot, today) for lot in lots], limits_kg, farm.days_between_rounds, fixed)

    def pickers(kg: float) -> int:
        return math.ceil(kg / picker_kg - 1e-6)

    lines, planned_kg = defaultdict(list), np.zeros(len(lots))
    for day, number, round_, kg, is_fixed, short_kg in plan.picks:
        lot, needs = lots[number], (pickers(kg), math.ceil(kg / farm.crate_kg - 1e-6))
        lines[day].append(Line(days[day], lot.block, lot.cultivar, round_, kg, *needs, is_fixed, short_kg))
        planned_kg[number] += kg - short_kg
    listed, remaining_kg = [], np.array([lot.remaining_kg for lot in lots], float)
    is_lost = plan.overripe_kg > planning.WORTH_SAVING * remaining_kg[:, None]
    for number, (when, crew) in enumerate(zip(days, crews, strict=True)):
        kg = sum(line.kg for line in lines[number])
        lost = [(lots[n], float(plan.overripe_kg[n, number])) for n in np.flatnonzero(is_lost[:, number])]
        if lines[number] or lost or when in others:
            listed.append(Day(when, lines[number], kg, pickers(kg), crew, lost))
    return Calendar(
        listed, list(zip(lots, planned_kg.tolist(), plan.overripe_kg.sum(1).tolist(), strict=True)), left_out
    )


def was_picked(lot: Lot, day: date) -> bool:
    return any(pick.day == day for pick in lot.picks)


def as_planned(lot: Lot, today: date) -> planning.Lot:
    """Picks since the scan took the ripest fruit. What came ready too long ago is over-ripe from today."""
    ripening, holds = lot.ripening, lot.holds_days
    assert ripening and lot.remaining_kg is not None
    shares = ripening.share_ready(days := today.toordinal() + np.arange(-holds, DAYS_AHEAD + 1))
    for scanned_on, stages in lot.rounds[-1:]:  # what it saw outranks a date that is worked back from it
        is_too_early = days + holds < scanned_on.toordinal() + min(SEEN_GOOD_FOR_DAYS, holds)
        shares = np.where(is_too_early, np.minimum(shares, stages.overripe / max(sum(stages), 1)), shares)
    ready_kg = np.maximum(shares * (lot.remaining_kg + lot.picked_since_scan_kg) - lot.picked_since_scan_kg, 0)
    picked = sorted({(pick.day - today).days for pick in lot.picks})
    rounds = len(picked) - sum(later - earlier == 1 for earlier, later in pairwise(picked))
    return planning.Lot(np.diff(ready_kg, prepend=0), holds, picked[-1] if picked else None, rounds)


def fix_pick(*, block: Block, day: date, weight_kg: float | None, cultivar: Cultivar | None = None) -> None:
    """With no weight, the day is planned for it again. With no cultivar, the block's own is meant."""
    require_ahead(block.farm, day)
    grown = {
        one or block.cultivar_id for one in block.trees.order_by().values_list("cultivar", flat=True).distinct()
    } or {block.cultivar_id}
    meant = cultivar.id if cultivar else next(iter(grown)) if len(grown) == 1 else block.cultivar_id
    if meant not in grown:
        raise Refused(_("Give one of the cultivars that the block grows."), "cultivar")
    if weight_kg is None:
        block.fixed_picks.filter(cultivar=meant, day=day).delete()
    else:
        FixedPick.objects.update_or_create(block=block, cultivar_id=meant, day=day, defaults={"weight_kg": weight_kg})


def set_crew(*, farm: Farm, day: date, pickers: int | None) -> None:
    """With no number, the day has the usual crew again."""
    require_ahead(farm, day)
    if pickers is None:
        farm.crew_days.filter(day=day).delete()
    else:
        CrewDay.objects.update_or_create(farm=farm, day=day, defaults={"pickers": pickers})


def require_ahead(farm: Farm, day: date) -> None:
    if not 0 <= (day - farm.today()).days < DAYS_AHEAD:
        raise Refused(_("The plan runs from today for %(days)s days.") % {"days": DAYS_AHEAD}, "day")


def as_rows(plan: Calendar) -> Iterator[list[Any]]:
    yield ["day", "block", "cultivar", "round", "kg", "pickers", "crates", "overripe_kg"]
    for day in plan.days:
        rows: dict[tuple[Named, Named | None], list[Any]] = defaultdict(lambda: [None, 0, 0, 0, 0])
        for line in day.lines:
            rows[line.block, line.cultivar][:4] = line.round, round(line.kg), line.pickers, line.crates
        for lot, kg in day.overripe:
            rows[lot.block, lot.cultivar][4] = round(kg)
        yield from ([day.day, block.name, str(cultivar or ""), *row] for (block, cultivar), row in rows.items())
