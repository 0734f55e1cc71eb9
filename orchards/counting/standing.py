"""How each tree stands: its scans of a season, and the one that is current."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Max, Q, QuerySet
from natsort import natsorted

from detection.crops import CROPS, PICKING_COLOUR
from orchards.core import readiness, scans
from orchards.core.scans import Scan, SideCount
from orchards.models import Block, Cultivar, Run, Tree, TreeCount


def picking_colours(cultivar: Cultivar | None) -> tuple[float, float | None]:
    """The ripeness from which fruit is ready, and that from which it is over-ripe."""
    return (cultivar.ready_from, cultivar.overripe_from) if cultivar else (PICKING_COLOUR, None)


@dataclass(frozen=True)
class TreeStanding:
    tree: Tree
    cultivar: Cultivar | None
    crop: str
    scans: list[Scan]

    @cached_property
    def current(self) -> Scan | None:
        """None if the tree was not scanned: it is unknown, not bare."""
        return scans.current(self.scans) if self.scans else None

    @cached_property
    def stages(self) -> readiness.Stages:
        ripeness = self.current.ripeness if self.current and CROPS[self.crop].is_fruit else []
        return readiness.stages(ripeness, *picking_colours(self.cultivar))

    @property
    def photos(self) -> int:
        return self.current.photos if self.current else 0

    @property
    def photos_used(self) -> int:
        return sum(part.photos_used for part in self.current.parts) if self.current else 0


@dataclass(frozen=True)
class Standing:
    block: Block
    season: int
    trees: list[TreeStanding]

    @cached_property
    def scanned(self) -> list[tuple[TreeStanding, Scan]]:
        return [(entry, entry.current) for entry in self.trees if entry.current and self.bears(entry)]

    def bears(self, entry: TreeStanding) -> bool:
        """By the register. Fruit that was seen says so too, of a young tree or of one that died in a later season."""
        tree, has_fruit = entry.tree, bool(entry.current and entry.current.fruit)
        was_alive = tree.status == Tree.Status.YOUNG or self.season < (tree.status_season or 0)
        return tree.status == Tree.Status.BEARING or (has_fruit and was_alive)

    @cached_property
    def bearing_trees(self) -> int | None:
        """How many the block has, as stated or by its register; None if that isn't known."""
        registered = sum(map(self.bears, self.trees)) if self.block.has_register else None
        return max(filter(None, [self.block.tree_count, registered]), default=None)


def counts_in(block: Block) -> QuerySet[TreeCount]:
    runs = Q(analysis__active=True, analysis__run__deleted_at=None) & ~Q(analysis__run__state=Run.State.FAILED)
    return TreeCount.objects.filter(runs, tree__block=block)


def seasons(block: Block) -> list[int]:
    """Those in which the block was scanned or bloomed, latest first."""
    times = counts_in(block).values_list("analysis__run__captured_at", flat=True).distinct()
    scanned = {block.farm.season_of(block.farm.day_of(time)) for time in times}
    return sorted(scanned | {*block.seasons.values_list("season", flat=True)}, reverse=True)


def latest_season(block: Block) -> int:
    """In which the block was scanned or bloomed; or else the present one."""
    # An open run is dated by its upload until its photos' times are known, so it doesn't start a season.
    latest = Max("analysis__run__captured_at", filter=~Q(analysis__run__state=Run.State.OPEN))
    farm, times = block.farm, counts_in(block).aggregate(finished=latest, any=Max("analysis__run__captured_at"))
    scanned = [farm.season_of(farm.day_of(time))] if (time := times["finished"] or times["any"]) else []
    bloomed = block.seasons.exclude(bloom_on=None).values_list("season", flat=True)
    return max([*scanned, *bloomed], default=farm.season_of(farm.today()))


def standing(block: Block, season: int | None = None, tree: Tree | None = None) -> Standing:
    farm, counts, season = block.farm, counts_in(block), season or latest_season(block)
    counts = counts.filter(
        analysis__run__captured_at__gte=farm.season_start(season),
        analysis__run__captured_at__lt=farm.season_start(season + 1),
    )
    trees = block.trees.filter(id=tree.id) if tree else block.trees.all()
    return Standing(block, season, with_scans(block, trees, counts.filter(tree=tree) if tree else counts))


def counts_of_run(run: Run) -> list[TreeStanding]:
    """The trees that this run counted, in natural order."""
    counts = TreeCount.objects.filter(analysis__run=run, analysis__active=True)
    trees = [
        entry
        for block in Block.objects.filter(id__in=counts.values("tree__block"))
        for entry in with_scans(
            block, block.trees.filter(id__in=counts.values("tree")), counts.filter(tree__block=block)
        )
    ]
    return natsorted((entry for entry in trees if entry.current), key=lambda e: (e.tree.block_id, e.tree.label))


def with_scans(block: Block, trees: QuerySet[Tree], counts: QuerySet[TreeCount]) -> list[TreeStanding]:
    listed = list(trees.order_by("id"))
    runs = Run.with_deleted.filter(analyses__in=counts.values("analysis")).order_by("captured_at", "created_at")
    sources = {
        analysis: (order, source)
        for order, (analysis, *source) in enumerate(
            runs.values_list("analyses", "id", "captured_at", "was_done", "analyses__detector", "rig")
        )
    }
    by_tree = defaultdict(list)
    rows = counts.filter(analysis__in=sources).values_list(
        "analysis", "tree", "side", "ripeness", "photos", "photos_used"
    )
    for analysis, tree, *count in sorted(rows, key=lambda row: sources[row[0]][0]):
        by_tree[tree].append(SideCount._make([*sources[analysis][1], *count]))
    cultivars = {cultivar.id: cultivar for cultivar in Cultivar.objects.filter(farm=block.farm_id)}
    return [
        TreeStanding(
            tree,
            cultivars.get(tree.cultivar_id or block.cultivar_id or 0),
            block.crop,
            scans.of_one_tree(by_tree[tree.id]),
        )
        for tree in listed
    ]
