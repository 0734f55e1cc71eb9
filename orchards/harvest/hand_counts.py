"""Recording what people counted on a tree."""

from datetime import date
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from orchards.core.estimating import measures
from orchards.errors import Refused
from orchards.harvest.measurements import require_past, require_weight
from orchards.harvest.models import MOST_FRUIT
from orchards.models import Block, HandCount
from orchards.register.revisions import revise
from orchards.register.trees import tree_named

BOUNDS: dict[str, Any] = {
    name: {"min_value": least, "max_value": most}
    for name, least, most in [
        ("fruit", 0, MOST_FRUIT), ("quadrat_m2", 0.005, 1000), ("section_m2", 0.005, 1000), ("panicles", 1, MOST_FRUIT),
        ("crop_kg", 0.001, 5000), ("weighed_fruit", 1, MOST_FRUIT), ("weighed_g", 0.1, 5e6),
    ]
}  # fmt: skip
Method = HandCount.Method
NEEDS = {
    Method.WHOLE: ("fruit",),
    Method.QUADRAT: ("fruit", "quadrat_m2", "section_m2"),
    Method.PANICLES: ("panicles", "on_panicles"),
    Method.STRIPPED: ("crop_kg", "weighed_fruit", "weighed_g"),
}


@transaction.atomic
def record_hand_count(
    *, block: Block, tree: str, counted_on: date | None = None, **given: Any
) -> tuple[HandCount, bool]:
    """The count, and whether it is new. A second count of a tree on one day corrects the first.

    What is `given` tells the method: see NEEDS.
    """
    counted_on = require_past(block, counted_on or block.farm.today(), "counted_on")
    given = {name: value for name, value in given.items() if value not in (None, [])}
    method = max(NEEDS, key=lambda method: (len(given.keys() & NEEDS[method]), -len(NEEDS[method])))
    if odd := [name for name in NEEDS[method] if name not in given] or [
        name for name in given if name not in NEEDS[method]
    ]:
        raise Refused(
            _("A count %(method)s needs just these: %(names)s.")
            % {"method": method.label, "names": ", ".join(NEEDS[method])},
            odd[0],
        )
    fruit, variance = worked_out(block, method, **given)
    if fruit > MOST_FRUIT * (10 if method == Method.QUADRAT else 1):
        raise Refused(
            _("That would be %(count)s on one tree or section. Check the figures.") % {"count": round(fruit)},
            NEEDS[method][-1],
        )
    count = {
        "fruit": round(fruit),
        "variance": variance,
        "method": method,
        "measurements": {} if method == Method.WHOLE else given,
    }
    revise([block])
    return HandCount.objects.update_or_create(
        tree=tree_named(block=block, label=tree), counted_on=counted_on, defaults=count
    )


def worked_out(block: Block, method: Method, **given: Any) -> tuple[float, float]:
    """The whole tree's fruit, and its variance."""
    if method == Method.PANICLES:
        if len(given["on_panicles"]) > given["panicles"]:
            raise Refused(_("More panicles were counted than the tree has."), "panicles")
        return measures.by_panicles(given["panicles"], given["on_panicles"])
    if method == Method.STRIPPED:
        require_weight(block, given["weighed_g"] / given["weighed_fruit"], "weighed_g")
        return measures.by_weight(**given)
    if method == Method.QUADRAT and given["quadrat_m2"] > given["section_m2"]:
        raise Refused(_("Give both areas in square metres; the quadrat lies within the section."), "quadrat_m2")
    return measures.by_quadrat(**given) if method == Method.QUADRAT else (given["fruit"], 0)


@transaction.atomic
def remove_hand_count(*, count: HandCount) -> None:
    count.set_deleted(True)
    revise([count.tree.block])
