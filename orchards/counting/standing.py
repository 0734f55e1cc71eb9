"""How each tree stands: its scans of a season, and the one that is current."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db.models import Aggregate, BinaryField, Exists, Func, OuterRef, QuerySet

from detection.arrays import Array
from detection.crops import CROPS, PICKING_COLOUR
from orchards.core import readiness
from orchards.core.scans import NONE, RUN, SIDE_COUNT, Scans, of_each, scans_of
from orchards.models import Analysis, Block, Cultivar, Farm, Run, Tree, TreeCount
from orchards.register.listing import Trees


def picking_colours(cultivar: Cultivar | None) -> tuple[float, float | None]:
    """The ripeness from which fruit is ready, and that from which it is over-ripe."""
    return (cultivar.ready_from, cultivar.overripe_from) if cultivar else (PICKING_COLOUR, None)


class TreeStanding(NamedTuple):
    """One tree, for a table. If it was not scanned its fruit is None: unknown, not bare."""

    id: int
    block: int
    label: str
    status: Tree.Status
    fruit: int | None = None
    stages: readiness.Stages = readiness.Stages()
    scanned_on: date | None = None
    all_round: bool = False
    finished: bool = False
    photos: int = 0
    photos_used: int = 0


@dataclass(frozen=True)
class Standing:
    """Arrays have an entry for each of `trees`."""

    block: Block
    season: int
    trees: Trees
    scans: Scans

    @cached_property
    def current(self) -> Array:
        return self.scans.current(len(self.trees))

    @cached_property
    def fruit(self) -> Array:
        return of_each(self.scans.fruit, self.current)

    @cached_property
    def bears(self) -> Array:
        """By the register. Fruit that was seen says so too, of a young tree or of one that died in a later season."""
        was_alive = (self.trees.statuses == Tree.Status.YOUNG.value) | (self.season < self.trees.status_seasons)
        return (self.trees.statuses == Tree.Status.BEARING.value) | ((self.fruit > 0) & was_alive)

    @cached_property
    def is_scanned(self) -> Array:
        return self.bears & (self.current != NONE)

    @cached_property
    def bearing_trees(self) -> int | None:
        """How many the block has, as stated or by its register; None if that isn't known."""
        registered = int(self.bears.sum()) if self.block.has_register else None
        return max(filter(None, [self.block.tree_count, registered]), default=None)

    @cached_property
    def by_cultivar(self) -> dict[Cultivar | None, Array]:
        """Which trees are of each."""
        ids = np.where(self.trees.cultivars, self.trees.cultivars, self.block.cultivar_id or 0)
        grown = np.unique(ids).tolist()
        known = Cultivar.objects.in_bulk(grown)
        return {known.get(id): ids == id for id in grown}

    @cached_property
    def stages(self) -> Array:
        """(trees, 4), as the camera saw them."""
        stages = np.zeros((len(self.trees), 4), int)
        for cultivar, which in self.by_cultivar.items() if CROPS[self.block.crop].is_fruit else []:
            scanned = which & (self.current != NONE)
            ripeness = self.scans.ripeness[self.current[scanned]]
            stages[scanned] = readiness.by_stage(ripeness, *picking_colours(cultivar))
        return stages

    def entry(self, number: int) -> TreeStanding:
        trees, scans, scan = self.trees, self.scans, self.current[number]
        tree = int(trees.ids[number]), self.block.id, trees.labels[number], Tree.Status(trees.statuses[number])
        if scan == NONE:
            return TreeStanding(*tree)
        stages, day = readiness.Stages(*self.stages[number].tolist()), date.fromordinal(scans.day[scan])
        state = bool(scans.all_round[scan]), bool(scans.finished[scan])
        return TreeStanding(*tree, int(scans.fruit[scan]), stages, day, *state, *scans.photos[scan].tolist())


def analyses_of(block: Block) -> QuerySet[Analysis]:
    """Those whose counts of it stand."""
    standing = Analysis.objects.filter(active=True, run__farm=block.farm_id, run__deleted_at=None)
    counted = Exists(TreeCount.objects.filter(analysis=OuterRef("id"), block=block))
    return standing.filter(counted).exclude(run__state=Run.State.FAILED)


class Seasons(NamedTuple):
    known: list[int]  # in which the block was scanned or described, latest first
    latest: int  # in which it was scanned or bloomed; or else the present one


def seasons_of(block: Block) -> Seasons:
    farm, blooms = block.farm, dict(block.seasons.values_list("season", "bloom_on"))
    runs = [
        (state != Run.State.OPEN, farm.season_of(farm.day_of(time)))
        for state, time in analyses_of(block).values_list("run__state", "run__captured_at")
    ]
    # An open run is dated by its upload until its photos' times are known, so it doesn't start a season.
    started = [season for _, season in sorted(runs)[-1:]] + [season for season in blooms if blooms[season]]
    known = sorted({season for _, season in runs} | blooms.keys(), reverse=True)
    return Seasons(known, max(started, default=farm.season_of(farm.today())))


def standing(block: Block, season: int | None = None, trees: QuerySet[Tree] | None = None) -> Standing:
    """Of all its trees, or of a few."""
    farm, season = block.farm, season or seasons_of(block).latest
    analyses = analyses_of(block).filter(
        run__captured_at__gte=farm.season_start(season), run__captured_at__lt=farm.season_start(season + 1)
    )
    return standing_in(analyses, block, season, trees)


def standing_in(analyses: QuerySet[Analysis], block: Block, season: int, some: QuerySet[Tree] | None) -> Standing:
    trees, counts = Trees.of(block.trees.all() if some is None else some), TreeCount.objects.filter(block=block)
    if some is not None:
        counts = counts.filter(tree__in=trees.ids.tolist())
    ids, runs = runs_of(block.farm, analyses)
    found = side_counts(counts.filter(analysis__in=ids.tolist()))
    found["tree"], found["run"] = (
        trees.numbers_of(found["tree"]),
        ids.argsort()[np.sort(ids).searchsorted(found["run"])],
    )
    return Standing(block, season, trees, scans_of(found[found["tree"] != NONE], runs))


def runs_of(farm: Farm, analyses: QuerySet[Analysis]) -> tuple[Array, Array]:
    """The analyses' ids, and their runs as of RUN, oldest first."""
    fields = "id", "run__captured_at", "run__was_done", "detector", "run__rig"
    rows = list(analyses.order_by("run__captured_at", "run__created_at").values_list(*fields))
    runs = [
        (time.timestamp(), farm.day_of(time).toordinal(), was_done, (detector << 24) + (rig or 0))
        for _, time, was_done, detector, rig in rows
    ]
    return np.array([row[0] for row in rows], int), np.array(runs, RUN)


class Joined(Aggregate):
    """Binary values, end to end."""

    template, arg_joiner, output_field = "string_agg(%(expressions)s, '')", " || ", BinaryField()


def side_counts(counts: QuerySet[TreeCount]) -> Array:
    """As of SIDE_COUNT, with ids for tree and run. The database packs them, which is twenty times as quick."""
    packed = Joined(
        *(Func(id, function="int8send") for id in ("tree", "analysis")),
        *(Func(number, function="int4send") for number in ("photos", "photos_used")),
        Func("side", template="textsend(left(%(expressions)s, 1))"),
        "ripeness",
    )
    return np.frombuffer(bytearray(counts.aggregate(packed=packed)["packed"] or b""), SIDE_COUNT)
