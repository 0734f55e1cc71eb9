import re

import pytest
from playwright.sync_api import expect

from frontend.maps import FRUIT_COLOURS, SEEN_COLOURS
from tests.frontend.browsing import sign_in, spot_of


@pytest.fixture
def register_page(page, installation):
    sign_in(page, installation.new_farm())
    page.get_by_role("link", name="Add a block").click()
    page.get_by_label("Block name").fill("North")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Register").click()
    return page


def test_from_a_video_and_a_track_to_a_map_of_each_tree(register_page, film, tmp_path):
    page = register_page
    page.get_by_label("File").set_input_files({"name": "trees.csv", "mimeType": "text/csv", "buffer": film.register})
    expect(page.locator("#summary")).to_contain_text("Trees: 6. With coordinates: 6. New: 6.")
    page.wait_for_selector("#map[data-drawn]")
    page.get_by_role("button", name="Import").click()

    page.get_by_role("link", name="Upload a run").click()
    (tmp_path / "phone.gpx").write_bytes(film.gpx())
    page.locator("#files").set_input_files([film.path, tmp_path / "phone.gpx"])
    page.get_by_role("button", name="Upload and count").click()
    expect(page.locator("#coverage")).to_contain_text(
        re.compile(r"3 seen all round\s+0 seen from one side only\s+3 missed")
    )
    expect(page.locator("#passes")).to_contain_text("By the track")
    page.wait_for_selector("#map[data-drawn=coverage]")
    assert [bool(spot_of(page, colour)) for colour in SEEN_COLOURS.values()][:3] == [True, False, True]

    page.get_by_role("link", name="See the block's map").click()
    page.wait_for_selector("#map[data-drawn=fruit]")
    page.locator("#map").click(position=spot_of(page, FRUIT_COLOURS[-1]))
    trees = film.true_trees(film.counted).tolist()
    heaviest = max(range(3), key=trees.count)
    expect(page.locator("h1")).to_contain_text(f"R1-0{heaviest + 1}")
    assert int(page.locator("#seen .big").inner_text()) == pytest.approx(trees.count(heaviest), abs=4)
    frame = page.request.get(page.locator(".photo image").first.get_attribute("href"))
    assert frame.headers["content-type"] == "image/jpeg"


def test_a_block_is_drawn_on_the_map(register_page):
    page = register_page
    page.get_by_role("link", name="Draw the block instead").click()
    page.get_by_label("Between rows").fill("5")
    page.get_by_label("Between trees").fill("4")
    page.get_by_label("Corners").fill("23.55, 113.5875\n23.55, 113.58789")
    page.get_by_label("Corners").blur()
    expect(page.get_by_label("Row direction")).to_have_value("90.0")
    for x, y in ((400, 350), (60, 350)):
        page.wait_for_selector("#map[data-drawn]")
        page.locator("#map").click(position={"x": x, "y": y})
        expect(page.locator("#summary")).to_contain_text("Trees: ")
    expect(page.get_by_label("Corners")).to_have_value(re.compile(r"(.+\n){3}.+"))
    page.get_by_role("button", name="Set out the trees").click()
    expect(page.locator("h1")).to_contain_text(re.compile(r"North\s+lychee, 0.0\d\sha"))
    page.wait_for_selector("#map[data-drawn=fruit]")
