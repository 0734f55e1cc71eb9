from django.db import models

from orchards.records import NOT_DELETED, Deletable, Record
from orchards.register.models import Block, Cultivar, Tree


class HandCount(Deletable):
    class Method(models.TextChoices):
        WHOLE = "whole"
        PANICLES = "panicles"
        STRIPPED = "stripped"
        QUADRAT = "quadrat"

    tree = models.ForeignKey(Tree, models.RESTRICT, related_name="hand_counts")
    counted_on = models.DateField()
    method = models.CharField(max_length=16, choices=Method, default=Method.WHOLE)
    fruit = models.PositiveIntegerField()  # on the whole tree, however it was arrived at
    measurements = models.JSONField(default=dict)  # what `fruit` was worked out from, unless it was counted whole

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tree", "counted_on"], condition=NOT_DELETED, name="one_hand_count_a_day")
        ]


class WeightSample(Deletable):
    block = models.ForeignKey(Block, models.CASCADE, related_name="weight_samples")
    cultivar = models.ForeignKey(Cultivar, models.RESTRICT, null=True)
    weighed_on = models.DateField()
    fruit = models.PositiveIntegerField()
    weight_g = models.FloatField()  # of all of them
    mature = models.BooleanField()


class Pick(Deletable):
    block = models.ForeignKey(Block, models.CASCADE, related_name="picks")
    cultivar = models.ForeignKey(Cultivar, models.RESTRICT, null=True)
    picked_on = models.DateField()
    weight_kg = models.FloatField()
    planned = models.BooleanField(default=False)


class Forecast(Record):
    """An estimate frozen on a date, to compare with the harvest."""

    block = models.ForeignKey(Block, models.CASCADE, related_name="forecasts")
    cultivar = models.ForeignKey(Cultivar, models.RESTRICT, null=True)
    season = models.PositiveSmallIntegerField()
    made_on = models.DateField()
    kg = models.FloatField()
    low_kg = models.FloatField(null=True)
    high_kg = models.FloatField(null=True)
    working = models.JSONField()
