from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models

from orchards.counting.models import Detector
from orchards.records import Record
from orchards.runs.models import Frame


class Correction(Record):
    """A person's change, in the frame's own coordinates so that it outlives an analysis. Only ever appended."""

    class Kind(models.TextChoices):
        ADD = "add"
        REMOVE = "remove"
        REGRADE = "regrade"
        CONFIRM = "confirm"  # that the frame's fruit is right as it stands
        LEAVE_OUT = "leave out"
        MOVE = "move"
        UNDO = "undo"

    frame = models.ForeignKey(Frame, models.CASCADE, related_name="corrections")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    detector = models.ForeignKey(Detector, models.RESTRICT)  # whose findings were shown
    kind = models.CharField(max_length=16, choices=Kind)
    box = ArrayField(models.FloatField(), size=4, null=True)
    ripeness = models.FloatField(null=True)
    fruit = models.BinaryField(null=True)  # as confirmed: Detections.pack()
    moved_from = models.JSONField(null=True)  # its tree, side and camera before
    undoes = models.OneToOneField("self", models.CASCADE, null=True, related_name="undone_by")

    class Meta:
        ordering = ["id"]
