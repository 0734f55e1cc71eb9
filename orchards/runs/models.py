from django.db import models
from django.utils.translation import gettext_lazy as _

from orchards.core.scans import WHOLE
from orchards.farms.models import Device, Farm
from orchards.records import Deletable, Record
from orchards.register.models import Block, Tree


class Side(models.TextChoices):
    """Fixed to the row, not to the direction of travel."""

    A = "a", _("side a")
    B = "b", _("side b")
    BOTH = WHOLE, _("whole")


class Rig(Deletable):
    """A vehicle's cameras."""

    farm = models.ForeignKey(Farm, models.CASCADE, related_name="rigs")
    name = models.CharField(max_length=200)


class Camera(Record):
    class Facing(models.TextChoices):
        LEFT = "left", _("left")
        RIGHT = "right", _("right")
        DOWN = "down", _("down")

    rig = models.ForeignKey(Rig, models.CASCADE, related_name="cameras")
    name = models.CharField(max_length=64)
    facing = models.CharField(max_length=8, choices=Facing)
    ahead_of_antenna_m = models.FloatField(default=0)
    right_of_antenna_m = models.FloatField(default=0)
    clock_ahead_s = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rig", "name"], name="one_camera_a_name")]


class Run(Deletable):
    """One field session. The client chooses its id."""

    class State(models.TextChoices):
        OPEN = "open", _("receiving photos")
        PROCESSING = "processing", _("counting")
        DONE = "done", _("done")
        FAILED = "failed", _("failed")

    id = models.UUIDField(primary_key=True)
    farm = models.ForeignKey(Farm, models.CASCADE, related_name="runs")
    block = models.ForeignKey(Block, models.RESTRICT, null=True, related_name="runs")  # none if positions will tell
    name = models.CharField(max_length=200, blank=True)
    rig = models.ForeignKey(Rig, models.RESTRICT, null=True)
    device = models.ForeignKey(Device, models.SET_NULL, null=True)
    state = models.CharField(max_length=16, choices=State, default=State.OPEN)
    error = models.TextField(blank=True)
    # As stated, or else the time of its last photo, or else when it was sent.
    captured_at = models.DateTimeField()
    captured_at_is_stated = models.BooleanField(default=False)

    class Meta:
        ordering = ["-captured_at", "-created_at"]


class File(Record):
    """An original, as it came. Its bytes are stored under their hash and never change."""

    class Kind(models.TextChoices):
        PHOTO = "photo"
        VIDEO = "video"
        TRACK = "track"
        TABLE = "table"
        UNKNOWN = "unknown"

    run = models.ForeignKey(Run, models.CASCADE, related_name="files")
    name = models.CharField(max_length=1000)
    sha256 = models.CharField(max_length=64)
    size_bytes = models.PositiveBigIntegerField()
    original = models.FileField(max_length=200)
    kind = models.CharField(max_length=16, choices=Kind)
    error = models.TextField(blank=True)  # why it can't be counted

    class Meta:
        constraints = [
            # All empty files have one hash, and each should still be listed.
            models.UniqueConstraint(
                fields=["run", "sha256"], condition=models.Q(size_bytes__gt=0), name="bytes_once_a_run"
            )
        ]
        indexes = [models.Index(fields=["run", "sha256"], name="file_by_hash")]


class Pass(Record):
    """The photos given for one tree and side, or one camera's frames in order. Fruit is linked only within a pass."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="passes")
    tree = models.ForeignKey(Tree, models.RESTRICT, null=True, related_name="passes")
    side = models.CharField(max_length=8, choices=Side, default=Side.BOTH)
    camera = models.CharField(max_length=64, blank=True)
    row = models.CharField(max_length=64, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["run", "tree", "side", "camera", "row"], nulls_distinct=False, name="one_pass_a_view"
            )
        ]


class Frame(Record):
    """A photo, or one moment of a video, with the time and position that it came with."""

    file = models.ForeignKey(File, models.CASCADE, related_name="frames")
    of_pass = models.ForeignKey(Pass, models.CASCADE, related_name="frames")
    offset_s = models.FloatField(default=0)  # into its video
    width = models.PositiveIntegerField()  # upright
    height = models.PositiveIntegerField()
    taken_at = models.DateTimeField(null=True)
    lat = models.FloatField(null=True)
    lon = models.FloatField(null=True)
    heading_deg = models.FloatField(null=True)
    fix = models.CharField(max_length=16, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["file", "offset_s"], name="one_frame_a_moment")]
