from datetime import timedelta

import pytest
from django.utils import timezone

from tests.grower import work
from tests.photos import exif, photo_of

CAMERA = {"A1": 4, "A2": 8, "A3": 12, "A4": 16}
JUNE = "2025-06-{:02}T09:00:00Z".format


def test_a_rescan_is_not_added_to_the_earlier_count(grower):
    grower.scan({"A1": 14, "A2": 10})
    grower.scan({"A1": 5})
    assert grower.estimate()["seen"] == 15


def test_the_latest_photos_count_not_the_latest_upload(grower):
    for fruit, day in ((5, 20), (9, 10)):
        run = grower.open_run()
        grower.upload(run, photo_of(fruit, exif=exif(taken=f"2025:06:{day} 09:00:00")), tree="A1")
        grower.finish(run)
    assert (grower.estimate()["seen"], grower.estimate()["scanned_on"]) == (5, "2025-06-20")


def test_a_partial_scan_does_not_displace_a_complete_one(grower):
    grower.scan({"A1": 14})
    grower.scan({"A1": 3}, side="a")
    grower.upload(grower.open_run(), photo_of(6), tree="A1")
    work()
    assert grower.estimate()["seen"] == 14


@pytest.mark.parametrize(("day", "seen"), [(11, 10), (20, 6)])
def test_sides_from_two_runs_join_only_if_close_in_time(grower, day, seen):
    grower.scan({"A1": 4}, side="a", captured_at=JUNE(10))
    grower.scan({"A1": 6}, side="b", captured_at=JUNE(day))
    assert grower.estimate()["seen"] == seen


def test_last_seasons_counts_stay_in_last_season(grower):
    grower.scan(CAMERA, captured_at="2024-06-01T09:00:00Z")
    grower.count_by_hand({"A1": 40}, counted_on="2024-06-01")
    grower.scan({"A1": 3}, captured_at=JUNE(1))
    assert (grower.estimate()["seen"], grower.estimate()["fruit"]) == (3, None)
    assert grower.estimate("?season=2024")["fruit"] == 400


def test_a_southern_season_spans_new_year(grower):
    grower.farm.change(season_start_month=7)
    grower.scan({"A1": 3}, captured_at="2024-12-28T09:00:00Z")
    grower.scan({"A2": 4}, captured_at="2025-01-03T09:00:00Z")
    assert grower.estimate()["seen"] == 7


def test_a_deleted_run_gives_way_to_the_one_before(grower):
    grower.scan({"A1": 14})
    grower.send("delete", grower.scan({"A1": 5}))
    assert grower.estimate()["seen"] == 14


def test_there_is_no_yield_without_hand_counts(grower):
    grower.scan(CAMERA)
    expected = {
        "basis": "seen",
        "seen": 40,
        "seen_kg": 0.84,
        "trees": 4,
        "fruit": None,
        "low": None,
        "high": None,
        "kg": None,
    }
    assert grower.estimate().items() >= expected.items()


def test_hand_counts_give_a_yield_and_three_give_an_interval(grower):
    grower.scan(CAMERA)
    grower.count_by_hand({"a1": 40})
    assert grower.estimate().items() >= {"basis": "calibrated", "fruit": 400, "kg": 8.4, "low": None}.items()
    grower.count_by_hand({"A2": 0, "A3": 200})
    estimate = grower.estimate()
    assert estimate["low"] < estimate["fruit"] == 400 < estimate["high"]


def test_unscanned_trees_are_filled_in_only_once_their_number_is_known(grower):
    grower.scan(CAMERA)
    grower.count_by_hand({"A1": 40, "A2": 80, "A3": 120})
    assert grower.estimate().items() >= {"fruit": 400, "trees": 4, "whole_block": False}.items()
    grower.send("patch", f"blocks/{grower.block}/", tree_count=40)
    estimate = grower.estimate()
    assert estimate.items() >= {"fruit": 4000, "trees": 40, "whole_block": True}.items()
    assert estimate["high"] > 5000


def test_a_tree_seen_from_one_side_does_not_drag_the_yield_down(grower):
    grower.scan({"A1": 10, "A2": 10})
    grower.scan({"A3": 4}, side="a")
    grower.count_by_hand({"A1": 100})
    assert (grower.estimate()["seen"], grower.estimate()["fruit"]) == (24, 300)


def test_a_hand_count_pairs_with_the_scan_nearest_in_time(grower):
    grower.scan({"A1": 20, "A2": 20}, captured_at=JUNE(1))
    grower.count_by_hand({"A1": 200}, counted_on="2025-06-02")
    grower.scan({"A1": 10, "A2": 10}, captured_at=JUNE(20))
    assert grower.estimate().items() >= {"basis": "carried", "factor": 10, "fruit": 200}.items()


def test_a_hand_count_far_from_any_scan_is_not_used_and_says_why(grower):
    grower.scan({"A1": 20}, captured_at=(timezone.now() - timedelta(days=60)).isoformat())
    grower.count_by_hand({"A1": 200})
    estimate = grower.estimate()
    assert estimate["fruit"] is None and "too many days" in estimate["unused_hand_counts"][0]["reason"]


def test_counting_a_tree_again_corrects_its_count(grower):
    grower.scan({"A1": 10})
    grower.count_by_hand({"A1": 1000})
    grower.count_by_hand({"A1": 100})
    assert grower.estimate()["fruit"] == 100


def test_the_cultivar_sets_weight_and_picking_colour(grower):
    grower.scan({"A1": 10})
    grower.count_by_hand({"A1": 1000})
    feizixiao = grower.farm.cultivars.get(name__startswith="Feizixiao")
    grower.send("patch", f"blocks/{grower.block}/", cultivar=feizixiao.id)
    assert (grower.estimate()["kg"], grower.estimate()["stages"]["overripe"]) == (27.5, 10)
