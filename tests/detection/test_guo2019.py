import cv2
import numpy as np
import pytest
from sklearn.svm import SVC

from detection import boxes
from detection.detectors import choose_model, load_detector
from detection.evaluation import evaluate
from detection.guo2019 import achc, pcevp
from detection.guo2019.foreground import Segmentation
from detection.guo2019.regions import regions
from detection.guo2019.texture import Classifier, intersection_kernel
from detection.labels import read_labels
from detection.pictures import Pixels
from tests.photos import with_fruit


def discs(*circles):
    mask = np.zeros((200, 300), np.uint8)
    for x, y, radius in circles:
        cv2.circle(mask, (x, y), radius, 1, -1)
    return mask


@pytest.mark.parametrize("radius", [8, 25, 80])
def test_a_lone_fruit_is_single_at_any_size(radius):
    [group] = achc.judge(regions(discs((150, 100, radius))))
    assert group.state is achc.State.SINGLE
    assert group.circle == pytest.approx((150, 100, radius), abs=1)


def test_the_fragments_of_a_fruit_behind_a_twig_are_one_fruit():
    mask = discs((150, 100, 40))
    mask[:, 148:156] = 0
    [group] = achc.judge(regions(mask))
    assert (group.state, len(group.regions)) == (achc.State.OCCLUDED, 2)
    assert group.circle == pytest.approx((150, 100, 40), abs=2)


def test_neighbours_that_do_not_touch_stay_two():
    assert [group.state for group in achc.judge(regions(discs((100, 100, 30), (164, 100, 30))))] == [
        achc.State.SINGLE
    ] * 2


@pytest.mark.parametrize(
    "circles",
    [
        [(110, 100, 32), (160, 100, 32)],
        [(100, 80, 30), (150, 80, 30), (125, 125, 30)],
        [(80, 100, 30), (130, 100, 30), (180, 100, 30)],
    ],
    ids=["pair", "triangle", "chain"],
)
def test_overlapping_fruit_is_split_into_its_circles(circles):
    [group] = achc.judge(regions(discs(*circles)))
    assert group.state is achc.State.OVERLAPPED
    found = np.array(pcevp.split(group.regions[0]))
    distances = np.linalg.norm(found[:, None] - np.array(circles), axis=2)
    assert distances.min(0).max() < 15 and distances.min(1).max() < 15  # half a radius


def test_three_points_give_their_circle_unless_in_line():
    assert pcevp.circle_through(np.array([(15, 20), (10, 25), (5, 20)])) == pytest.approx((10, 20, 5))
    assert pcevp.circle_through(np.array([(0, 0), (1, 1), (2, 2)])) is None


def test_leaves_alone_have_no_foreground():
    assert not Segmentation()(with_fruit([])).any()


def test_the_table_gives_scikit_learns_answer():
    random = np.random.default_rng(0)
    samples, new = random.integers(0, 256, (2, 80, 12)).astype(np.uint8)
    is_fruit = samples[:, 0] > samples[:, 1]
    svm = SVC(C=0.01, kernel=lambda a, b: np.minimum(a[:, None], b).sum(2), class_weight="balanced").fit(
        samples, is_fruit
    )
    assert Classifier.fit(samples, is_fruit, 0.01).margins(new) == pytest.approx(svm.decision_function(new), abs=1e-6)
    assert intersection_kernel(np.array([[1, 5]]), np.array([[3, 2]])) == [[3]]


@pytest.mark.parametrize("method", ["guo2019", "hough", "watershed", "edge-sampling"])
def test_each_method_finds_ripe_fruit_where_it_hangs(method):
    centres = [(100, 90), (300, 200), (352, 200)]
    fruit = load_detector(choose_model(method=method)).detect(Pixels(with_fruit(centres, 60)))
    assert np.array(sorted(boxes.centres(fruit.boxes).tolist())) == pytest.approx(np.array(centres), abs=8)
    assert fruit.ripeness.min() > 0.8


def test_on_real_close_photos(public_data):
    photos = read_labels(public_data / "eval/lychee-close/labels.json")
    assert evaluate(load_detector(choose_model(method="guo2019")), photos, near_only=True).f1 >= 65
