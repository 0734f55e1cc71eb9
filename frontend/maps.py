"""What a block's map draws. The colours stay apart under red-green colour blindness."""

from bisect import bisect_right
from typing import Any, NamedTuple

import numpy as np
from django.urls import reverse
from django.utils.translation import gettext as _

from frontend.words import words_of
from orchards.core.grid import grid
from orchards.counting.standing import Standing

FRUIT_COLOURS = ["#f5eb7a", "#8fd175", "#2fa58b", "#2f6b8e", "#472a7a"]
READY_COLOURS = ["#3f7fb5", "#b7d6e8", "#f6b073", "#b2182b"]
READY_STEPS = [0.25, 0.5, 0.75]
NO_FRUIT, UNKNOWN = "#b9b4aa", "#ffffff"


class Key(NamedTuple):
    colour: str
    label: str


def fruit_steps(counts: list[int]) -> list[int]:
    """The count at which each colour after the first starts, so that about as many trees have each."""
    shares = np.linspace(0, 1, len(FRUIT_COLOURS) + 1)[1:-1]
    return sorted({int(step) for step in np.quantile(counts, shares, method="higher")} - {min(counts)})


def block_map(standing: Standing, per_m2: float | None) -> dict[str, Any] | None:
    """Trees in rows and columns, with a colour for each layer; and each layer's legend.

    With `per_m2`, counts are multiplied by it and shown as densities.
    """
    scale, crop_words = per_m2 or 1, words_of(standing.block.crop)
    title = (_("%(w_fruit)s per m²") if per_m2 else _("%(w_fruit)s seen")) % crop_words
    counts = [round(scale * scan.fruit) for _entry, scan in standing.scanned]
    if not counts:
        return None
    steps = fruit_steps(counts)
    colours = [FRUIT_COLOURS[round(index)] for index in np.linspace(0, len(FRUIT_COLOURS) - 1, len(steps) + 1)]
    ranges = zip([min(counts), *steps], [*(step - 1 for step in steps), max(counts)], strict=True)
    by_fruit = [
        Key(colour, f"{low}–{high}" if high > low else f"{low}")
        for colour, (low, high) in zip(colours, ranges, strict=True)
    ]
    by_readiness = list(map(Key, READY_COLOURS, [_("under 25%"), "25–50%", "50–75%", _("75% or more")]))
    if 0 in counts:
        by_readiness.append(Key(NO_FRUIT, _("no fruit seen")))
    unknown = [Key(UNKNOWN, _("not scanned"))] * (len(counts) < len(standing.trees))

    places, trees = grid([entry.tree.label for entry in standing.trees]), []
    for entry in standing.trees:
        scan, share = entry.current, entry.stages.pickable_share
        count = round(scale * scan.fruit) if scan else None
        trees.append(
            {
                "id": entry.tree.id,
                "label": entry.tree.label,
                "place": places[entry.tree.label],
                "seen": count,
                "share": share and round(100 * share),
                "fruit": UNKNOWN if count is None else colours[bisect_right(steps, count)],
                "readiness": UNKNOWN
                if not scan
                else NO_FRUIT
                if share is None
                else READY_COLOURS[bisect_right(READY_STEPS, share)],
            }
        )
    words = {"seen": title, "ready": _("ready"), "unknown": _("not scanned")}
    tree_url = reverse("tree", args=[standing.block.farm_id, 0]).removesuffix("0/")
    return {
        "data": {"trees": trees, "words": words, "treeUrl": tree_url},
        "title": title,
        "fruit": by_fruit + unknown,
        "readiness": by_readiness + unknown,
    }
