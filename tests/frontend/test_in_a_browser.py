import re

import pytest
from playwright.sync_api import expect

from frontend.maps import FRUIT_COLOURS, READY_COLOURS
from tests.frontend.browsing import sign_in, spot_of
from tests.photos import photo_of
from tests.servers import Installation


def choose_folder(page, folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    page.get_by_role("link", name="Upload a run").click()
    page.get_by_label("Its name").fill("North")
    page.locator("#folder").set_input_files(folder)


def test_from_a_folder_of_photos_to_a_map_and_a_yield(page, installation, tmp_path):
    sign_in(page, installation.new_farm())
    files = {"A1/a.jpg": photo_of(5), "A1/b.jpg": photo_of(7, 1), "A2/IMG_1.JPG": photo_of(3, 2, ripeness=0)}
    files |= {"<img src=x>/IMG_1.JPG": photo_of(20, 3), "A3/cut.jpg": photo_of(4)[:4000], "A1/Thumbs.db": b"x"}
    choose_folder(page, tmp_path / "June", files)
    expect(page.locator("#summary")).to_have_text("Files: 5. Trees: 4. System files skipped: 1.")
    page.get_by_role("button", name="Upload and count").click()

    expect(page.locator("#state")).to_have_text("done")
    expect(page.locator("#fruit")).to_have_text("35")
    expect(page.locator("#unreadable")).to_contain_text(re.compile(r"June/A3/cut.jpg\s*The photo is damaged"))

    page.get_by_role("link", name="See the block's map").click()
    expect(page.locator("#trees tbody tr")).to_contain_text(
        [re.compile(r"<img src=x>\s+20"), re.compile(r"A1\s+12"), re.compile(r"A2\s+3"), "not scanned"]
    )
    expect(page.locator("#yield")).to_contain_text("Count a few trees by hand")
    page.wait_for_selector("#map[data-drawn=fruit]")
    assert spot_of(page, FRUIT_COLOURS[-1]) and not spot_of(page, READY_COLOURS[0])

    for tree, fruit in (("A1", "1,200"), ("A2", "300"), ("<img src=x>", "2000")):
        page.get_by_label("Tree:", exact=True).fill(tree)
        page.get_by_label("Fruit on the whole tree").fill(fruit)
        page.get_by_role("button", name="Add count").click()
    expect(page.locator("#yield")).to_contain_text(re.compile(r"73.5\skg.*For these 3 trees", re.S))
    page.get_by_role("link", name="Give the number").click()
    page.get_by_label("Bearing trees").fill("300")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#yield")).to_contain_text(re.compile(r"7.35\st.*90% interval.*The block's 300 trees", re.S))

    page.get_by_text("Readiness", exact=True).click()
    page.wait_for_selector("#map[data-drawn=readiness]")
    expect(page.get_by_text("Share of fruit ready")).to_be_visible()
    page.locator("#map").click(position=spot_of(page, READY_COLOURS[0]))
    expect(page.locator("h1")).to_contain_text("Tree A2")
    expect(page.locator(".marks ellipse.green")).to_have_count(3)


def test_an_upload_goes_on_after_a_lost_answer(page, installation, tmp_path):
    sign_in(page, installation.new_farm())
    choose_folder(page, tmp_path / "June", {"A1.jpg": photo_of(5), "A2.jpg": photo_of(6, 1)})
    page.route("**/files/", lambda route: route.abort(), times=2)
    page.get_by_role("button", name="Upload and count").click()
    expect(page.locator("#state")).to_have_text("done")
    expect(page.locator("#fruit")).to_have_text("11")


def test_the_run_page_follows_the_counting(page, installation):
    farm = installation.new_farm()
    run = farm.open_run()
    sign_in(page, farm)
    page.get_by_role("link", name="Run", exact=True).click()
    farm.upload(run, "A1", photo_of(9))
    expect(page.locator("#fruit")).to_have_text("9")
    page.get_by_role("button", name="Finish the run").click()
    expect(page.locator("#state")).to_have_text("done")


@pytest.mark.parametrize(
    ("paths", "labels"),
    [
        (["N/A12_a.jpg", "N/A12-B.JPG", "N/A13 (2).jpg", "N/007.heic"], ["A12 a", "A12 b", "A13 whole", "007 whole"]),
        (["N/T1/side a/IMG_1.jpg", "N/T1/b/IMG_2.jpg", "N/T2/DCIM/100APPLE/IMG_3.jpg"], ["T1 a", "T1 b", "T2 whole"]),
        (["N/Row 1/7/IMG_1.jpg", "N/Row 2/7/IMG_2.jpg"], ["Row 1-7 whole", "Row 2-7 whole"]),
        (["N/A/IMG_1.jpg", "N/B/IMG_2.jpg", "N/C/IMG_3.jpg"], ["A whole", "B whole", "C whole"]),
        (["N/Side A/T1.jpg", "N/Side B/T1.jpg"], ["T1 a", "T1 b"]),
    ],
)
def test_labels_are_read_from_paths_as_people_name_them(page, paths, labels):
    page.goto("/sign-in/")
    script = """async (paths) => {
        const { labelOf, likelyRule } = await import("/static/frontend/labels.js");
        return paths.map((path) => labelOf(path, likelyRule(paths))).map(({ tree, side }) => `${tree} ${side}`);
    }"""
    assert page.evaluate(script, paths) == labels


def test_a_closed_tab_goes_on_with_only_what_is_missing_and_a_large_file_goes_in_parts(page, installation, tmp_path):
    sign_in(page, farm := installation.new_farm())
    page.on("dialog", lambda leaving: leaving.accept())
    page.route(
        "**/uploads/*/",
        lambda route: route.continue_() if route.request.headers.get("upload-offset", "0") == "0" else None,
    )
    choose_folder(page, tmp_path / "June", {"A1.jpg": photo_of(5), "A2.jpg": photo_of(7, 1) + bytes(33_000_000)})
    with page.expect_request(lambda request: request.headers.get("upload-offset") == "32000000"):
        page.get_by_role("button", name="Upload and count").click()
    expect(page.locator("#status")).to_contain_text("1 of 2")

    page.goto("/")
    page.unroute_all(behavior="ignoreErrors")
    sent = []
    page.on("request", lambda request: sent.append((request.method, request.headers.get("upload-offset"))))
    page.get_by_role("link", name="Upload a run").click()
    page.locator("#block").select_option(label="North")
    page.locator("#folder").set_input_files(tmp_path / "June")
    page.get_by_role("button", name="Upload and count").click()
    expect(page.locator("#fruit")).to_have_text("12")
    assert [call for call in sent if call[0] in ("POST", "PATCH")] == [("PATCH", "32000000"), ("POST", None)]
    assert farm.call("GET", "runs/")["count"] == 1


def test_an_upload_outlives_its_sign_in_on_a_server_reached_by_its_address(browser, tmp_path):
    server = Installation()
    server.url = f"http://127.0.0.2:{server.port}"  # to the server, as good as an address on the farm's network
    server.start("--host", "127.0.0.2")
    try:
        context = browser.new_context(base_url=server.url)
        sign_in(page := context.new_page(), farm := server.new_farm())
        choose_folder(page, tmp_path / "June", {"A1.jpg": photo_of(5), "A2.jpg": photo_of(6, 1)})
        page.route(
            "**/files/?*", lambda route: (context.clear_cookies(name="tallyrow_session"), route.continue_()), times=1
        )
        page.get_by_role("button", name="Upload and count").click()
        expect(page.locator("#problems")).to_contain_text("You are signed out")
        sign_in(other := context.new_page(), farm)
        expect(other.locator("nav")).to_be_visible()
        page.get_by_role("button", name="Try again").click()
        expect(page.locator("#fruit")).to_have_text("11")
    finally:
        server.stop()
