import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchards.core.calibration import ratio_total, spread_sample
from orchards.core.grid import grid
from orchards.core.readiness import Stages, distribution, stage_of, stages


def test_the_factor_is_a_ratio_of_sums_not_a_mean_of_ratios():
    total = ratio_total(np.array([1, 99, 50, 50]), np.array([1, 99]), np.array([10, 190]), trees=8)
    assert total == (2, 800, None, None)


def test_trees_on_which_the_camera_saw_nothing_give_no_factor():
    assert ratio_total(np.array([0, 5]), np.array([0]), np.array([40]), trees=2) is None


def test_counting_every_tree_leaves_no_doubt():
    seen, hand = np.array([10, 20, 30]), np.array([35, 55, 110])
    assert ratio_total(seen, seen, hand, trees=3)[1:] == pytest.approx((200, 200, 200))


@pytest.mark.parametrize("scanned", [200, 60])
def test_nine_intervals_in_ten_hold_the_simulated_truth(scanned):
    random, held, errors = np.random.default_rng(0), [], []
    for _ in range(1500):
        truth = random.lognormal(7, 0.4, 200).round()
        seen = random.binomial(truth.astype(int), random.beta(20, 60, 200))[:scanned]
        sample = spread_sample(seen, 12)
        total = ratio_total(seen, seen[sample], truth[sample], trees=200)
        held.append(total.low <= truth.sum() <= total.high)
        errors.append(total.fruit / truth.sum() - 1)
    assert 0.86 <= np.mean(held) <= 0.95
    assert abs(np.mean(errors)) < 0.01


@given(st.lists(st.tuples(st.integers(1, 500), st.integers(0, 5000)), min_size=3, max_size=30), st.integers(0, 100))
def test_an_estimate_lies_in_its_interval(pairs, unscanned):
    seen, hand = np.array(pairs).T
    total = ratio_total(seen, seen[:3], hand[:3], len(seen) + unscanned)
    assert 0 <= total.low <= total.fruit <= total.high


def test_stages_follow_the_cultivars_picking_colour():
    counts = distribution(np.array([0.1, 0.3, 0.6, 0.8, 1.0]))
    assert stages(counts, 0.7, None) == Stages(green=1, turning=2, ready=2)
    assert stages(counts, 0.5, 0.9) == Stages(green=1, turning=1, ready=2, overripe=1)


@given(st.floats(0, 1), st.floats(0, 0.9))
def test_a_fruits_mark_agrees_with_its_trees_shares(ripeness, ready_from):
    assert (
        getattr(stages(distribution(np.array([ripeness])), ready_from, 0.95), stage_of(ripeness, ready_from, 0.95)) == 1
    )


def test_labels_with_rows_are_drawn_in_rows_with_their_gaps():
    assert grid(["R10-1", "R2-1", "R2-3", "R10-2"]) == {
        "R2-1": (0, 0),
        "R2-3": (0, 2),
        "R10-1": (1, 0),
        "R10-2": (1, 1),
    }


@given(st.sets(st.text("AB01-2", min_size=1, max_size=4), min_size=1))
def test_every_tree_has_a_place_of_its_own(labels):
    places = grid(list(labels))
    assert places.keys() == labels and len(set(places.values())) == len(labels)
