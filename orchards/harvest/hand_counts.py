"""Recording what people counted."""

from datetime import date

from django.utils.translation import gettext as _

from orchards.errors import Refused
from orchards.models import Block, HandCount
from orchards.register.trees import tree_named

MOST_FRUIT = 200_000  # on one tree: some four tonnes of lychee


def record_hand_count(*, block: Block, tree: str, fruit: int, counted_on: date | None = None) -> tuple[HandCount, bool]:
    """The count, and whether it is new. A second count of a tree on one day corrects the first."""
    counted_on = counted_on or block.farm.today()
    if (counted_on - block.farm.today()).days > 1:  # a day's slack, for a farm whose time zone was never set
        raise Refused(_("The day of a count can't be in the future."), "counted_on")
    return HandCount.objects.update_or_create(
        tree=tree_named(block=block, label=tree), counted_on=counted_on, defaults={"fruit": fruit}
    )
