import uuid

from django.db import models
from django.utils.translation import gettext_lazy as _

from orchards.core.scans import WHOLE
from orchards.farms.models import Device, Farm
from orchards.records import Deletable, Record, between
from orchards.register.models import Block, Tree


def clock_ahead_field() -> "models.FloatField[float | None, float | None]":
    return models.FloatField(
        _("clock ahead of GPS by, seconds"),
        null=True,
        blank=True,
        validators=between(-4e9, 4e9),
        help_text=_("Negative if it is behind. Leave it empty to have it found."),
    )


class Side(models.TextChoices):
    """Fixed to the row, not to the direction of travel."""

    A = "a", _("side a")
    B = "b", _("side b")
    BOTH = WHOLE, _("whole")


class Rig(Deletable):
    """A vehicle's cameras."""

    farm = models.ForeignKey(Farm, models.CASCADE, related_name="rigs")
    name = models.CharField(_("name"), max_length=200)

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name


class Camera(Record):
    class Facing(models.TextChoices):
        LEFT = "left", _("left")
        RIGHT = "right", _("right")
        DOWN = "down", _("down")

    rig = models.ForeignKey(Rig, models.CASCADE, related_name="cameras")
    name = models.CharField(
        _("name"), max_length=64, help_text=_("As in frames.csv, or as its files' folder is named.")
    )
    facing = models.CharField(_("facing"), max_length=8, choices=Facing)
    ahead_of_antenna_m = models.FloatField(_("ahead of the antenna, m"), default=0, validators=between(-20, 20))
    right_of_antenna_m = models.FloatField(_("right of the antenna, m"), default=0, validators=between(-20, 20))
    clock_ahead_s = clock_ahead_field()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["rig", "name"], name="one_camera_a_name")]


class Run(Deletable):
    """One field session. The client chooses its id."""

    class State(models.TextChoices):
        OPEN = "open", _("receiving files")
        PROCESSING = "processing", _("counting")
        DONE = "done", _("done")
        FAILED = "failed", _("failed")

    id = models.UUIDField(primary_key=True)
    farm = models.ForeignKey(Farm, models.CASCADE, related_name="runs")
    block = models.ForeignKey(Block, models.RESTRICT, null=True, related_name="runs")  # none if positions will tell
    name = models.CharField(max_length=200, blank=True)
    rig = models.ForeignKey(Rig, models.RESTRICT, null=True, blank=True, related_name="runs")
    device = models.ForeignKey(Device, models.SET_NULL, null=True)
    state = models.CharField(max_length=16, choices=State, default=State.OPEN)
    error = models.TextField(blank=True)
    # As stated, or else the time of its last photo, or else when it was sent.
    captured_at = models.DateTimeField()
    captured_at_is_stated = models.BooleanField(default=False)
    on_board = models.JSONField(null=True)  # the vehicle's own counts, which show until the run is done
    clock_jumps = models.JSONField(default=list)  # of the vehicle's clock, until they are applied
    was_done = models.BooleanField(default=False)  # its counts stand while it is placed again

    class Meta:
        ordering = ["-captured_at", "-created_at"]

    @property
    def folder(self) -> str:
        """Of its originals in storage. No other run shares them, so they can be erased with it."""
        return f"originals/{self.farm_id}/{self.id}"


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
    is_cut_short = models.BooleanField(default=False)  # a video, of which the part that was written is counted
    modified_ms = models.BigIntegerField(null=True)  # since 1970, by the sender's clock: with its name, it tells a file

    class Meta:
        constraints = [
            # All empty files have one hash, and each should still be listed.
            models.UniqueConstraint(
                fields=["run", "sha256"], condition=models.Q(size_bytes__gt=0), name="bytes_once_a_run"
            )
        ]
        indexes = [
            models.Index(fields=["run", "sha256"], name="file_by_hash"),
            models.Index(fields=["run"], condition=~models.Q(error=""), name="failed_files"),
        ]


class Upload(Record):
    """A file that is coming in parts."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    run = models.ForeignKey(Run, models.CASCADE, related_name="uploads")
    size_bytes = models.PositiveBigIntegerField()
    metadata = models.JSONField()
    parts = models.JSONField(default=list)  # each one's name in storage, and its size
    is_complete = models.BooleanField(default=False)

    @property
    def offset(self) -> int:
        return self.size_bytes if self.is_complete else sum(size for _name, size in self.parts)


class Pass(Record):
    """A video, a camera's folder of photos, or the photos of one tree and side. Fruit is linked only within one."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="passes")
    tree = models.ForeignKey(Tree, models.RESTRICT, null=True, related_name="passes")
    side = models.CharField(max_length=8, choices=Side, default=Side.BOTH)
    camera = models.CharField(max_length=64, blank=True)
    folder = models.CharField(max_length=500, blank=True)
    video = models.OneToOneField(File, models.CASCADE, null=True, related_name="video_pass")
    # What a person says of it, where positions are missing or not enough.
    row = models.CharField(_("row"), max_length=64, blank=True)
    first_tree = models.ForeignKey(Tree, models.RESTRICT, null=True, related_name="+")
    last_tree = models.ForeignKey(Tree, models.RESTRICT, null=True, related_name="+")
    clock_ahead_s = clock_ahead_field()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["run", "tree", "side", "camera", "folder", "video"],
                nulls_distinct=False,
                name="one_pass_a_view",
            )
        ]

    @property
    def is_in_order(self) -> bool:
        return bool(self.video_id or not self.tree_id)

    @property
    def name(self) -> str:
        return self.video.name if self.video else " ".join(filter(None, [self.folder, self.camera]))


class Frame(Record):
    """A photo, or one moment of a video, with the time and position that it came with."""

    file = models.ForeignKey(File, models.CASCADE, related_name="frames")
    of_pass = models.ForeignKey(Pass, models.CASCADE, related_name="frames")
    offset_s = models.FloatField(default=0)  # into its video
    width = models.PositiveIntegerField()  # upright
    height = models.PositiveIntegerField()
    taken_at = models.DateTimeField(null=True)  # by the camera's clock; of a video, only its first frame has it
    lat = models.FloatField(null=True)
    lon = models.FloatField(null=True)
    heading_deg = models.FloatField(null=True)  # of the vehicle
    look_deg = models.FloatField(null=True)  # of the camera
    is_rtk = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["file", "offset_s"], name="one_frame_a_moment")]
