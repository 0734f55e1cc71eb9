"""Line charts over days: where their marks go, in the units of their SVG."""

import math
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

from django.utils.formats import date_format

LEFT, RIGHT, TOP, BOTTOM = 66, 385, 10, 170
COLOURS = ["#1f5c3a", "#0072b2", "#d55e00", "#a8478a", "#8a6d00", "#2a8f9e"]  # apart under colour blindness
PAST = "#7d857e"
MOST_DOTS = 25


class Series(NamedTuple):
    name: str
    points: Sequence[tuple[date, float]]
    colour: str = COLOURS[0]
    is_dashed: bool = False
    band: Sequence[tuple[date, float, float]] = ()


def round_step(most: float) -> float:
    """That reaches `most` in at most four steps."""
    power = 10 ** math.floor(math.log10(most / 4))
    return next(power * times for times in (1, 2, 2.5, 5, 10) if 4 * power * times >= most)


def chart(
    title: str, series: list[Series], shown: Callable[[float], str], *, most: float = 0, unit: float = 1
) -> dict[str, Any] | None:
    """None unless there is a line to draw. Ticks are round numbers of `unit`."""
    series = [one for one in series if one.points]
    days = [day for one in series for day, _ in one.points]
    if len(set(days)) < 2:
        return None
    first, length = min(days), (max(days) - min(days)).days
    most = max(
        most, 1e-3, *(at[1] for one in series for at in one.points), *(at[2] for one in series for at in one.band)
    )
    step = unit * round_step(most / unit)
    steps = math.ceil(most / step - 1e-9)

    def x(day: date) -> float:
        return round(LEFT + (RIGHT - LEFT) * (day - first).days / length, 1)

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * value / (step * steps), 1)

    lines = [
        {
            "of": one,
            "path": " ".join(f"{x(day)},{y(value)}" for day, value in one.points),
            "band": " ".join(
                f"{x(day)},{y(ends[end])}" for end, way in ((0, 1), (1, -1)) for day, *ends in one.band[::way]
            ),
            "dots": [
                (x(day), y(value), f"{date_format(day, 'SHORT_DAY')}: {shown(value)}")
                for day, value in (
                    one.points if len(one.points) <= MOST_DOTS and not one.is_dashed else one.points[-1:]
                )
            ],
        }
        for one in series
    ]
    marked = (first + timedelta(n) for n in range(0, length + 1, -(-length // 4)))
    return {
        "title": title,
        "lines": lines,
        "levels": [(y(n * step), shown(n * step)) for n in range(steps + 1)],
        "days": [(x(day), date_format(day, "SHORT_DAY")) for day in marked],
    }
