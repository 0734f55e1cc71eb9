from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from orchards.farms.models import Farm
from orchards.records import NOT_DELETED, Deletable, Record, between
from orchards.register.models import Block, Cultivar, Tree

MOST_FRUIT = 200_000  # on one tree: some four tonnes of lychee


class HandCount(Deletable):
    class Method(models.TextChoices):
        WHOLE = "whole", _("whole")
        PANICLES = "panicles", _("by panicles")
        STRIPPED = "stripped", _("stripped and weighed")
        QUADRAT = "quadrat", _("by quadrat")

    tree = models.ForeignKey(Tree, models.RESTRICT, related_name="hand_counts")
    counted_on = models.DateField()
    method = models.CharField(max_length=16, choices=Method, default=Method.WHOLE)
    fruit = models.PositiveIntegerField()  # on the whole tree, however it was arrived at
    variance = models.FloatField(default=0)  # of that, if it was scaled up from a sample
    measurements = models.JSONField(default=dict)  # what `fruit` was worked out from, unless it was counted whole

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tree", "counted_on"], condition=NOT_DELETED, name="one_hand_count_a_day")
        ]


class Measurement(Deletable):
    """Something done in a block on a day. With no cultivar, it is of all that the block grows."""

    block = models.ForeignKey(Block, models.CASCADE)
    cultivar = models.ForeignKey(Cultivar, models.RESTRICT, null=True, blank=True, verbose_name=_("cultivar"))
    day = models.DateField(_("day"))

    class Meta:
        abstract = True
        ordering = ["day", "id"]


class WeightSample(Measurement):
    fruit = models.PositiveIntegerField(_("how many were weighed"), validators=between(1, MOST_FRUIT))
    weight_g = models.FloatField(_("their weight together, g"), validators=between(0.1, 5e6))
    mature = models.BooleanField(_("they were ready to pick"))

    class Meta(Measurement.Meta):
        default_related_name = "weight_samples"


class ColourTally(Measurement):
    """All the fruit of some panicles, by stage. Over-ripe fruit is tallied as ready."""

    green = models.PositiveIntegerField(_("green"), validators=between(0, MOST_FRUIT))
    turning = models.PositiveIntegerField(_("turning"), validators=between(0, MOST_FRUIT))
    ready = models.PositiveIntegerField(_("ready or over-ripe"), validators=between(0, MOST_FRUIT))

    class Meta(Measurement.Meta):
        default_related_name = "colour_tallies"


class TagCount(Measurement):
    """Tagged panicles, counted on `tagged_on` and again on `day`."""

    tagged_on = models.DateField(_("first counted on"))
    before = ArrayField(models.PositiveSmallIntegerField(), 1000, verbose_name=_("fruit on each then"))
    after = ArrayField(models.PositiveSmallIntegerField(), 1000, verbose_name=_("fruit on each now"))

    class Meta(Measurement.Meta):
        default_related_name = "tag_counts"


class Pick(Measurement):
    weight_kg = models.FloatField(_("weight picked"), validators=between(0, 1e7))
    is_last = models.BooleanField(_("nothing is left to pick"), default=False)

    class Meta(Measurement.Meta):
        default_related_name = "picks"


class BlockSeason(Record):
    block = models.ForeignKey(Block, models.CASCADE, related_name="seasons")
    season = models.PositiveSmallIntegerField()
    bloom_on = models.DateField(_("full bloom"), null=True, blank=True)
    stays_low_percent = models.FloatField(
        _("least that will stay to harvest, %"), null=True, blank=True, validators=between(1, 100)
    )
    stays_high_percent = models.FloatField(
        _("most that will stay, %"), null=True, blank=True, validators=between(1, 100)
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["block", "season"], name="one_season_a_block")]


class FixedPick(Record):
    """A line of the plan that a person set. The rest is planned round it."""

    block = models.ForeignKey(Block, models.CASCADE, related_name="fixed_picks")
    cultivar = models.ForeignKey(Cultivar, models.RESTRICT, null=True, blank=True)
    day = models.DateField(_("day"))
    weight_kg = models.FloatField(validators=between(0, 1e7))

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["block", "cultivar", "day"], nulls_distinct=False, name="one_fixed_pick_a_day"
            )
        ]


class CrewDay(Record):
    """A day with another number of pickers than usual."""

    farm = models.ForeignKey(Farm, models.CASCADE, related_name="crew_days")
    day = models.DateField(_("day"))
    pickers = models.PositiveSmallIntegerField(_("pickers"), validators=between(0, 5000))

    class Meta:
        constraints = [models.UniqueConstraint(fields=["farm", "day"], name="one_crew_a_day")]


class Forecast(Record):
    """A block's estimate as it stood at the end of a day, to compare with the harvest. It never changes after that."""

    block = models.ForeignKey(Block, models.CASCADE, related_name="forecasts")
    season = models.PositiveSmallIntegerField()
    made_on = models.DateField()
    kg = models.FloatField()
    low_kg = models.FloatField(null=True)
    high_kg = models.FloatField(null=True)
    before_drop_kg = models.FloatField()
    picked_kg = models.FloatField()
    is_whole_block = models.BooleanField()
    is_before_drop = models.BooleanField()
    cultivars = ArrayField(models.BigIntegerField(null=True))
    harvest_on = models.DateField(null=True)
    working = models.JSONField()

    class Meta:
        ordering = ["made_on"]
        constraints = [models.UniqueConstraint(fields=["block", "season", "made_on"], name="one_forecast_a_day")]


class Kept(models.Model):
    """Figures that can be worked out again. They hold while their stamp is their block's."""

    block = models.ForeignKey(Block, models.CASCADE, related_name="+")
    season = models.PositiveSmallIntegerField()  # 0 for the latest
    form = models.CharField(max_length=16)
    stamp = models.TextField()
    packed = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["block", "season", "form"], name="kept_once")]
