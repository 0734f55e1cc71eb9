import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detection.detections import Detections
from detection.errors import BadInput
from detection.labels import read_labels
from detection.ripeness import skin_colour
from detection.scoring import Score, without_distant
from detection.training.splitting import split
from tests.photos import tree_photo, write_labelled

LABELS = np.array([(0, 0, 10, 10), (50, 50, 10, 10)], float)


def found(*boxes):
    return Detections.of(np.array(boxes, float).reshape(-1, 4), np.ones(len(boxes)), np.ones(len(boxes)))


def test_a_label_is_matched_only_once():
    score = Score.of([found((0, 0, 10, 10), (1, 1, 10, 10), (90, 90, 5, 5), (50, 58, 10, 10))], [LABELS])
    assert (score.precision, score.recall, score.count_error) == (25, 50, 100)
    assert score.f1 == pytest.approx(100 / 3)


@given(st.integers(0, 10**6), st.integers(0, 120))
def test_repeats_are_dropped_as_opencv_drops_them(seed, count):
    rows = np.random.default_rng(seed).uniform((0, 0, 2, 2, 0.1, 0), (90, 90, 40, 40, 1, 1), (count, 6))
    kept = cv2.dnn.NMSBoxes(rows[:, :4].tolist(), rows[:, 4].tolist(), 0, 0.35)
    assert Detections(rows).without_repeats(0.35).rows.tolist() == rows[list(kept)].tolist()


def test_shares_of_nothing_are_not_given():
    assert Score.of([found()], [np.empty((0, 4))]).f1 is None


def test_only_fruit_under_half_the_smallest_label_is_distant():
    assert without_distant(found((0, 0, 4, 4), (0, 0, 5, 5)), LABELS).sides.tolist() == [5]


@pytest.mark.parametrize(
    ("colour", "ripeness"), [((120, 170, 60), 0), ((190, 30, 50), 1), ((150, 40, 110), 1), ((200, 150, 60), 0.5)]
)
def test_skin_colour_runs_from_green_to_red(colour, ripeness):
    assert skin_colour(np.full((70, 70, 3), colour, np.uint8), LABELS) == pytest.approx([ripeness] * 2, abs=0.05)


def test_a_mirrored_copy_is_never_on_the_other_side_of_the_split(tmp_path):
    photos = [tree_photo(seed) for seed in range(4)]
    copies = [photo._replace(pixels=photo.pixels[:, ::-1]) for photo in photos]
    _, kept_out = split(read_labels(write_labelled(tmp_path, photos + copies)))
    assert [photo.path.stem for photo in kept_out] == ["1", "5"]


@pytest.mark.parametrize(
    ("coco", "cause"),
    [
        ({"images": []}, "'annotations' is missing"),
        ({"images": [], "annotations": []}, "lists no images"),
        (
            {"images": [{"id": 1, "file_name": "a"}], "annotations": [{"image_id": 2, "bbox": [0, 0, 1, 1]}]},
            "image_id 2",
        ),
        (
            {"images": [{"id": 1, "file_name": "a"}], "annotations": [{"image_id": 1, "bbox": [0, 0, -1, 1]}]},
            "bbox of a",
        ),
        ([], "not a COCO"),
    ],
)
def test_bad_labels_name_their_fault(tmp_path, coco, cause):
    (tmp_path / "labels.json").write_text(json.dumps(coco))
    with pytest.raises(BadInput, match=cause):
        read_labels(tmp_path / "labels.json")
