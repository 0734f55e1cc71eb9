"""Weight, drop, picks, dates, plans and forecasts, through the API."""

from datetime import timedelta

import pytest
from django.utils import timezone

from orchards.core.estimating.count_tables import read_counts
from orchards.core.estimating.totals import totals
from orchards.models import Forecast
from tests.grower import work

CAMERA = {"A1": 4, "A2": 8, "A3": 12, "A4": 16}
BY_HAND = {"A1": 4000, "A2": 8000, "A3": 12_000}  # so the block has 40,000, or 840 kg


def day(days):
    return str(timezone.now().date() + timedelta(days))


def scan(grower, days, fruit=CAMERA, **options):
    grower.scan(fruit, captured_at=f"{day(days)}T00:00:00Z", **options)


@pytest.fixture
def grower(grower):
    grower.farm.change(season_start_month=(timezone.now() - timedelta(180)).month)
    grower.send("patch", f"blocks/{grower.block}/", tree_count=4, area_ha=0.1)
    return grower


@pytest.fixture
def calibrated(grower):
    scan(grower, -6, ripeness=0.28)
    grower.count_by_hand(BY_HAND, counted_on=day(-6))
    return grower


def test_a_tree_may_be_counted_whole_by_panicles_or_by_weight(grower):
    scan(grower, 0)
    path = f"blocks/{grower.block}/hand-counts/"
    assert grower.send("post", path, tree="A1", panicles=50, on_panicles=[6, 8, 10]).json()["fruit"] == 400
    assert grower.send("post", path, tree="A2", crop_kg=16, weighed_fruit=100, weighed_g=2000).json()["fruit"] == 800
    assert grower.send("post", path, tree="A3", crop_kg=16, weighed_fruit=100).json()["field"] == "weighed_g"
    grower.count_by_hand({"A3": 1200, "A4": 1600})
    estimate = grower.estimate()
    assert estimate["low"] < estimate["fruit"] == 4000 < estimate["high"]


def test_a_likely_slip_is_flagged_and_more_counts_are_valued(calibrated):
    more = calibrated.estimate()["more_counts"]
    assert more["margin_then"] < more["margin_now"] and calibrated.estimate()["trees_to_count"] == ["A4"]
    slip = calibrated.send("post", f"blocks/{calibrated.block}/hand-counts/", tree="A4", fruit=1600).json()["id"]
    assert calibrated.estimate()["likely_slips"] == [slip]
    calibrated.send("delete", f"hand-counts/{slip}/")
    assert calibrated.estimate()["fruit"] == 40_000


def test_only_mature_fruit_sets_the_weight_and_it_narrows_the_interval(calibrated):
    before = calibrated.estimate()
    calibrated.measure("weights", fruit=100, weight_g=900, mature=False)
    assert calibrated.estimate()["kg"] == before["kg"] == 840
    calibrated.measure("weights", fruit=100, weight_g=2500, mature=True)
    after = calibrated.estimate()
    assert (after["kg"], after["t_per_ha"]) == (1000, 10) and after["errors"]["weight"] < before["errors"]["weight"] / 2
    assert (
        calibrated.send("post", "weights/", block=calibrated.block, fruit=100, weight_g=2.5, mature=True).status_code
        == 400
    )


def test_a_yield_is_before_drop_until_a_range_or_tagged_panicles_tell(calibrated):
    assert calibrated.estimate()["before_drop"]
    calibrated.send("patch", f"blocks/{calibrated.block}/season/", stays_low_percent=70, stays_high_percent=90)
    assert calibrated.estimate().items() >= {"before_drop": False, "kg": 672, "fruit": 40_000}.items()
    calibrated.measure("tags", tagged_on=day(-6), before=[10, 10, 20], after=[9, 10, 17])
    [lot] = calibrated.estimate()["cultivars"]
    assert lot["stays_from"] == "tagged panicles" and 0.85 < lot["stays"] <= 0.9


def test_after_a_pick_the_total_is_picked_plus_remaining_and_a_rescan_is_not_short(calibrated):
    calibrated.measure("picks", day=day(-4), weight_kg=420)
    assert calibrated.estimate().items() >= {"kg": 840, "remaining_kg": 420, "fruit": 20_000}.items()
    scan(calibrated, -3, {"A1": 2})
    assert calibrated.estimate()["kg"] == 840
    scan(calibrated, -2, {"A2": 4, "A3": 6, "A4": 8})
    assert calibrated.estimate().items() >= {"kg": 840, "remaining_kg": 420, "basis": "carried"}.items()
    calibrated.measure("picks", weight_kg=380, is_last=True)
    assert calibrated.estimate().items() >= {"kg": 800, "low_kg": 800, "fruit": 0}.items()


def test_like_blocks_share_a_calibration_and_its_error(calibrated):
    north, calibrated.block = (
        calibrated.block,
        calibrated.send("post", "blocks/", name="South", tree_count=4).json()["id"],
    )
    scan(calibrated, -6)
    assert calibrated.estimate()["basis"] == "seen"
    for block, group in ((north, "Hill"), (calibrated.block, "hill")):
        calibrated.send("patch", f"blocks/{block}/", calibration_group=group)
    south, [farm] = calibrated.estimate(), calibrated.get("estimate/")["crops"]
    assert south.items() >= {"basis": "carried", "fruit": 40_000, "shares_calibration_with": [north]}.items()
    assert farm["kg"] == 1680 and farm["errors"]["weight"] == south["errors"]["weight"]


