"""Recording what people counted."""

from datetime import date

from django.utils.translation import gettext as _

from orchards.errors import Refused
from orchards.models import Block, HandCount
from orchards.register.trees import tree_named

MOST_FRUIT = 200_000  # on one tree: some four tonnes of lychee
LEAST_M2, MOST_M2 = 0.005, 1000


def record_hand_count(
    *,
    block: Block,
    tree: str,
    fruit: int,
    counted_on: date | None = None,
    quadrat_m2: float | None = None,
    section_m2: float | None = None,
) -> tuple[HandCount, bool]:
    """The count, and whether it is new. A second count of a tree on one day corrects the first.

    With the two areas, `fruit` is what a quadrat held, and it is scaled up to the section.
    """
    counted_on = counted_on or block.farm.today()
    if (counted_on - block.farm.today()).days > 1:  # a day's slack, for a farm whose time zone was never set
        raise Refused(_("The day of a count can't be in the future."), "counted_on")
    count = {"fruit": fruit, "method": HandCount.Method.WHOLE, "measurements": {}}
    if quadrat_m2 or section_m2:
        if not (quadrat_m2 and section_m2 and quadrat_m2 <= section_m2):
            raise Refused(_("Give both areas in square metres; the quadrat lies within the section."), "quadrat_m2")
        if (whole := round(fruit * section_m2 / quadrat_m2)) > 10 * MOST_FRUIT:
            raise Refused(
                _("That would be %(count)s in one section. Check the areas.") % {"count": whole}, "section_m2"
            )
        measurements = {"in_quadrat": fruit, "quadrat_m2": quadrat_m2, "section_m2": section_m2}
        count = {"fruit": whole, "method": HandCount.Method.QUADRAT, "measurements": measurements}
    return HandCount.objects.update_or_create(
        tree=tree_named(block=block, label=tree), counted_on=counted_on, defaults=count
    )
