"""A figure with its errors, kept apart by source so that figures which share one can be added."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from scipy.special import stdtrit

CONFIDENCE = 0.9


class Error(NamedTuple):
    size: float  # one standard deviation; NaN if there is too little to tell
    freedom: float = math.inf


class Source(NamedTuple):
    kind: str  # calibration, unscanned, weight or drop
    of: Any = None  # any key


@dataclass(frozen=True)
class Uncertain:
    value: float
    errors: dict[Source, Error] = field(default_factory=dict)
    least: float = 0  # what is known to be there

    def __add__(self, other: "Uncertain") -> "Uncertain":
        return total([self, other])

    def __mul__(self, other: "Uncertain | float") -> "Uncertain":
        if not isinstance(other, Uncertain):
            errors = {source: error._replace(size=error.size * other) for source, error in self.errors.items()}
            return Uncertain(self.value * other, errors, self.least * other)
        both = self * other.value + other * self.value
        return Uncertain(self.value * other.value, both.errors, self.least * other.least)

    @property
    def spread(self) -> float:
        return math.hypot(*(error.size for error in self.errors.values()))

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """Student's t with Welch and Satterthwaite's freedom, on the logarithm: a crop is never below nothing."""
        if math.isnan(spread := self.spread):
            return None
        if not spread:
            return self.value, self.value
        freedom = 1 / max(sum((error.size / spread) ** 4 / error.freedom for error in self.errors.values()), 1e-6)
        margin = float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * spread
        if (unknown := self.value - self.least) <= 0:
            return self.value, self.value + margin
        stretch = math.exp(math.asinh(margin / unknown))  # which keeps the width
        return self.least + unknown / stretch, self.least + unknown * stretch

    @property
    def low(self) -> float | None:
        return self.interval and self.interval[0]

    @property
    def high(self) -> float | None:
        return self.interval and self.interval[1]

    def share_of_error(self, kind: str) -> float:
        """That kind's spread, as a share of the value."""
        sizes = (error.size for source, error in self.errors.items() if source.kind == kind)
        return math.hypot(*sizes) / self.value if self.value else 0


def total(figures: Iterable[Uncertain]) -> Uncertain:
    value, least, errors = 0.0, 0.0, dict[Source, Error]()
    for figure in figures:
        value, least = value + figure.value, least + figure.least
        for source, error in figure.errors.items():
            errors[source] = Error(error.size + errors[source].size, error.freedom) if source in errors else error
    return Uncertain(value, errors, least)
