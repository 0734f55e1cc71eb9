"""Looking at one frame: the one step from pixels to everything that is kept of them."""

from typing import NamedTuple

from detection.detections import Detections
from detection.detectors import Detector
from detection.linking.views import View
from detection.net.detector import CERTAIN_SCORE
from detection.pictures import Picture
from detection.quality import fault_of

WORKING_PX = 1024


class Look(NamedTuple):
    fruit: Detections
    fault: str  # why it is unusable, if it is
    view: View | None


def look_at(picture: Picture, detector: Detector, *, to_link: bool = True) -> Look:
    fruit = detector.detect(picture)
    fault = fault_of(picture.pixels_near(WORKING_PX), shows_fruit=bool((fruit.scores >= CERTAIN_SCORE).any()))
    return Look(fruit, fault, view_of(picture, fruit) if to_link and not fault else None)


def view_of(picture: Picture, fruit: Detections) -> View:
    return View.of(picture.pixels_near(WORKING_PX), fruit, picture.width, picture.height)
