"""What the maps draw. The colours stay apart under red-green colour blindness."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
import shapely
from django.urls import reverse
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from detection.crops import CROPS
from frontend.words import words_of
from orchards.core.earth import usual_spacing_m
from orchards.core.grid import grid
from orchards.counting.coverage import Coverage, PassReport, Seen
from orchards.harvest.estimates import Estimate
from orchards.models import Farm, PassResult, Tree

FRUIT_COLOURS = ["#f5eb7a", "#8fd175", "#2fa58b", "#2f6b8e", "#472a7a"]
READY_COLOURS = ["#3f7fb5", "#b7d6e8", "#f6b073", "#b2182b"]
READY_STEPS = [0.25, 0.5, 0.75]
SEEN_COLOURS = {Seen.ALL_ROUND: "#b7d6e8", Seen.ONE_SIDE: "#f6b073", Seen.MISSED: "#b2182b"}
NO_FRUIT, UNKNOWN, UNPLACED, UNUSABLE = "#b9b4aa", "#ffffff", "#7b3fa0", "#1c241e"
DAYS_AFTER, MOST_DAYS = 8, 250
GRID_DEG, GRID_M = 0.00005, 5.56  # a grid is drawn at the equator, where a degree is square


class Key(NamedTuple):
    colour: str
    label: str


class Layer(NamedTuple):
    name: str
    label: str
    title: str
    keys: list[Key]
    colours: list[str]  # of each tree


def tree_map(farm: Farm, trees: Sequence[Tree], texts: list[str], layers: list[Layer], **shapes: Any) -> dict[str, Any]:
    """Trees where they stand if most have coordinates, and otherwise in a grid."""
    places = [None if tree.lat is None else (tree.lon, tree.lat) for tree in trees]
    located = [(tree.lat, tree.lon) for tree in trees if tree.lat is not None]
    if not (to_scale := 2 * len(located) >= len(trees)):
        cells = grid([tree.label for tree in trees], [(tree.row, tree.position) for tree in trees])
        places, shapes = (
            [(cells[tree.label][1] * GRID_DEG, cells[tree.label][0] * -1.2 * GRID_DEG) for tree in trees],
            {},
        )
    drawn = [
        {"id": tree.id, "label": tree.label, "at": at, "text": f"{tree.label}: {text}"}
        | {layer.name: layer.colours[number] for layer in layers}
        for number, (tree, at, text) in enumerate(zip(trees, places, texts, strict=True))
        if at
    ]
    scale = {"toScale": to_scale, "spacingM": usual_spacing_m(np.array(located)) if to_scale else GRID_M}
    tree_url = reverse("tree", args=[farm.id, 0]).removesuffix("0/")
    data = {"trees": drawn, "layer": layers[0].name, "treeUrl": tree_url} | scale | shapes
    return {"data": data, "layers": layers, "left_off": len(trees) - len(drawn)}


def block_map(estimate: Estimate) -> dict[str, Any] | None:
    """Where quadrats give the area of a section, counts are shown as densities."""
    standing, block, per_m2 = estimate.standing, estimate.block, estimate.per_m2_for_each_seen
    words = words_of(block.crop)
    if not standing.trees:
        return None
    title = (_("%(w_fruit)s per m²") if per_m2 else _("%(w_fruit)s seen")) % words
    counts = [entry.current and round((per_m2 or 1) * entry.current.fruit) for entry in standing.trees]
    latest = {
        tree: share
        for lot in estimate.lots
        for one in lot.colouring.rounds
        for tree, share in lot.colouring.shares_ready(one).items()
    }
    shares = [latest.get(entry.tree.id, entry.stages.pickable_share) for entry in standing.trees]
    blanks = [
        Key(UNKNOWN, _("not scanned")) if standing.bears(entry) else Key(NO_FRUIT, _("not bearing"))
        for entry in standing.trees
    ]
    layers = [Layer("fruit", words["W_fruit"], title, *by_quantile(counts, blanks))]
    if CROPS[block.crop].is_fruit:
        fruitless = [
            Key(NO_FRUIT, _("no fruit seen")) if n == 0 else blank for n, blank in zip(counts, blanks, strict=True)
        ]
        keys = list(map(Key, READY_COLOURS, [_("under 25%"), "25–50%", "50–75%", _("75% or more")]))
        ready = _("Share of %(w_fruit)s ready") % words
        layers.append(Layer("readiness", _("Readiness"), ready, *coloured(shares, READY_STEPS, keys, fruitless)))
    ready = _("ready")
    texts = [
        blank.label if count is None else f"{count} {title}" + ("" if share is None else f", {share:.0%} {ready}")
        for count, share, blank in zip(counts, shares, blanks, strict=True)
    ]
    outlines = [block.boundary] if block.boundary else []
    drawn = tree_map(block.farm, [entry.tree for entry in standing.trees], texts, layers, outlines=outlines)
    add_days(drawn["data"], estimate)
    return drawn


def add_days(data: dict[str, Any], estimate: Estimate) -> None:
    """For the date slider: each tree's colour on each day it was scanned, and when it reaches each later colour."""
    by_tree: dict[int, dict[str, Any]] = defaultdict(dict)
    measured = sorted({one.day for lot in estimate.lots for one in lot.colouring.rounds})
    if not (ends := [lot.colouring.window.latest for lot in estimate.lots if lot.colouring.window]) or not measured:
        return
    for lot in estimate.lots:
        for one in lot.colouring.rounds:
            for tree, share in lot.colouring.shares_ready(one).items():
                colour = NO_FRUIT if share is None else READY_COLOURS[bisect_right(READY_STEPS, share)]
                by_tree[tree][f"on{(one.day - measured[0]).days}"] = colour
        for tree, days in lot.colouring.days_ready(READY_STEPS).items():
            by_tree[tree] |= {f"step{n}": round(day - measured[0].toordinal(), 1) for n, day in enumerate(days)}
    for drawn in data["trees"]:
        drawn |= by_tree[drawn["id"]]
    length = min((max(measured[-1], *ends) - measured[0]).days + DAYS_AFTER, MOST_DAYS)
    data["slider"] = {
        "days": [date_format(measured[0] + timedelta(n), "D j M") for n in range(length)],
        "measured": [(day - measured[0]).days for day in measured],
        "colours": READY_COLOURS,
        "words": {"measured": _("measured"), "projected": _("projected, if none is picked")},
    }


