from django.contrib.postgres.fields import ArrayField
from django.db import models

from detection.detections import Detections
from orchards.farms.models import Farm
from orchards.records import Record
from orchards.register.models import Block, Tree
from orchards.runs.models import File, Frame, Pass, Run, Side


class Detector(Record):
    """A method and its model. Shipped ones have no farm; they are stored too, so that a run outlives an upgrade."""

    farm = models.ForeignKey(Farm, models.CASCADE, null=True, related_name="detectors")
    name = models.CharField(max_length=200)
    crop = models.CharField(max_length=32)
    method = models.CharField(max_length=32)
    sha256 = models.CharField(max_length=64)
    model = models.FileField(max_length=200)
    chosen = models.BooleanField(default=False)  # the farm's new runs of this crop use it

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["farm", "sha256"], nulls_distinct=False, name="one_detector_a_model"),
            models.UniqueConstraint(fields=["farm", "crop"], condition=models.Q(chosen=True), name="one_chosen_a_crop"),
        ]


class Analysis(Record):
    """A run counted by a detector."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="analyses")
    detector = models.ForeignKey(Detector, models.RESTRICT)
    active = models.BooleanField(default=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run"], condition=models.Q(active=True), name="one_active_a_run")
        ]


class Job(Record):
    """A step of counting a run. This table, not the broker, is the truth about work."""

    class Kind(models.TextChoices):
        LOOK = "look"  # at a photo, or a part of a video
        LINK = "link"  # a pass
        PLACE = "place"  # the run

    class State(models.TextChoices):
        WAITING = "waiting"
        LEASED = "leased"
        DONE = "done"
        FAILED = "failed"

    UNFINISHED = (State.WAITING, State.LEASED)

    farm = models.ForeignKey(Farm, models.CASCADE, related_name="+")
    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=8, choices=Kind, default=Kind.LOOK)
    file = models.ForeignKey(File, models.CASCADE, null=True, related_name="jobs")
    start_s = models.FloatField(null=True)  # of a video's part
    of_pass = models.ForeignKey(Pass, models.CASCADE, null=True, related_name="jobs")
    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    leased_at = models.DateTimeField(null=True)
    leased_by = models.IntegerField(null=True)  # the process that serves the worker's database connection

    class Meta:
        indexes = [
            models.Index(fields=["farm", "id"], condition=models.Q(state="waiting"), name="waiting_jobs"),
            models.Index(
                fields=["analysis"], condition=models.Q(state__in=["waiting", "leased"]), name="unfinished_jobs"
            ),
        ]


class FrameResult(Record):
    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="frame_results")
    frame = models.ForeignKey(Frame, models.CASCADE, related_name="results")
    fruit = models.PositiveIntegerField()
    detections = models.BinaryField()  # the detector's own: Detections.pack()
    corrected = models.BinaryField(null=True)  # the same after people's corrections, if they differ
    doubt = models.FloatField()
    is_reviewed = models.BooleanField(default=False)
    is_spare = models.BooleanField(default=False)  # linking found that it shows nothing new
    unusable = models.CharField(max_length=16, blank=True)  # why it is left out, such as blur or darkness
    view = models.BinaryField(null=True)  # View.pack(), until its pass is linked

    class Meta:
        constraints = [models.UniqueConstraint(fields=["analysis", "frame"], name="one_result_a_frame")]
        indexes = [models.Index(fields=["analysis", "is_reviewed", "-doubt", "frame"], name="least_certain_first")]

    @property
    def marks(self) -> Detections:
        return Detections.unpack(self.detections if self.corrected is None else self.corrected)


class PassResult(Record):
    """A pass's distinct fruit."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="pass_results")
    of_pass = models.ForeignKey(Pass, models.CASCADE, related_name="results")
    frames = ArrayField(models.BigIntegerField())  # the usable ones, in the order that they were linked
    linked = models.BinaryField()  # Linked.pack()
    stretches = ArrayField(models.PositiveIntegerField())  # the fruit of each
    placing = models.JSONField(null=True)  # coverage.Placing, for a pass with no label

    class Meta:
        constraints = [models.UniqueConstraint(fields=["analysis", "of_pass"], name="one_result_a_pass")]


class TreeCount(Record):
    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="tree_counts")
    tree = models.ForeignKey(Tree, models.RESTRICT, related_name="counts")
    block = models.ForeignKey(Block, models.CASCADE, related_name="+", db_index=False)  # its tree's
    side = models.CharField(max_length=8, choices=Side)
    fruit = models.PositiveIntegerField()
    ripeness = models.BinaryField()  # the bytes of readiness.distribution()
    photos = models.PositiveIntegerField()
    photos_used = models.PositiveIntegerField()
    frames = ArrayField(models.BigIntegerField())  # those to show for it, the best first
    by_label = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["analysis", "tree", "side"], name="one_count_a_side")]
        indexes = [models.Index(fields=["block", "analysis"], name="counts_of_a_block")]
