"""The shapes of answers that are not one stored row, for the OpenAPI description."""

from datetime import date, datetime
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


class MapBlock(TypedDict):
    """Lists have an entry for each tree."""

    block: int
    name: str
    to_scale: bool
    ids: list[int]
    labels: list[str]
    x: list[float | None]
    y: list[float | None]
    seen: list[int]
    fruit: NotRequired[list[int | None]]
    kg: NotRequired[list[float | None]]
    ready: NotRequired[list[int | None]]
    change: NotRequired[list[int | None]]


class Map(TypedDict):
    blocks: list[MapBlock]


class Change(TypedDict):
    since: date
    trees: int
    before: int
    now: int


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
    change: Change | None
    stages: Stages


class BlockEstimate(Summary):
    seen_kg: float
    whole_block: bool
    factor: float | None
    hand_counts: int
    likely_slips: list[int]
    trees_to_count: list[str]
    rows_missed: list[str]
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


class Link(TypedDict):
    link: str


class Deleted(TypedDict):
    kind: str
    id: str
    name: str
    deleted_at: datetime
    gone_at: datetime


class Todo(TypedDict):
    need: str
    text: str
    block: int | None
    run: str | None


class Week(TypedDict):
    monday: date
    picked_kg: float
    planned_kg: float
    low_kg: float | None
    high_kg: float | None


class ToReview(TypedDict):
    frame: int
    doubt: float


class Mark(TypedDict):
    box: list[float]
    ripeness: float
    stage: str
    score: float | None
    is_counted: bool


class Correction(TypedDict):
    kind: str
    by: str | None
    at: datetime


class Frame(TypedDict):
    id: int
    run: str
    name: str
    width: int
    height: int
    tree: str | None
    side: str
    fruit: int
    tree_fruit: int | None
    marks: list[Mark]
    unusable: str | None
    is_spare: bool
    is_reviewed: bool
    corrections: list[Correction]
