"""A block's figures for each tree, as columns: what maps and exports show. NaN is a figure that isn't known."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np

from detection.arrays import Array
from detection.crops import CROPS
from orchards.core.scans import NONE, of_each
from orchards.counting.coverage import Seen, seen_of
from orchards.counting.standing import Standing
from orchards.harvest import rescans
from orchards.harvest.working import Working
from orchards.register.drawing import drawing_of

READY_STEPS = [0.25, 0.5, 0.75]


def listed(values: Array, decimals: int = 0) -> list[Any]:
    """With None for NaN."""
    rounded = np.nan_to_num(values).round(decimals)
    return np.where(np.isnan(values), None, rounded if decimals else rounded.astype(int)).tolist()  # type: ignore[call-overload]


def as_days(ordinals: Array) -> list[str | None]:
    days = listed(ordinals)
    return list(map({day: day and str(date.fromordinal(day)) for day in set(days)}.get, days))


@dataclass(frozen=True)
class PerTree:
    working: Working

    @property
    def standing(self) -> Standing:
        return self.working.evidence.standing

    def _by_lot(self, values: list[Any], shape: tuple[int, ...] = ()) -> Array:
        """Each tree's value from its own lot's."""
        found = np.full((len(self.standing.trees), *shape), np.nan)
        for colouring, of_lot in zip(self.working.colourings, values, strict=True):
            found[colouring.is_of_lot] = np.broadcast_to(of_lot, found.shape)[colouring.is_of_lot]
        return found

    @cached_property
    def kg(self) -> Array:
        """At harvest, of the fruit that hung when it was scanned."""
        evidence, fruit = self.working.evidence, np.full(len(self.standing.trees), np.nan)
        if self.working.total:
            fruit[evidence.trees] = self.working.total.by_tree[: len(evidence.trees)]
        grams = [lot.weight_g.figure.value * (lot.stays.figure.value if lot.stays else 1) for lot in self.working.lots]
        return np.where(evidence.scans == NONE, np.nan, fruit * self._by_lot(grams) / 1000)

    @cached_property
    def ready(self) -> Array:
        shares = self._by_lot([one.shares_ready(self.standing.current) for one in self.working.colourings])
        return shares if CROPS[self.standing.block.crop].is_fruit else shares * np.nan

    @cached_property
    def change(self) -> Array:
        """In the fruit seen since its scan before, as a share."""
        before = of_each(self.standing.scans.fruit, rescans.earlier_scans(self.standing))
        return self.standing.fruit / np.where(before > 0, before, np.nan) - 1

    def days_ready(self, shares: list[float]) -> Array:
        return self._by_lot([one.days_ready(shares) for one in self.working.colourings], (len(shares),))

    @property
    def per_m2(self) -> Array | None:
        """Once quadrats have given a factor and the area of a section."""
        areas_m2 = [pair.section_m2 for pair in self.working.evidence.sample if pair.section_m2]
        return (
            self.standing.fruit * self.working.factor / np.mean(areas_m2) if self.working.factor and areas_m2 else None
        )

    def table(self) -> dict[str, Any]:
        """By heading. A tree that was not scanned has None, not zeros."""
        standing, trees, colourings = self.standing, self.standing.trees, self.working.colourings
        ripeness = np.nan_to_num(of_each(standing.scans.ripeness, standing.current))
        stages = self._by_lot([one.by_stage(ripeness) for one in colourings], (4,))
        stages[(standing.current == NONE) | (not CROPS[standing.block.crop].is_fruit)] = np.nan
        cultivars = np.full(len(trees), "", object)
        for cultivar, which in standing.by_cultivar.items():
            cultivars[which] = str(cultivar or "")
        by_hand = {pair.tree.id: pair.fruit for pair in self.working.evidence.sample if pair.is_current}
        return {
            "tree": trees.labels,
            "row": trees.rows,
            "position": trees.positions,
            "latitude": listed(trees.coordinates[:, 0], 9),
            "longitude": listed(trees.coordinates[:, 1], 9),
            "camera_count": listed(standing.fruit),
            **dict(zip(("green", "turning", "ready", "overripe"), listed(stages.T), strict=True)),
            "scanned_on": as_days(of_each(standing.scans.day, standing.current)),
            "status": trees.statuses.tolist(),
            "cultivar": cultivars.tolist(),
            "kg": listed(self.kg, 2),
            "change_percent": listed(100 * self.change),
            "half_ready_on": as_days(self.days_ready([0.5])[:, 0]),
            "block": [standing.block.name] * len(trees),
            "season": [standing.season] * len(trees),
            "hand_count": list(map(by_hand.get, trees.ids.tolist())),
        }

    def map(self) -> dict[str, Any]:
        """For the date slider, it has the shares ready on each day of a scan, and when each step will be reached."""
        standing, per_m2, colourings = self.standing, self.per_m2, self.working.colourings
        seen = seen_of(standing)
        seen[~rescans.in_latest_scan(standing) & standing.is_scanned] = list(Seen).index(Seen.EARLIER)
        measured = {
            str(day): self._by_lot(
                [
                    next((lot.shares_ready(one.scans) for one in lot.rounds if one.day == day), np.nan)
                    for lot in colourings
                ]
            )
            for day in sorted({one.day for lot in colourings for one in lot.rounds})
        }
        ends = [lot.window.latest for lot in self.working.lots if lot.window]
        return drawing_of(standing.block, standing.trees) | {
            "season": standing.season,
            "seen": seen.tolist(),
            "fruit": listed(standing.fruit),
            "per_m2": None if per_m2 is None else listed(per_m2),
            "kg": listed(self.kg, 2),
            "ready": listed(100 * self.ready),
            "change": listed(100 * self.change),
            "ready_on": {day: listed(100 * shares) for day, shares in measured.items()},
            "steps_on": listed(self.days_ready(READY_STEPS).T - date(1970, 1, 1).toordinal(), 1),
            "ready_by": max(ends, default=None),
        }
