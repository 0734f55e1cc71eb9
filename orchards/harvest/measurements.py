"""Recording weights, colour tallies, tagged panicles, picks, and what is known of a season."""

from datetime import date
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from detection.crops import CROPS
from orchards.errors import Refused
from orchards.harvest.models import Measurement
from orchards.models import Block, BlockSeason, ColourTally, TagCount, WeightSample
from orchards.register.revisions import revise

LIGHTEST, HEAVIEST, LIGHTEST_MATURE = 0.005, 6, 0.15  # times the crop's usual weight


def measured(entry: Measurement) -> None:
    """Other blocks may borrow a weight."""
    if isinstance(entry, WeightSample):
        revise(entry.block.farm.blocks.filter(crop=entry.block.crop))
    else:
        revise([entry.block])


def require_past(block: Block, day: date, field: str) -> date:
    if day.year < 2000 or (day - block.farm.today()).days > 1:  # a day's slack, for a farm whose zone was never set
        raise Refused(_("The day can't be in the future, or before 2000."), field)
    return day


def require_weight(block: Block, each_g: float, field: str, lightest: float = LIGHTEST) -> None:
    if not lightest <= each_g / CROPS[block.crop].weight_g <= HEAVIEST:
        raise Refused(
            _("That is %(grams).3g g each. Is the weight that of all of them, in grams?") % {"grams": each_g}, field
        )


@transaction.atomic
def record(*, entry: Measurement) -> Measurement:
    require_past(entry.block, entry.day, "day")
    if entry.cultivar and entry.cultivar.crop != entry.block.crop:
        raise Refused(_("This cultivar is of another crop."), "cultivar")
    if isinstance(entry, WeightSample):
        require_weight(
            entry.block, entry.weight_g / entry.fruit, "weight_g", LIGHTEST_MATURE if entry.mature else LIGHTEST
        )
    if isinstance(entry, ColourTally) and entry.green + entry.turning + entry.ready < 20:
        raise Refused(_("Tally at least 20 fruit; 200 is better."), "green")
    if isinstance(entry, TagCount):
        if entry.tagged_on >= entry.day:
            raise Refused(_("The first count must be on an earlier day than the second."), "tagged_on")
        if len(entry.before) != len(entry.after) or not 0 < sum(entry.before) >= sum(entry.after):
            raise Refused(
                _("Give both counts of each panicle, in the same order. Fruit can only have dropped."), "after"
            )
    entry.save()
    measured(entry)
    return entry


@transaction.atomic
def remove(*, entry: Measurement) -> None:
    entry.set_deleted(True)
    measured(entry)


@transaction.atomic
def describe_season(*, block: Block, season: int, **known: Any) -> BlockSeason:
    """A bloom date belongs to the season that it falls in, whichever was asked for."""
    if known.get("bloom_on"):
        season = block.farm.season_of(require_past(block, known["bloom_on"], "bloom_on"))
    stored = BlockSeason.objects.update_or_create(block=block, season=season, defaults=known)[0]
    low, high = stored.stays_low_percent, stored.stays_high_percent
    if (low is None) != (high is None) or (low or 0) > (high or 0):
        raise Refused(_("Give both the least and the most that will stay, the least first."), "stays_low_percent")
    revise([block])
    return stored
