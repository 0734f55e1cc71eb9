"""What turns fruit on the tree into kg in the crate: its weight at harvest, and the share that stays until then."""

from datetime import date

from django.db.models import Q

from detection.crops import CROPS
from orchards.core.estimating import measures
from orchards.core.estimating.measures import WEIGHT, measured
from orchards.core.ripening import Ripening
from orchards.harvest.evidence import Evidence
from orchards.harvest.lots import Factor, Origin
from orchards.harvest.outcomes import outcomes
from orchards.models import Cultivar, Forecast, WeightSample

HOLDS_DAYS = 7  # a starting value with no source
ELSEWHERE_VARIES = 0.08  # a cultivar's weight, between blocks and seasons


def weight_g(evidence: Evidence, cultivar: Cultivar | None) -> Factor:
    """Only fruit that was weighed when mature counts."""
    block, of = evidence.block, (evidence.block.crop, cultivar and cultivar.id)
    mature = WeightSample.objects.filter(mature=True, block__farm=block.farm_id, block__deleted_at=None)
    if here := evidence.this_season(mature.filter(Q(cultivar=cultivar) | Q(cultivar=None), block=block)):
        own = [sample for sample in here if sample.cultivar_id] or here
        key = block.id, own[0].cultivar_id
        return Factor(measures.weight_of([(sample.fruit, sample.weight_g) for sample in own], key), Origin.WEIGHED)
    alike = (Q(cultivar=cultivar) | Q(cultivar=None, block__cultivar=cultivar)) if cultivar else Q(block=block)
    until = evidence.season_days[1]
    if elsewhere := list(mature.filter(alike, day__lt=until).order_by("-day").values_list("fruit", "weight_g")[:10]):
        weight = measures.weight_of(elsewhere, of) * measured(1, ELSEWHERE_VARIES, WEIGHT, (*of, "season"))
        return Factor(weight, Origin.WEIGHED_ELSEWHERE)
    grams, is_own = (
        (cultivar and cultivar.weight_g) or CROPS[block.crop].weight_g,
        bool(cultivar and cultivar.weight_is_farms_own),
    )
    varies = ELSEWHERE_VARIES if is_own else CROPS[block.crop].weight_varies
    return Factor(measured(grams, varies * grams, WEIGHT, of), Origin.STATED if is_own else Origin.STARTING)


def stays(evidence: Evidence, cultivar: Cultivar | None, harvest_on: date | None) -> Factor | None:
    """None if nothing tells, and the figure is before drop."""
    block, scanned_on = evidence.block, evidence.scanned_on
    days_left = max((harvest_on - scanned_on).days, 0) if harvest_on and scanned_on else None
    tags = evidence.this_season(block.tag_counts.filter(Q(cultivar=cultivar) | Q(cultivar=None)))
    # With no harvest date, tags tell only of drop since the scan.
    if tags and scanned_on and (days_left is not None or tags[-1].day > scanned_on):
        share, over_days = (
            measures.staying_on_tags(tags[-1].before, tags[-1].after, tags[-1].id),
            (tags[-1].day - tags[-1].tagged_on).days,
        )
        watched = max((tags[-1].day - max(scanned_on, tags[-1].tagged_on)).days, 0)
        days = max(days_left or 0, (tags[-1].day - scanned_on).days)
        return Factor(
            measures.staying_for(share, days / over_days, (days - watched) / over_days, block.id), Origin.TAGS
        )
    for low, high in block.seasons.filter(season=evidence.standing.season).values_list(
        "stays_low_percent", "stays_high_percent"
    ):
        if low and high:  # one person's judgement errs the same way in every block
            return Factor(measures.staying_between(low / 100, high / 100, Origin.STATED), Origin.STATED)
    if shares := earlier_shares(evidence, cultivar, days_left):
        return Factor(measures.staying_in_seasons(shares, Origin.SEASONS), Origin.SEASONS)
    return None


def earlier_shares(evidence: Evidence, cultivar: Cultivar | None, days_left: int | None) -> list[float]:
    """Each finished season's harvest, over its forecast from about as long before."""
    shares = []
    for outcome in outcomes(evidence.block.farm, [evidence.block], with_working=True):
        forecasts = [
            one for one in outcome.forecasts if one.is_whole_block and one.before_drop_kg and not one.picked_kg
        ]
        if outcome.season < evidence.standing.season and forecasts and (middle := outcome.half_picked_on):
            leads = [(middle - date.fromisoformat(one.working["scanned_on"])).days for one in forecasts]
            nearest = min(reversed(range(len(leads))), key=lambda n: abs(leads[n] - (days_left or 0)))
            reweighed = forecasts[nearest].before_drop_kg * weight_since(forecasts[nearest], evidence, cultivar)
            shares.append(outcome.picked_kg / reweighed)
    return shares


def weight_since(forecast: Forecast, evidence: Evidence, cultivar: Cultivar | None) -> float:
    """How much heavier fruit is now known to be than a forecast guessed, so that a bad guess isn't taken for drop."""
    lots = forecast.working["cultivars"]
    then = next((lot for lot in lots if lot["cultivar"] == (cultivar and cultivar.id)), lots[0])
    return 1 if then["weight_from"] == Origin.WEIGHED else weight_g(evidence, cultivar).figure.value / then["weight_g"]


def holds_days(cultivar: Cultivar | None, ripening: Ripening | None) -> int:
    """That ready fruit stays good on the tree."""
    if cultivar and cultivar.days_holding:
        return cultivar.days_holding
    if cultivar and cultivar.overripe_from and ripening:
        return min(max(round((cultivar.overripe_from - cultivar.ready_from) / ripening.pace), 1), 60)
    return HOLDS_DAYS
