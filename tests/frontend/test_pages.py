import re

import pytest

from frontend.templatetags.figures import interval, mass
from orchards.harvest.estimates import estimates
from orchards.harvest.farm_total import farm_totals


@pytest.fixture
def home(grower, client):
    client.force_login(grower.user)
    return f"/farms/{grower.farm.id}/"


@pytest.mark.parametrize(
    ("kg", "shown"), [(0, "0 kg"), (8.456, "8.46 kg"), (765.4, "765 kg"), (12_345, "12.3 t"), (1_234_567, "1,230 t")]
)
def test_a_mass_has_three_figures(kg, shown):
    assert mass(kg).replace("\u00a0", " ") == shown


def test_both_ends_of_an_interval_share_a_unit():
    assert interval(900, 1400) == "0.90 to 1.40\u00a0t"


def test_the_farms_total_says_which_blocks_it_leaves_out(grower, client, home):
    grower.scan({"A1": 10})
    grower.count_by_hand({"A1": 1000})
    grower.scan({"B1": 5}, block=grower.send("post", "blocks/", name="South").json()["id"])
    [total] = farm_totals(estimates(grower.farm.blocks.all()))
    assert (total.kg.value, total.seen, total.is_whole_farm) == (21, 15, False)
    assert "in 1 of 2 blocks" in client.get(home).text


def test_a_deleted_run_comes_back(grower, client, home):
    run = grower.scan({"A1": 10})
    client.post(f"{home}{run}delete/")
    assert grower.estimate()["seen"] == 0
    client.post(f"{home}{run}delete/", {"undo": ""})
    assert grower.estimate()["seen"] == 10


def test_a_wrong_camera_clock_can_be_overruled(grower, client, home):
    client.post(f"{home}{grower.scan({'A1': 1})}day/", {"day": "2025-06-03"})
    assert grower.estimate()["scanned_on"] == "2025-06-03"


def test_a_hand_count_for_an_unknown_tree_says_so(grower, client, home):
    grower.scan({"A1": 1})
    answer = client.post(f"{home}blocks/{grower.block}/count/", {"tree": "A7", "fruit": 5, "counted_on": "2025-06-03"})
    assert "North has nothing labelled “A7”" in answer.text


def test_a_farms_own_weight_replaces_the_starting_value(grower, client, home):
    guiwei = grower.farm.cultivars.get(name__startswith="Guiwei")
    client.post(f"{home}settings/cultivars/{guiwei.id}/", {"name": guiwei.name, "hundred_g": 2000, "ready_from": 0.7})
    client.post(f"{home}blocks/{grower.block}/edit/", {"name": "North", "cultivar": guiwei.id})
    grower.scan({"A1": 10})
    grower.count_by_hand({"A1": 1000})
    assert grower.estimate()["kg"] == 20
    assert "starting value" not in client.get(f"{home}blocks/{grower.block}/").text


def test_a_token_from_the_settings_page_opens_the_api(grower, client, home):
    secret = re.search(
        r'id="token">(\w+)', client.post(f"{home}settings/tokens/new/", {"name": "Cart", "role": 20}).text
    )[1]
    assert client.get("/api/v1/blocks/", headers={"Authorization": f"Bearer {secret}"}).status_code == 200
    assert secret not in client.get(f"{home}settings/").text


def test_measurements_are_read_as_people_type_them(grower, client, home):
    grower.scan({"A1": 10})
    block, today = f"{home}blocks/{grower.block}/", grower.farm.today()
    count = {"tree": "a1", "method": "panicles", "panicles": "1,000", "on_panicles": "1, 2  3", "fruit": "left over"}
    assert client.post(f"{block}count/", count | {"counted_on": today}).status_code == 302
    weight = {"action": "weights", "weights-day": today, "weights-fruit": "10", "weights-mature": "on"}
    assert "thousands or decimals" in client.post(f"{block}working/", weight | {"weights-weight_g": "1.200"}).text
    client.post(f"{block}working/", weight | {"weights-weight_g": "250,5"})
    assert grower.estimate()["kg"] == 50.1
    client.post(f"{block}working/", {"action": "weights", "remove": grower.get("weights/")["results"][0]["id"]})
    assert grower.estimate()["kg"] == 42
