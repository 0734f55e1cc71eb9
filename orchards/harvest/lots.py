"""A lot is one cultivar in one block: what is weighed, watched and picked together."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from orchards.core import readiness
from orchards.core.estimating.uncertain import Uncertain
from orchards.counting.standing import TreeStanding
from orchards.harvest import factors
from orchards.harvest.colouring import Colouring
from orchards.harvest.evidence import Evidence
from orchards.models import Cultivar, Pick


@dataclass(frozen=True)
class Lot:
    evidence: Evidence
    cultivar: Cultivar | None
    trees: list[TreeStanding]
    scanned_fruit: Uncertain | None  # that hung when it was scanned; None until it is calibrated
    picks: list[tuple[Pick, float]]  # each with this lot's kg of it

    @cached_property
    def colouring(self) -> Colouring:
        return Colouring(self.evidence, self.cultivar, self.trees)

    @cached_property
    def stages(self) -> readiness.Stages:
        counts = [entry.current.ripeness for entry in self.trees if entry.current]
        return self.colouring.stages_of(np.sum(counts, 0)) if self.colouring.rounds else readiness.Stages()

    @cached_property
    def weight_g(self) -> factors.Factor:
        return factors.weight_g(self.evidence, self.cultivar)

    @cached_property
    def stays(self) -> factors.Factor | None:
        return factors.stays(self.evidence, self.cultivar, self.colouring.window and self.colouring.window.day)

    @property
    def picked_kg(self) -> float:
        return sum(kg for _, kg in self.picks)

    @property
    def picked_since_scan_kg(self) -> float:
        earlier = self.evidence.picks[: self.evidence.picks_before_scan]
        return sum(kg for pick, kg in self.picks if pick not in earlier)

    @property
    def is_finished(self) -> bool:
        return bool(self.picks) and self.picks[-1][0].is_last

    @cached_property
    def before_drop_kg(self) -> Uncertain | None:
        return self.scanned_fruit and self.scanned_fruit * self.weight_g.figure * 0.001

    @cached_property
    def kg(self) -> Uncertain | None:
        """The season's: what was picked, and what remains."""
        if not self.before_drop_kg or self.is_finished:
            return self.before_drop_kg and Uncertain(self.picked_kg, least=self.picked_kg)
        scanned = self.before_drop_kg * self.stays.figure if self.stays else self.before_drop_kg
        remaining = max(scanned.value - self.picked_since_scan_kg, 0)
        return replace(scanned, value=self.picked_kg + remaining, least=self.picked_kg)

    @property
    def remaining_kg(self) -> float | None:
        return self.kg.value - self.picked_kg if self.kg else None

    @property
    def fruit(self) -> Uncertain | None:
        """What hangs now."""
        if not self.scanned_fruit or not self.picks:
            return self.scanned_fruit
        if self.is_finished:
            return Uncertain(0)
        picked = Uncertain(1000 * self.picked_since_scan_kg / self.weight_g.figure.value**2) * self.weight_g.figure
        left = self.scanned_fruit + picked * -1
        return replace(left, value=max(left.value, 0), least=0)
