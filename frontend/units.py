"""Weights and areas as a farm speaks of them. Everything is stored in kg and hectares."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from django.utils.translation import gettext_lazy as _

from orchards.core.estimating.uncertain import Uncertain
from orchards.models import Farm


class Unit(NamedTuple):
    name: Any
    size: float  # in kg, hectares, or tonnes a hectare


class Units(NamedTuple):
    mass: Unit
    large_mass: Unit
    area: Unit
    per_area: Unit


JIN = Unit(_("jin"), 0.5)
SYSTEMS: dict[str, Units] = {
    Farm.Units.METRIC: Units(Unit(_("kg"), 1), Unit(_("t"), 1000), Unit(_("ha"), 1), Unit(_("t/ha"), 1)),
    Farm.Units.CHINESE: Units(JIN, JIN, Unit(_("mu"), 1 / 15), Unit(_("jin/mu"), 0.0005 * 15)),
}
_current = ContextVar("units", default=SYSTEMS[Farm.Units.METRIC])
current = _current.get


@contextmanager
def using(system: str) -> Iterator[None]:
    token = _current.set(SYSTEMS[system])
    try:
        yield
    finally:
        _current.reset(token)


def three_figures(value: float, like: float) -> str:
    """Rounded as `like` is when it has three significant figures: more would claim what we don't know."""
    decimals = min(2, 2 - math.floor(math.log10(like))) if like > 0 else 0
    return f"{round(value, decimals):,.{max(decimals, 0)}f}"


def unit_for(kg: float) -> Unit:
    return current().large_mass if kg >= current().large_mass.size else current().mass


def mass(kg: float, like: float | None = None) -> str:
    """With `like`, in that figure's unit and rounding, and with no unit written."""
    unit = unit_for(scale := kg if like is None else like)
    number = three_figures(kg / unit.size, scale / unit.size)
    return f"{number}\u00a0{unit.name}" if like is None else number


def weighed(kg: float) -> str:
    """In whole kg or jin."""
    return f"{kg / current().mass.size:,.0f}\u00a0{current().mass.name}"


def interval(low_kg: float, high_kg: float) -> str:
    return _("%(low)s to %(high)s") % {"low": mass(low_kg, high_kg), "high": mass(high_kg)}


def area(ha: float) -> str:
    return f"{ha / current().area.size:,.2f}\u00a0{current().area.name}"


def ranged(figure: Uncertain | None) -> str:
    """A plain figure with its interval."""
    if not figure:
        return "–"
    value, *ends = (three_figures(number, figure.value) for number in (figure.value, *(figure.interval or ())))
    return f"{value} ({ends[0]}–{ends[1]})" if ends and ends[0] != ends[1] else value


def per_area(t_per_ha: Uncertain | None) -> str:
    return f"{ranged(t_per_ha * (1 / current().per_area.size))}\u00a0{current().per_area.name}" if t_per_ha else "–"