def coloured(
    values: Sequence[float | None], steps: Sequence[float], keys: list[Key], blanks: list[Key]
) -> tuple[list[Key], list[str]]:
    """The legend, and each tree's colour. A tree with no value takes its blank."""
    found = [
        blank if value is None else keys[bisect_right(steps, value)]
        for value, blank in zip(values, blanks, strict=True)
    ]
    return list(dict.fromkeys(keys + found)), [key.colour for key in found]


def by_quantile(counts: Sequence[int | None], blanks: list[Key]) -> tuple[list[Key], list[str]]:
    """So that about as many trees have each colour."""
    if not (known := [count for count in counts if count is not None]):
        return coloured(counts, [], [], blanks)
    shares = np.linspace(0, 1, len(FRUIT_COLOURS) + 1)[1:-1]
    steps = sorted({int(step) for step in np.quantile(known, shares, method="higher")} - {min(known)})
    colours = [FRUIT_COLOURS[round(index)] for index in np.linspace(0, len(FRUIT_COLOURS) - 1, len(steps) + 1)]
    ranges = zip([min(known), *steps], [*(step - 1 for step in steps), max(known)], strict=True)
    labels = [f"{low}–{high}" if high > low else f"{low}" for low, high in ranges]
    return coloured(counts, steps, list(map(Key, colours, labels)), blanks)


def coverage_map(farm: Farm, coverage: Coverage, passes: list[PassReport]) -> dict[str, Any] | None:
    placings = [report.placing for report in passes if report.placing]
    kinds = {
        Key(UNPLACED, _("unplaced fruit")): [spot for placing in placings for spot in placing.unplaced_spots],
        Key(UNUSABLE, _("blurred or dark frames")): [spot for placing in placings for spot in placing.unusable_spots],
    }
    spots = [
        {"at": at, "colour": key.colour, "text": f"{key.label}: {count:.0f}"}
        for key, found in kinds.items()
        for *at, count in found
    ]
    routes = [placing.route for placing in placings if len(placing.route) > 1]
    if not (coverage.trees or spots or routes):
        return None
    keys = [*(Key(colour, str(seen.label)) for seen, colour in SEEN_COLOURS.items()), *filter(kinds.get, kinds)]
    layer = Layer("coverage", "", "", keys, [SEEN_COLOURS[seen] for _tree, seen in coverage.trees])
    labels = {seen: str(seen.label) for seen in Seen}
    trees, texts = [tree for tree, _seen in coverage.trees], [labels[seen] for _tree, seen in coverage.trees]
    return tree_map(farm, trees, texts, [layer], spots=spots, routes=routes)


def farm_sketch(farm: Farm) -> dict[str, Any]:
    """Something to draw by: the outlines of the farm's blocks, and its latest routes."""
    outlines = []
    for block in farm.blocks.all():
        sites = shapely.multipoints(
            np.reshape(np.array(block.trees.exclude(lat=None).values_list("lon", "lat")), (-1, 2))
        )
        outlines += (
            [block.boundary or shapely.geometry.mapping(sites.convex_hull)]
            if block.boundary or not sites.is_empty
            else []
        )
    results = PassResult.objects.filter(analysis__run__farm=farm, analysis__run__deleted_at=None).exclude(placing=None)
    routes = results.order_by("-id").values_list("placing__route", flat=True)[:20]
    return {"outlines": outlines, "routes": [route for route in routes if len(route) > 1]}
