"""Sharing a crew among the blocks that are coming ready. Days count from 0 for today."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from detection.arrays import Array

WORTH_A_ROUND, WORTH_TELLING, WORTH_SAVING = 0.25, 0.03, 0.01  # of a lot


class Lot(NamedTuple):
    coming_kg: Array  # what becomes ready on each day, from `holds_days` ago
    holds_days: int  # that fruit stays good on the tree
    last_pick: int | None = None
    rounds: int = 0  # so far


class Planned(NamedTuple):
    day: int
    lot: int
    round: int
    kg: float
    is_fixed: bool
    short_kg: float  # how much more was fixed than will be ready


class Plan(NamedTuple):
    picks: list[Planned]
    overripe_kg: Array  # (lots, days)


@dataclass
class Hanging:
    """A lot, as the plan works through it."""

    lot: Lot
    kg: Array
    last_pick: int | None
    round: int
    is_midway: bool = False  # through a round that the crew couldn't finish

    @cached_property
    def whole_kg(self) -> float:
        return float(self.lot.coming_kg.sum())

    @cached_property
    def has_enough(self) -> list[bool]:
        """By day, whether enough would be good to pick, if none had been."""
        good_kg = np.convolve(self.lot.coming_kg[1:], np.ones(self.lot.holds_days), "valid")
        return (good_kg >= WORTH_SAVING * self.whole_kg).tolist()

    def good(self, day: int) -> Array:
        """A view of what is ready and not over-ripe, oldest first."""
        return self.kg[day + 1 : day + 1 + self.lot.holds_days]

    def is_due(self, day: int, gap_days: int) -> bool:
        if not (self.is_midway or self.has_enough[day]):
            return False
        good, whole = self.good(day), self.whole_kg
        if self.is_midway or good.sum() < WORTH_SAVING * whole:
            return self.is_midway and bool(good.any())
        is_last = self.kg[day + 1 + self.lot.holds_days :].sum() < WORTH_SAVING * whole
        is_worth = good.sum() >= WORTH_A_ROUND * whole or good[:2].sum() >= WORTH_SAVING * whole or is_last
        return bool(is_worth) and (self.last_pick is None or day - self.last_pick >= gap_days)

    def urgency(self, day: int) -> float:
        """The mean age of its ready fruit, less the days it holds."""
        return float(-np.arange(len(good := self.good(day) + 1e-12)) @ good / good.sum())

    def pick(self, day: int, kg: float, *, is_fixed: bool = False) -> float:
        good = self.good(day)
        taken = np.clip(kg - (good.cumsum() - good), 0, good)
        good -= taken
        self.round += not self.is_midway and self.last_pick != day - 1
        self.last_pick, self.is_midway = day, not is_fixed and good.sum() > WORTH_SAVING * self.whole_kg
        return float(taken.sum())


def plan(lots: Sequence[Lot], limits_kg: Array, gap_days: int, fixed: Mapping[tuple[int, int], float]) -> Plan:
    """`fixed` gives the kg for a day and lot, where a person has chosen; 0 keeps the crew out of it that day."""
    hanging = [Hanging(lot, lot.coming_kg.copy(), lot.last_pick, lot.rounds) for lot in lots]
    picks = []
    for day, spare_kg in enumerate(limits_kg.tolist()):
        for number, one in enumerate(hanging):
            if (kg := fixed.get((day, number))) is not None:
                taken = one.pick(day, kg, is_fixed=True) if kg else 0
                picks.append(Planned(day, number, one.round, kg, True, kg - taken))
                spare_kg -= kg
        due = [
            n
            for n, one in enumerate(hanging)
            if (day, n) not in fixed and one.last_pick != day and one.is_due(day, gap_days)
        ]
        for number in sorted(due, key=lambda n: -hanging[n].urgency(day)):
            if spare_kg > 1e-6:
                taken = hanging[number].pick(day, spare_kg)
                picks.append(Planned(day, number, hanging[number].round, taken, False, 0))
                spare_kg -= taken
    return Plan(picks, np.reshape([one.kg[: len(limits_kg)] for one in hanging], (len(lots), len(limits_kg))))
