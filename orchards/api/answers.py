"""The shapes of answers that are not one stored row, for the OpenAPI description."""

from datetime import date
from typing import Any, Literal, NotRequired, TypedDict


class Error(TypedDict):
    error: str
    field: str | None


class Page(TypedDict):
    count: int
    next: str | None
    previous: str | None
    results: list[Any]


class Trees(TypedDict):
    trees: list[str]


class Imported(TypedDict):
    trees: int
    added: int
    changed: int
    absent: list[str]
    new_cultivars: list[str]


class Placing(TypedDict):
    problem: str | None
    clock_ahead_s: float | None
    correction_m: float
    unplaced_fruit: int
    route: list[list[float]]


class Pass(TypedDict):
    id: int
    name: str
    row: str
    first_tree: str | None
    last_tree: str | None
    clock_ahead_s: float | None
    stretches: list[int]
    advice: str | None
    placing: Placing | None


class TreeCoverage(TypedDict):
    block: int
    tree: str
    seen: Literal["all round", "one side", "missed"]


class Coverage(TypedDict):
    totals: dict[str, int]
    unusable_frames: dict[str, int]
    trees: list[TreeCoverage]


class Stages(TypedDict):
    green: int
    turning: int
    ready: int
    overripe: int


class TreeReadiness(Stages):
    tree: str
    scanned_on: date
    half_ready_on: date | None


class Yield(TypedDict):
    fruit: int | None
    low: int | None
    high: int | None
    kg: float | None
    low_kg: float | None
    high_kg: float | None
    t_per_ha: NotRequired[float | None]


class Harvest(TypedDict):
    day: date
    earliest: date
    latest: date
    method: Literal["scans", "one scan", "bloom"]


class CultivarYield(Yield):
    cultivar: int | None


class Lot(CultivarYield):
    weight_g: float
    weight_from: str
    stays: float | None
    stays_from: str | None
    stages: Stages
    harvest: Harvest | None


class Summary(Yield):
    basis: Literal["seen", "carried", "calibrated"]
    season: int
    scanned_on: date | None
    seen: int
    trees: int
    trees_scanned: int
    before_drop: bool
    picked_kg: float
    remaining_kg: float | None
    errors: dict[str, float] | None
    stages: Stages


class BlockEstimate(Summary):
    seen_kg: float
    whole_block: bool
    factor: float | None
    hand_counts: int
    likely_slips: list[int]
    trees_to_count: list[str]
    cultivars: list[Lot]


class CropEstimate(Summary):
    crop: str
    whole_farm: bool
    blocks: list[int]
    cultivars: list[CultivarYield]


class FarmEstimate(TypedDict):
    crops: list[CropEstimate]


class Outcome(TypedDict):
    block: int
    season: int
    picked_kg: float
    is_finished: bool
    forecast: dict[str, Any] | None
    error: float | None
    held: bool | None


class Work(TypedDict):
    day: date
    kg: float
    pickers: int
    crates: int


class PlannedPick(Work):
    block: int
    cultivar: int | None
    round: int
    is_fixed: bool


class PlanDay(Work):
    crew: int | None
    is_over_limit: bool
    overripe_kg: float
    picks: list[PlannedPick]


class Plan(TypedDict):
    crew: dict[str, float | None]
    days: list[PlanDay]
    overripe_kg: float
