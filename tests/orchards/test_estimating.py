"""The arithmetic of yield, dates and plans."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from benchmarks.estimates import scored
from orchards.core import planning, ripening
from orchards.core.estimating import measures
from orchards.core.estimating.calibration import likely_slips
from orchards.core.estimating.sampling import to_count
from orchards.core.estimating.totals import Counts, part_of, totals
from orchards.core.estimating.uncertain import total
from orchards.core.readiness import distribution, stages
from orchards.simulation import crops
from orchards.simulation.colouring import scans_before_harvest
from tests.servers import run

NONE = np.zeros(0, int)


def fruit_of(camera, hand):
    places = np.column_stack(np.divmod(np.arange(len(camera)), 5)) * 1.0
    [found] = totals([Counts("", np.array(camera, float), np.array(hand, float), places)])
    return found and found.fruit


def test_the_factor_is_a_ratio_of_sums_not_a_mean_of_ratios():
    fruit = fruit_of([1, 99, 50, 50], [10, 190, None, None])
    assert (fruit.value, fruit.interval) == (400, None)


def test_trees_on_which_the_camera_saw_nothing_give_no_factor():
    assert fruit_of([0, 5], [40, None]) is None


def test_counting_every_tree_leaves_no_doubt():
    assert fruit_of([10, 20, 30], [35, 55, 110]).interval == (200, 200)


@given(st.lists(st.tuples(st.none() | st.integers(0, 500), st.none() | st.integers(0, 5000)), min_size=1, max_size=40))
def test_an_estimate_lies_in_its_interval_and_above_what_was_counted(trees):
    camera, hand = zip(*trees, strict=True)
    if fruit := fruit_of(camera, hand):
        low, high = fruit.interval or (fruit.value, fruit.value)
        assert sum(filter(None, hand)) - 1e-6 <= low <= fruit.value + 1e-6 <= high + 2e-6 < np.inf


@pytest.mark.parametrize("case", crops.CASES)
def test_about_nine_intervals_in_ten_hold_the_simulated_truth(case):
    random = np.random.default_rng(0)
    _, bias, held = scored([crops.CASES[case](random) for _ in range(150)])
    assert abs(bias) < 2 and 82 <= held <= 98


def test_a_shared_error_adds_up_and_separate_ones_partly_cancel():
    def weight(of):
        return measures.measured(100, 10, measures.WEIGHT, of)

    assert (total(map(weight, "aaaa")).spread, total(map(weight, "abcd")).spread) == (40, 20)


def test_cultivars_are_less_sure_than_their_block_and_add_up_to_it():
    fruit = measures.measured(1000, 30, "calibration", "block")
    parts = [part_of(fruit, np.array([0.25, 0.75]), part, "block") for part in (0, 1)]
    assert total(parts).interval == pytest.approx(fruit.interval) and parts[0].spread > 0.25 * 30


@given(st.lists(st.integers(0, 300), min_size=1, max_size=60), st.integers(1, 15), st.data())
def test_the_sample_has_its_size_whatever_was_counted_and_holds_while_it_is_kept_to(camera, size, data):
    labels, camera = [f"T{n}" for n in range(len(camera))], np.array(camera, float)
    places = np.column_stack(np.divmod(np.arange(len(camera)), 7)) * 1.0
    chosen = to_count(labels, camera, places, size, NONE)
    assert len({*chosen}) == min(size, len(camera))
    assert {*to_count(labels, camera, places, size, chosen[::2])} == {*chosen[1::2]}
    counted = np.array(data.draw(st.lists(st.integers(0, len(camera) - 1), unique=True)), int)
    assert len({*counted, *to_count(labels, camera, places, size, counted)}) == max(len(chosen), len(counted))


def test_a_lost_digit_is_flagged_and_ordinary_scatter_is_not():
    camera, hand = np.array([100, 200, 300, 400, 500]), np.array([350, 540, 91, 1500, 1300])
    assert likely_slips(camera, hand).tolist() == [False, False, True, False, False]


def test_the_commands_choose_and_estimate_from_a_table(tmp_path):
    table, trees = tmp_path / "counts.csv", range(1, 31)
    table.write_text("Block;Tree;Camera count\n" + "".join(f"North;{n:03};{10 * n}\n" for n in trees))
    chosen = {row["tree"] for row in json.loads(run("sample", table, "--trees", 6, "--json").stdout)["trees"]}
    assert sorted((int(tree) - 1) // 5 for tree in chosen) in ([0, 1, 2, 3, 4, 5],)
    lines = (f"North,{n:03},{10 * n},{30 * n if f'{n:03}' in chosen else ''}\n" for n in trees)
    table.write_text("block,tree,camera_count,hand_count\n" + "".join(lines))
    [block] = json.loads(run("estimate", table, "--json").stdout)["blocks"]
    assert block["seen"] == 4650 and block["low"] < block["fruit"] == 13_950 < block["high"]
    table.write_text("block,tree,camera_count\nNorth,1,many\n")
    assert "line 2: camera_count “many” is not a number" in run("estimate", table).stderr


def test_three_scans_give_the_harvest_date_more_surely_than_one():
    days = np.array([-13, -9, -5])
    states = list(map(ripening.state_of, days, scans_before_harvest(days, np.random.default_rng(0))))
    three, one = (ripening.from_scans(some, 0.7, None) for some in (states, states[-1:]))
    assert (
        abs(three.day) < 2
        and three.error_days < one.error_days < ripening.from_bloom(-96, 0.7, None, None, None).error_days
    )


def test_fruit_that_is_still_green_puts_a_late_bloom_date_off():
    assert ripening.from_bloom(0, 0.7, None, None, None).window == pytest.approx((80, 112), abs=0.5)
    assert ripening.from_bloom(0, 0.7, None, None, green_on=100).day > 112


def test_a_tally_restores_the_green_fruit_that_the_camera_missed():
    seen = np.array(distribution(np.repeat([0.1, 0.5, 0.9], [200, 300, 300])))
    corrected = stages(seen * ripening.missed_by_camera(seen, (400, 300, 300), 0.7), 0.7, None)
    assert corrected[:3] == pytest.approx((400, 300, 300), rel=0.02)


def lot_of(kg, day, holds=6):
    return planning.Lot(kg * np.diff(norm.cdf(np.arange(-holds, 61), day, 3), prepend=0), holds)


@given(st.lists(st.tuples(st.integers(1, 9000), st.integers(0, 30)), min_size=1, max_size=4), st.integers(0, 3000))
def test_a_plan_keeps_to_the_crew_and_accounts_for_every_kg(lots, limit_kg):
    plan = planning.plan([lot_of(*lot) for lot in lots], np.full(60, float(limit_kg)), 3, {})
    by_day = np.bincount([pick.day for pick in plan.picks], [pick.kg for pick in plan.picks], 60)
    assert by_day.max() <= limit_kg + 1e-6
    assert by_day.sum() + plan.overripe_kg.sum() == pytest.approx(sum(kg for kg, _ in lots), rel=1e-3)


def test_a_large_crew_picks_in_rounds_and_loses_next_to_nothing():
    plan = planning.plan([lot_of(1000, 12)], np.full(60, np.inf), 3, {})
    assert np.diff([pick.day for pick in plan.picks]).min() >= 3 and len(plan.picks) <= 5
    assert [pick.round for pick in plan.picks] == list(range(1, len(plan.picks) + 1)) and plan.overripe_kg.sum() < 25
