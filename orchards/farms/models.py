import re
from datetime import date, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone
from django.utils.dates import MONTHS
from django.utils.translation import gettext_lazy as _

from orchards.records import NOT_DELETED, Deletable, Record, between

TILES = re.compile(r"(https?://[A-Za-z0-9.-]+(?::[0-9]{1,5})?)/[!-~]*")


class Role(models.IntegerChoices):
    """Each may do all that the lower ones may."""

    VIEWER = 10, _("viewer")
    FIELD_WORKER = 20, _("field worker")
    AGRONOMIST = 30, _("agronomist")
    OWNER = 40, _("owner")


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def validate_time_zone(name: str) -> None:
    if name not in time_zones():
        raise ValidationError(_("%(name)s is not a time zone, as Asia/Shanghai is.") % {"name": name})


def validate_tiles(address: str) -> None:
    """Its host goes into the content security policy, so it can hold nothing else."""
    if not TILES.fullmatch(address) or not all(f"{{{axis}}}" in address for axis in "zxy"):
        raise ValidationError(_("Give an address like https://tile.openstreetmap.org/{z}/{x}/{y}.png."))


class Farm(Record):
    """The tenant. Everything else belongs to exactly one."""

    class Units(models.TextChoices):
        METRIC = "metric", _("kg and hectares")
        CHINESE = "chinese", _("jin and mu")

    name = models.CharField(_("farm name"), max_length=200)
    time_zone = models.CharField(_("time zone"), max_length=64, default="UTC", validators=[validate_time_zone])
    units = models.CharField(_("units"), max_length=16, choices=Units, default=Units.METRIC)
    language = models.CharField(
        _("language"),
        max_length=16,
        blank=True,
        choices=settings.LANGUAGES,
        help_text=_("If empty, each browser's own."),
    )
    base_map = models.CharField(
        _("base map"),
        max_length=500,
        blank=True,
        validators=[validate_tiles],
        help_text=_(
            "The address of its tiles, with {z}, {x} and {y}. Its host will learn where your farm is. "
            "If empty, maps call no outside host."
        ),
    )
    base_map_credit = models.CharField(_("credit for the base map"), max_length=200, blank=True)
    season_start_month = models.PositiveSmallIntegerField(
        _("a season starts in"),
        choices=list(MONTHS.items()),
        default=1,
        help_text=_("A month after one harvest and before the next bloom. South of the equator, try July."),
    )
    pickers = models.PositiveSmallIntegerField(_("pickers"), null=True, blank=True, validators=between(1, 5000))
    hours_a_day = models.FloatField(_("hours of picking a day"), default=8, validators=between(0.5, 24))
    kg_a_picker_hour = models.FloatField(_("a picker picks in an hour"), default=25, validators=between(0.1, 1000))
    crate_kg = models.FloatField(_("a crate holds"), default=10, validators=between(0.1, 2000))
    days_between_rounds = models.PositiveSmallIntegerField(
        _("days between rounds"), default=3, validators=between(1, 30)
    )
    simulated = models.BooleanField(default=False)
    served_at = models.DateTimeField(default=timezone.now, editable=False)  # workers take farms in turn

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def base_map_origin(self) -> str:
        return found[1] if (found := TILES.fullmatch(self.base_map)) else ""

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def today(self) -> date:
        return self.day_of(timezone.now())

    def season_of(self, day: date) -> int:
        """A season is named for the year in which it starts."""
        return day.year - (day.month < self.season_start_month)

    def season_start(self, season: int) -> datetime:
        return datetime(season, self.season_start_month, 1, tzinfo=self.zone)

    def season_days(self, season: int) -> tuple[date, date]:
        """Its first day, and the next season's."""
        return self.season_start(season).date(), self.season_start(season + 1).date()


class Member(Record):
    farm = models.ForeignKey(Farm, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["farm", "user"], name="one_role_a_farm")]


class Device(Deletable):
    """A vehicle's on-board computer."""

    farm = models.ForeignKey(Farm, models.CASCADE, related_name="devices")
    name = models.CharField(_("name"), max_length=200)
    rig = models.ForeignKey("Rig", models.SET_NULL, null=True, blank=True, verbose_name=_("rig"))
    last_contact_at = models.DateTimeField(null=True)
    files_waiting = models.PositiveIntegerField(null=True)
    bytes_waiting = models.PositiveBigIntegerField(null=True)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["farm", "name"], condition=NOT_DELETED, name="one_device_a_name")
        ]


class Token(Deletable):
    """Opens one farm's API. It ends with the membership or device that it was made for."""

    farm = models.ForeignKey(Farm, models.CASCADE, related_name="tokens")
    member = models.ForeignKey(Member, models.CASCADE, null=True)
    device = models.ForeignKey(Device, models.CASCADE, null=True)
    name = models.CharField(_("name"), max_length=200)
    role = models.PositiveSmallIntegerField(_("role"), choices=Role, default=Role.FIELD_WORKER)
    secret_sha256 = models.CharField(max_length=64, unique=True)


class Invitation(Record):
    """A link that lets one person join a farm. With no farm, it makes the installation's first account."""

    farm = models.ForeignKey(Farm, models.CASCADE, null=True, related_name="invitations")
    name = models.CharField(_("for whom"), max_length=200, blank=True)
    role = models.PositiveSmallIntegerField(_("role"), choices=Role, default=Role.VIEWER)
    secret_sha256 = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