def test_a_forecast_stays_as_it_was_made_and_teaches_the_next_season(grower):
    scan(grower, -371)
    grower.count_by_hand(BY_HAND, counted_on=day(-371))
    work()
    Forecast.objects.update(made_on=day(-371))
    grower.measure("weights", day=day(-366), fruit=100, weight_g=2100, mature=True)
    grower.measure("picks", day=day(-365), weight_kg=630, is_last=True)
    work()
    [season] = grower.get("seasons/")["results"]
    assert (season["forecast"]["kg"], season["picked_kg"], season["error"]) == pytest.approx((840, 630, 1 / 3))
    scan(grower, 0)
    grower.count_by_hand(BY_HAND)
    assert (grower.estimate()["kg"], grower.estimate()["cultivars"][0]["stays_from"]) == (630, "earlier seasons")
    grower.measure("weights", fruit=100, weight_g=1800, mature=True)
    assert grower.estimate()["kg"] == pytest.approx(630)


def test_the_harvest_window_says_what_it_is_from_and_narrows(grower):
    def window():
        found = grower.estimate()["cultivars"][0]["harvest"]
        return found and (found["method"], found["earliest"], found["latest"])

    scan(grower, -20, ripeness=0)
    assert window() is None
    grower.send("patch", f"blocks/{grower.block}/season/", bloom_on=day(-90))
    by_bloom = window()
    scan(grower, -8, ripeness=0.25)
    by_one = window()
    scan(grower, -3, ripeness=0.35)
    assert [found[0] for found in (by_bloom, by_one, window())] == ["bloom", "one scan", "scans"]
    assert by_bloom[1] < window()[1] <= day(2) and day(-1) <= window()[2] <= by_one[2] < by_bloom[2]
    assert {tree["tree"] for tree in grower.get(f"blocks/{grower.block}/readiness/")["results"]} == {*CAMERA}


def test_the_plan_keeps_to_the_crew_shows_the_loss_and_can_be_edited(calibrated):
    def picks(plan):
        return {one["day"]: round(one["kg"]) for one in plan["days"] if one["picks"]}

    free = calibrated.get("plan/")
    assert free["lots"][0]["kg"] + free["overripe_kg"] == pytest.approx(840) and free["overripe_kg"] < 40
    short = calibrated.send("patch", "plan/crew/", pickers=1, hours_a_day=2).json()
    assert max(picks(short).values()) == 50 and short["overripe_kg"] > free["overripe_kg"] + 20
    first, second = list(picks(short))[:2]
    assert first not in picks(calibrated.send("put", "plan/days/", day=first, pickers=0).json())
    edited = calibrated.send("put", "plan/picks/", block=calibrated.block, day=second, weight_kg=100).json()
    assert picks(edited)[second] == 100 and [one["day"] for one in edited["days"] if one["is_over_limit"]] == [second]
    assert f"{second},North,,1,100,2,10," in calibrated.http.get("/api/v1/plan.csv").text


@pytest.mark.parametrize(("days_ago", "least_kg", "most_kg"), [(1, 830, 840), (9, 0, 100)])
def test_fruit_just_seen_as_good_is_not_written_off_but_later_it_is(grower, client, days_ago, least_kg, most_kg):
    scan(grower, -days_ago, ripeness=1.0)
    grower.count_by_hand(BY_HAND)
    assert least_kg <= round(grower.get("plan/")["lots"][0]["kg"]) <= most_kg
    client.force_login(grower.user)
    for page in (f"/farms/{grower.farm.id}/", "/supply/"):
        assert ("would go over-ripe" in client.get(page).text) == (days_ago == 9)


def test_a_block_whose_season_is_over_is_named_in_the_plan(grower):
    scan(grower, -90, ripeness=1.0)
    grower.count_by_hand(BY_HAND, counted_on=day(-90))
    assert [lot["reason"] for lot in grower.get("plan/")["left_out"]] == ["long past"]


def test_a_blocks_csv_gives_the_command_the_same_estimate(calibrated):
    [listed] = read_counts("trees.csv", calibrated.http.get(f"/api/v1/blocks/{calibrated.block}/trees.csv").getvalue())
    assert totals([listed.counts])[0].fruit.value == pytest.approx(40_000)


def test_a_survey_by_phone_is_spread_over_the_register(grower):
    corners = [(23.55, 113.58), (23.55, 113.581), (23.5505, 113.581), (23.5505, 113.58)]
    grower.send(
        "post",
        f"blocks/{grower.block}/layout/",
        corners=corners,
        row_direction_deg=90,
        row_spacing_m=5.5,
        tree_spacing_m=5,
    )
    trees = grower.get(f"blocks/{grower.block}/survey/?trees=10")["trees"]
    assert len({tree.split("-")[0] for tree in trees}) == 10
    scan(grower, 0, dict.fromkeys(trees, 5))
    grower.count_by_hand({trees[0]: 100})
    assert (grower.estimate()["trees"], grower.estimate()["fruit"]) == (200, 20_000)
