"""The layers that maps offer. The colours stay apart under red-green colour blindness."""

from typing import Any

import numpy as np
import shapely
from django.urls import reverse
from django.utils.translation import gettext as _

from detection.crops import CROPS
from frontend import units
from frontend.words import words_of
from orchards.counting.coverage import Seen
from orchards.harvest.per_tree import READY_STEPS
from orchards.models import Farm, PassResult, Tree

FRUIT_COLOURS = ["#f5eb7a", "#8fd175", "#2fa58b", "#2f6b8e", "#472a7a"]
READY_COLOURS = ["#3f7fb5", "#b7d6e8", "#f6b073", "#b2182b"]
CHANGE_COLOURS = ["#8c510a", "#dfc27d", "#ecece4", "#80cdc1", "#01665e"]
READY_LABELS = ["< 25%", "25–50%", "50–75%", "≥ 75%"]
NO_FRUIT, UNKNOWN, UNPLACED, UNUSABLE = "#b9b4aa", "#ffffff", "#7b3fa0", "#1c241e"
SEEN_COLOURS = dict(zip(Seen, ["#b7d6e8", "#f6b073", "#b2182b", "#3f7fb5", NO_FRUIT], strict=True))

Layer = dict[str, Any]


def layer(name: str, label: str, title: str, colours: list[str], **more: Any) -> Layer:
    """With no `steps` and `labels`, about as many trees have each colour. `blank` is a scanned tree with no value."""
    return {"name": name, "column": name, "label": label, "title": title, "colours": colours} | more


def coverage_layer() -> Layer:
    keys = {"steps": list(range(1, len(Seen))), "labels": list(map(str, Seen.labels))}
    return layer("coverage", _("Coverage"), _("Coverage"), list(SEEN_COLOURS.values()), column="seen", **keys)


def layers_of(crop: str, *, per_m2: bool = False) -> list[Layer]:
    words, mass = words_of(crop), units.current().mass
    fruit = {"column": "per_m2", "title": _("%(W_fruit)s per m²") % words} if per_m2 else {}
    weight = _("%(unit)s a %(w_tree)s") % (words | {"unit": mass.name})
    ready = {"column": "ready", "steps": [100 * step for step in READY_STEPS], "labels": READY_LABELS, "suffix": "%"}
    change = {"steps": [-20, -5, 6, 21], "labels": ["< −20%", "−20…−5%", "±5%", "+5…+20%", "> +20%"], "suffix": "%"}
    ready_title, change_title = _("Share of %(w_fruit)s ready") % words, _("Change since the scan before")
    return [
        layer("fruit", words["W_fruit"], _("%(W_fruit)s seen") % words, FRUIT_COLOURS) | fruit,
        layer("kg", str(mass.name), weight, FRUIT_COLOURS, scale=1 / mass.size, blank=_("no yield yet")),
        *[layer("readiness", _("Readiness"), ready_title, READY_COLOURS, blank=_("no fruit seen"), **ready)]
        * CROPS[crop].is_fruit,
        coverage_layer(),
        layer("change", _("Change"), change_title, CHANGE_COLOURS, blank=_("nothing to compare"), **change),
    ]


def base_map(farm: Farm) -> dict[str, str] | None:
    return {"tiles": farm.base_map, "credit": farm.base_map_credit} if farm.base_map else None


def tree_map(farm: Farm, path: str, crop: str, layers: list[Layer]) -> dict[str, Any]:
    """What the page's script needs. It asks the API at `path` for the trees."""
    keys = {
        "unknown": (UNKNOWN, _("not scanned")),
        "notBearing": (NO_FRUIT, _("not bearing")),
        "unplaced": (UNPLACED, _("unplaced")),
        "unusable": (UNUSABLE, _("blurred or dark frames")),
    }
    return {
        "path": path,
        "crop": crop,
        "layers": layers,
        "keys": keys,
        "blankColour": NO_FRUIT,
        "seen": {seen.name: number for number, seen in enumerate(Seen)},
        "treeUrl": reverse("tree", args=[farm.id, 0]).removesuffix("0/"),
        "baseMap": base_map(farm),
    }


def farm_sketch(farm: Farm) -> dict[str, Any]:
    """Something to draw by: the outlines of the farm's blocks, and its latest routes."""
    blocks = dict(farm.blocks.values_list("id", "boundary"))
    trees = Tree.objects.filter(block__in=[id for id in blocks if not blocks[id]]).exclude(lat=None).order_by()
    sites = np.reshape(list(trees.values_list("block", "lon", "lat")), (-1, 3))
    hulls = [shapely.multipoints(sites[sites[:, 0] == id, 1:]).convex_hull for id in np.unique(sites[:, 0])]
    results = PassResult.objects.filter(analysis__run__farm=farm, analysis__run__deleted_at=None).exclude(placing=None)
    routes = results.order_by("-id").values_list("placing__route", flat=True)[:20]
    return {
        "outlines": [*filter(None, blocks.values()), *map(shapely.geometry.mapping, hulls)],
        "routes": [route for route in routes if len(route) > 1],
        "baseMap": base_map(farm),
    }
