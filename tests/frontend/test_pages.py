import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from frontend.units import interval, mass
from orchards.harvest.farm_total import farm_totals
from orchards.harvest.kept import estimates
from tests.grower import work
from tests.photos import photo_of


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
    client.post(f"{home}deleted/", {"kind": "run", "id": run.split("/")[1]})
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


def test_a_rig_and_a_pass_are_corrected_on_their_pages(grower, client, home):
    camera = {"name": "port", "facing": "left", "ahead_of_antenna_m": 1.5, "right_of_antenna_m": 0}
    form = {"name": "Cart", "cameras-TOTAL_FORMS": 1, "cameras-INITIAL_FORMS": 0}
    client.post(f"{home}settings/rigs/new/", form | {f"cameras-0-{name}": value for name, value in camera.items()})
    [rig] = grower.get("rigs/")["results"]
    assert rig["cameras"] == [camera | {"clock_ahead_s": None}]

    grower.send("post", f"blocks/{grower.block}/register/", file=SimpleUploadedFile("t.csv", b"tree,row\nA1,1"))
    grower.upload(run := grower.open_run(), photo_of(3))
    grower.finish(run)
    assert "may have removed it from the photos" in client.get(home + run).text
    assert "GPX" in client.post(f"{home}{run}track/", {"file": SimpleUploadedFile("a.gpx", b"<gpx")}, follow=True).text
    correct = f"{home}{run}passes/{grower.get(f'{run}passes/')['results'][0]['id']}/"
    assert "has no row “9”" in client.post(correct, {"row": "9"}).text
    client.post(correct, {"first_tree": "a1"})
    work()
    assert grower.tree_counts(run) == {"A1": 3} and "By order, from A1" in client.get(home + run).text


def test_a_device_gets_its_token_once_and_shows_what_it_has_yet_to_send(grower, client, home):
    token = re.search(r'id="token">(\w+)', client.post(f"{home}devices/", {"name": "Rover"}).text)[1]
    waiting = {"files_waiting": 12, "bytes_waiting": 3 << 20}
    assert client.post("/api/v1/contact/", waiting, headers={"Authorization": f"Bearer {token}"}).status_code == 200
    page = client.get(f"{home}devices/").text
    assert "12 files, 3.0\u00a0MB" in page and token not in page


def test_a_cultivar_is_edited_and_its_weight_becomes_the_farms_own(grower, client, home):
    first, second = grower.farm.cultivars.all()[:2]
    form = {"name": second.name, "ready_from": 0.6, "hundred_g": 2000}
    assert "has a cultivar of this name" in client.post(f"{home}settings/cultivars/{first.id}/", form).text
    client.post(f"{home}settings/cultivars/{first.id}/", form | {"name": "Ours"})
    first.refresh_from_db()
    assert (first.name, first.ready_from, first.weight_g, first.weight_is_farms_own) == ("Ours", 0.6, 20, True)


def test_an_earlier_day_stays_in_the_form_for_the_next_hand_count(grower, client):
    grower.scan({"A1": 3})
    client.force_login(grower.user)
    address, count = f"/farms/{grower.farm.id}/blocks/{grower.block}/count/", {"tree": "A1", "fruit": 30}
    for query in ("", "?from_block"):
        shown = client.post(address + query, count | {"counted_on": "2026-06-01"}, follow=True)
        assert 'name="counted_on" value="2026-06-01"' in shown.text
