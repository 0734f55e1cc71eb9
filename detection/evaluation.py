"""Running a detector over labelled photos."""

from collections.abc import Sequence

from tqdm import tqdm

from detection.batch import on_all_cores
from detection.detections import Detections
from detection.detectors import Detector
from detection.errors import BadInput
from detection.labels import Labelled
from detection.scoring import MATCH_IOU, Score, without_distant


def detect_all(detector: Detector, photos: Sequence[Labelled]) -> list[Detections]:
    def detect(labelled: Labelled) -> Detections:
        photo = labelled.photo()
        try:
            return detector.detect(photo)
        except BadInput as error:
            raise BadInput(f"{labelled.path}: {error}") from error

    return list(tqdm(on_all_cores(detect, photos), "Scoring", len(photos), unit="photo", disable=None))


def evaluate(
    detector: Detector, photos: Sequence[Labelled], *, near_only: bool = False, least_iou: float = MATCH_IOU
) -> Score:
    found, labels = detect_all(detector, photos), [photo.boxes for photo in photos]
    return Score.of(list(map(without_distant, found, labels)) if near_only else found, labels, least_iou)
