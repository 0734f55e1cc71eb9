"""Estimates as plain values: what the API answers, and what a forecast freezes."""

from typing import Any

from orchards.core.estimating.measures import DROP, WEIGHT
from orchards.core.estimating.totals import CALIBRATION, UNSCANNED
from orchards.core.estimating.uncertain import Uncertain
from orchards.harvest.estimates import MORE, Estimate, OfLots
from orchards.harvest.farm_total import FarmTotal
from orchards.harvest.lots import Lot, Named
from orchards.harvest.outcomes import Outcome
from orchards.harvest.plans import Calendar


def ranged(figure: Uncertain | None, name: str, ends: str, decimals: int | None) -> dict[str, float | None]:
    values = (figure.value, *(figure.interval or (None, None))) if figure else (None,) * 3
    names = name, f"low{ends}", f"high{ends}"
    return {key: None if value is None else round(value, decimals) for key, value in zip(names, values, strict=True)}


def yield_of(of: OfLots | Lot) -> dict[str, Any]:
    per_ha = {} if isinstance(of, Lot) else ranged(of.t_per_ha, "t_per_ha", "_t_per_ha", 2)
    return ranged(of.fruit, "fruit", "", None) | ranged(of.kg, "kg", "_kg", 3) | per_ha


def summary_of(of: Estimate | FarmTotal) -> dict[str, Any]:
    return yield_of(of) | {
        "basis": of.basis,
        "scanned_on": of.scanned_on and of.scanned_on.isoformat(),
        "seen": of.seen,
        "trees": of.trees,
        "trees_scanned": of.trees_scanned,
        "before_drop": of.is_before_drop,
        "picked_kg": round(of.picked_kg, 3),
        "remaining_kg": of.remaining_kg and round(of.remaining_kg, 3),
        "errors": errors_of(of.kg),
        "stages": of.stages._asdict(),
        "change": of.change and of.change._asdict() | {"since": str(of.change.since)},
    }


def errors_of(kg: Uncertain | None) -> dict[str, float] | None:
    """Each kind's standard error, as a share of the yield."""
    kinds = CALIBRATION, UNSCANNED, WEIGHT, DROP
    return {kind: round(kg.share_of_error(kind), 4) for kind in kinds} if kg and kg.interval else None


def lot_figures(lot: Lot) -> dict[str, Any]:
    window = lot.window
    return yield_of(lot) | {
        "cultivar": lot.cultivar and lot.cultivar.id,
        "weight_g": round(lot.weight_g.figure.value, 3),
        "weight_from": lot.weight_g.origin,
        "stays": lot.stays and round(lot.stays.figure.value, 4),
        "stays_from": lot.stays and lot.stays.origin,
        "picked_kg": round(lot.picked_kg, 3),
        "stages": lot.stages._asdict(),
        "stages_corrected": bool(lot.tally),
        "harvest": window and {name: str(value) for name, value in window._asdict().items()},
        "scans": [{"day": str(day), **stages._asdict()} for day, stages in lot.rounds],
    }


def block_figures(estimate: Estimate) -> dict[str, Any]:
    now, later = estimate.margins or (None, None)
    unused = [{"id": pair.id, "reason": str(pair.unused.label)} for pair in estimate.hand_counts if pair.unused]
    return summary_of(estimate) | {
        "block": estimate.block.id,
        "season": estimate.season,
        "seen_kg": round(estimate.seen_kg, 3),
        "whole_block": estimate.is_whole_block,
        "is_finished": estimate.is_finished,
        "factor": estimate.factor and round(estimate.factor, 6),
        "hand_counts": estimate.sample_size,
        "shares_calibration_with": [one.id for one in estimate.group if one != estimate.block],
        "unused_hand_counts": unused,
        "likely_slips": estimate.likely_slips,
        "more_counts": now and later and {"counts": MORE, "margin_now": round(now, 3), "margin_then": round(later, 3)},
        "trees_to_count": [tree.label for tree in estimate.trees_to_count],
        "rows_missed": estimate.rows_missed,
        "cultivars": list(map(lot_figures, estimate.lots)),
    }


def farm_figures(total: FarmTotal) -> dict[str, Any]:
    return summary_of(total) | {
        "crop": total.crop,
        "season": total.season,
        "whole_farm": total.is_whole_farm,
        "blocks": [estimate.block.id for estimate in total.in_yield],
        "cultivars": [{"cultivar": one.cultivar and one.cultivar.id} | yield_of(one) for one in total.cultivars],
    }


def outcome_figures(outcome: Outcome) -> dict[str, Any]:
    forecast, kept = outcome.before_picking, ("made_on", "kg", "low_kg", "high_kg", "harvest_on")
    figures = {
        name: getattr(outcome, name)
        for name in ("season", "picked_kg", "is_finished", "half_picked_on", "error", "held")
    }
    return figures | {
        "block": outcome.block.id,
        "forecast": forecast and {name: getattr(forecast, name) for name in kept},
    }


def plan_figures(plan: Calendar) -> dict[str, Any]:
    def named(block: Named, cultivar: Named | None) -> dict[str, Any]:
        return {"block": block.id, "cultivar": cultivar and cultivar.id}

    days = [
        {
            name: getattr(day, name)
            for name in ("day", "kg", "pickers", "crates", "crew", "is_over_limit", "overripe_kg")
        }
        | {"picks": [line._asdict() | named(line.block, line.cultivar) for line in day.lines]}
        for day in plan.days
    ]
    lots = [named(lot.block, lot.cultivar) | {"kg": kg, "overripe_kg": lost} for lot, kg, lost in plan.lots]
    left_out = [named(lot.block, lot.cultivar) | {"reason": why} for lot, why in plan.left_out]
    return {"days": days, "lots": lots, "left_out": left_out, "overripe_kg": plan.overripe_kg}
