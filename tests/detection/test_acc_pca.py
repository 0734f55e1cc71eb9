import cv2
import numpy as np
import pytest

from detection import boxes
from detection.acc_pca.boundaries import KINDS
from detection.acc_pca.contrast import Filter
from detection.acc_pca.detector import AccPca
from detection.acc_pca.fitting import Outlined, fit
from detection.acc_pca.pca import Axes
from detection.detections import Detections
from detection.model_file import Model
from detection.pictures import Pixels
from detection.scoring import best_cut, located_f1

CENTRES = [(60, 50), (160, 120), (250, 60)]


def bush(seed, light=1.0):
    """Shoots a little paler than the leaves around them, under light that falls off across the photo."""
    truth = np.zeros((160, 320), np.uint8)
    for centre in CENTRES:
        cv2.circle(truth, centre, 10, 1, -1)
    colours = np.where(truth[..., None], (96, 146, 64), (72, 110, 48)) * np.linspace(0.6, 1.3, 320)[:, None] * light
    image = np.clip(colours + np.random.default_rng(seed).normal(0, 4, colours.shape), 0, 255).astype(np.uint8)
    return Outlined(image, truth > 0, boxes.around(np.array(CENTRES), np.full((3, 2), 20)))


FEW = [bush(seed, light) for seed, light in enumerate([0.8, 0.9, 1, 1.1, 1.2])]


def pixel_f1(fitted, photo):
    mask = fitted.mask(Pixels(photo.image)) > 0
    return 200 * (mask & photo.truth).sum() / (mask.sum() + photo.truth.sum())


def test_the_axes_are_the_eigenvectors_in_falling_order_and_can_be_undone():
    random = np.random.default_rng(0)
    samples = random.normal(0, 10, (5000, 1)) * (0.6, 0.8, 0) + random.normal(0, 1, (5000, 3)) + (9, 8, 7)
    axes = Axes.of(samples)
    assert np.abs(axes.rows[0]) == pytest.approx((0.6, 0.8, 0), abs=0.02)
    assert np.cov(axes.project(samples).T) == pytest.approx(np.diag([101, 1, 1]), rel=0.06, abs=0.01)
    assert axes.restore(axes.project(samples)) == pytest.approx(samples, abs=1e-3)


def test_contrast_is_steadier_under_exposure_than_colour():
    change = np.abs(Filter(1, 20)(bush(0).image) - Filter(1, 20)(bush(0, 1.3).image)).mean((0, 1))
    assert change[3:6].max() < 0.1 * change[:3].min()


@pytest.mark.parametrize("kind", KINDS)
def test_each_boundary_finds_and_locates_targets_that_colour_alone_cannot(kind):
    fitted, photo = fit(FEW, kind), bush(9, 0.95)
    assert pixel_f1(fitted, photo) > max(85, pixel_f1(fit(FEW, kind, [Filter(0.6, adds_roughness=False)]), photo) + 15)
    found = fitted.detect(Pixels(cv2.resize(photo.image, None, fx=2, fy=2)))
    assert np.array(sorted(boxes.centres(found.boxes).tolist())) == pytest.approx(2 * np.array(CENTRES), abs=3)


def test_a_fitted_model_is_the_same_after_a_file():
    fitted = fit(FEW)
    again = AccPca.of(Model.unpack(Model("acc-pca", "tea", fitted.arrays()).pack()))
    assert again.scores(FEW[0].image) == pytest.approx(fitted.scores(FEW[0].image), abs=1e-4)


def test_a_threshold_never_parts_equal_scores():
    f1, threshold = best_cut(np.array([3.0, 1, 1, 1, 1]), np.array([True, True, False, False, False]))
    assert f1 == pytest.approx(200 / 3) and 1 < threshold < 3


def test_a_centre_locates_one_label_only():
    found = Detections.of(np.array([(4.0, 4, 2, 2), (5, 5, 2, 2)]), np.ones(2), np.ones(2))
    assert located_f1([found], [np.array([(0.0, 0, 10, 10), (40, 40, 9, 9)])]) == 50
