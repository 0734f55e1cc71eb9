"""Where a chart's marks go, in the units of its SVG."""

from typing import Any

from orchards.harvest.outcomes import Outcome

LEFT, RIGHT, TOP, BOTTOM = 60, 380, 12, 110


def forecast_chart(outcome: Outcome) -> dict[str, Any] | None:
    """Each forecast with its interval, by day, and the harvest as a level line."""
    if not (forecasts := outcome.forecasts):
        return None
    first, last = forecasts[0].made_on, forecasts[-1].made_on
    most_kg = max(outcome.picked_kg, *(forecast.high_kg or forecast.kg for forecast in forecasts)) or 1

    def height(kg: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * kg / most_kg)

    marks = [
        {
            "x": round(LEFT + 10 + (RIGHT - LEFT - 10) * (one.made_on - first).days / max((last - first).days, 1)),
            "y": height(one.kg),
            "low": height(one.kg if one.low_kg is None else one.low_kg),
            "high": height(one.high_kg or one.kg),
        }
        for one in forecasts
    ]
    harvest = height(outcome.picked_kg) if outcome.is_finished else None
    return {"marks": marks, "harvest": harvest, "most_kg": most_kg, "first": first, "last": last}
