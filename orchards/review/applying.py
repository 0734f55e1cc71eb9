"""From a frame's corrections and what a detector found in it, to the fruit that counts."""

from collections.abc import Iterable

from django.db.models import QuerySet

from detection import correcting
from detection.correcting import STRUCK, VOUCHED
from detection.detections import Detections
from orchards.models import Correction, FrameResult

Kind = Correction.Kind
LEFT_OUT = "left out"
APPLIED = ["corrected", "fruit", "doubt", "is_reviewed", "unusable", "view"]


def in_force() -> QuerySet[Correction]:
    return Correction.objects.filter(undone_by=None).exclude(kind=Kind.UNDO)


def apply(result: FrameResult, corrections: Iterable[Correction]) -> None:
    """Sets the fields in APPLIED."""
    fruit, kinds = Detections.unpack(result.detections), set()
    for one in corrections:
        kinds.add(one.kind)
        is_as_shown = Kind.CONFIRM in kinds or one.detector_id == result.analysis.detector_id
        if one.fruit is not None:
            fruit = Detections.unpack(one.fruit)
        elif one.box and one.ripeness is None:
            fruit = correcting.removed(fruit, one.box)
        elif one.box and one.ripeness is not None:
            among = fruit.scores != STRUCK
            if one.kind == Kind.ADD:  # it was missing from what was shown, but another detector may find it
                among &= (fruit.scores != VOUCHED) & (not is_as_shown)
            fruit = correcting.vouched(fruit, one.box, one.ripeness, among=among)
    corrected = None if fruit.pack() == bytes(result.detections) else fruit.pack()
    if corrected != result.corrected:
        result.corrected, result.view = corrected, None
    result.fruit, result.doubt = len(correcting.standing(fruit)), correcting.doubt_of(fruit)
    result.is_reviewed = bool(kinds & {Kind.CONFIRM, Kind.LEAVE_OUT})
    if result.unusable in ("", LEFT_OUT):
        result.unusable = LEFT_OUT if Kind.LEAVE_OUT in kinds else ""
