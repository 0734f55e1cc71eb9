import re
import uuid

import shapely
from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from detection.crops import CROPS, PICKING_COLOUR
from orchards.core.earth import area_ha
from orchards.farms.models import Farm
from orchards.records import NOT_DELETED, Deletable, Record, between

SHARE = between(0, 1)
MOST_TREES = 1_000_000


def crop_choices() -> list[tuple[str, str]]:
    return [(name, gettext(crop.words.crop)) for name, crop in CROPS.items()]


class Cultivar(Record):
    farm = models.ForeignKey(Farm, models.CASCADE, related_name="cultivars")
    crop = models.CharField(_("crop"), max_length=32, choices=crop_choices)
    name = models.CharField(_("name"), max_length=200)
    weight_g = models.FloatField(_("fruit weight, g"), null=True, blank=True, validators=between(0.01, 200))
    weight_is_farms_own = models.BooleanField(default=False)
    ready_from = models.FloatField(_("ready from"), default=PICKING_COLOUR, validators=SHARE)
    overripe_from = models.FloatField(_("over-ripe from"), null=True, blank=True, validators=SHARE)
    days_from_bloom = models.PositiveSmallIntegerField(
        _("days from bloom to harvest"), null=True, blank=True, validators=between(30, 400)
    )
    days_from_colour_break = models.PositiveSmallIntegerField(
        _("days from colour break to harvest"), null=True, blank=True, validators=between(2, 90)
    )
    days_holding = models.PositiveSmallIntegerField(
        _("days that ready fruit holds on the tree"), null=True, blank=True, validators=between(1, 60)
    )

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["farm", "crop", "name"], name="one_cultivar_a_name"),
            models.CheckConstraint(
                condition=models.Q(overripe_from__gt=models.F("ready_from")),
                name="overripe_after_ready",
                violation_error_message=_("Fruit must be ready before it is over-ripe."),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def names(self) -> list[str]:
        """Its name in each script, and any in brackets."""
        return [name.strip() for name in re.findall(r"[ -'*-~]+|[^ -~]+", self.name)]


class Block(Deletable):
    farm = models.ForeignKey(Farm, models.CASCADE, related_name="blocks")
    name = models.CharField(_("block name"), max_length=200)
    crop = models.CharField(_("crop"), max_length=32, choices=crop_choices, default="lychee")
    cultivar = models.ForeignKey(Cultivar, models.RESTRICT, null=True, blank=True, verbose_name=_("cultivar"))
    tree_count = models.PositiveIntegerField(
        _("bearing trees"),
        null=True,
        blank=True,
        validators=between(1, MOST_TREES),
    )
    has_register = models.BooleanField(default=False, editable=False)  # so its trees are all that it has
    boundary = models.JSONField(null=True, blank=True)  # a GeoJSON geometry, WGS 84
    row_direction_deg = models.FloatField(null=True, blank=True)  # clockwise from north; side `a` is on its left
    row_spacing_m = models.FloatField(null=True, blank=True)
    tree_spacing_m = models.FloatField(null=True, blank=True)
    stated_area_ha = models.FloatField(_("area"), null=True, blank=True, validators=between(0.001, 10_000))
    calibration_group = models.CharField(_("calibration group"), max_length=200, blank=True)  # shares hand counts
    revision = models.UUIDField(default=uuid.uuid4, editable=False)  # new whenever its figures may have changed
    forecast_is_due = models.BooleanField(default=False, editable=False)

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name

    @property
    def peers(self) -> "models.QuerySet[Block]":
        """Itself, and the blocks that share its calibration."""
        group = models.Q(calibration_group__iexact=self.calibration_group) & ~models.Q(calibration_group="")
        return self.farm.blocks.filter(models.Q(id=self.id) | group)

    @property
    def area_ha(self) -> float | None:
        return self.stated_area_ha or (area_ha(shapely.geometry.shape(self.boundary)) if self.boundary else None)


def replaced(text: models.Func, pattern: str, by: str) -> models.Func:
    return models.Func(text, *map(models.Value, (pattern, by, "g")), function="regexp_replace")


class Tree(Deletable):
    """In a hedge or a tea row, a section."""

    class Status(models.TextChoices):
        BEARING = "bearing", _("bearing")
        YOUNG = "young", _("young")
        DEAD = "dead", _("dead")
        MISSING = "missing", _("missing")

    block = models.ForeignKey(Block, models.CASCADE, related_name="trees")
    label = models.CharField(max_length=200)
    natural_label = models.GeneratedField(  # its numbers have ten digits, so that A2 sorts before A10
        expression=replaced(replaced(Lower("label"), "[0-9]+", r"000000000\&"), "0*([0-9]{10})", r"\1"),
        output_field=models.TextField(db_collation="C"),
        db_persist=True,
    )
    row = models.CharField(max_length=64, blank=True)
    position = models.IntegerField(null=True)
    lat = models.FloatField(null=True)
    lon = models.FloatField(null=True)
    status = models.CharField(max_length=16, choices=Status, default=Status.BEARING)
    status_season = models.PositiveSmallIntegerField(null=True)  # in which its status last changed
    cultivar = models.ForeignKey(Cultivar, models.RESTRICT, null=True)  # if not its block's

    class Meta:
        ordering = ["natural_label", "id"]
        indexes = [models.Index(fields=["block", "natural_label", "id"], condition=NOT_DELETED, name="trees_in_order")]
        constraints = [
            models.UniqueConstraint(fields=["block", "label"], condition=NOT_DELETED, name="one_tree_a_label")
        ]
