import io
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image
from playwright.sync_api import expect

from tests.frontend.browsing import sign_in, spot_of
from tests.photos import photo_of


def scanned(farm, fruit_by_tree):
    run = farm.open_run()
    for seed, (tree, fruit) in enumerate(fruit_by_tree.items()):
        farm.upload(run, tree, photo_of(fruit, seed))
    farm.finish(run)
    return run


def open_review(page, farm):
    sign_in(page, farm)
    page.get_by_role("link", name="Run", exact=True).click()
    page.get_by_role("link", name="Review").click()
    expect(page.locator("#photo")).to_be_visible()


def test_photos_are_reviewed_by_keyboard_and_the_totals_follow(page, installation):
    run = scanned(farm := installation.new_farm(), {"A1": 4, "A2": 4, "A3": 4})
    open_review(page, farm)
    first = page.locator("#name").inner_text()[:2]
    for keys, fruit in ((["n", "x"], "3"), (["n", "1", "Shift+ArrowDown", "a"], "4"), (["z"], "3")):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("#of-tree")).to_have_text(f"{first} has {fruit} in all.")
    expect(page.locator("#marks .green")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator("#left")).to_have_text("2 to review")
    page.keyboard.press("l")
    expect(page.locator("#left")).to_have_text("1 to review")
    expect(page.locator("#reviewed")).to_be_hidden()
    page.keyboard.press("m")
    page.keyboard.type(f"{first}\n")  # to its side a, which is not added to its whole
    expect(page.locator("#of-tree")).to_contain_text(first)
    page.get_by_role("button", name="Right, next").click()
    with page.expect_download():
        page.get_by_role("link", name="for training").click()
    assert farm.counts(run) == {first: 3}


def test_photos_are_reviewed_by_touch(new_page, installation):
    run = scanned(farm := installation.new_farm(), {"A1": 2})
    page = new_page(installation.url, viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    open_review(page, farm)
    for x in (200, 260):
        page.locator("#picture").tap(position={"x": x, "y": 150})
    expect(page.locator("#count")).to_have_text("4")
    page.locator("#picture").tap(position={"x": 30, "y": 30})
    page.get_by_role("button", name="Remove").tap()
    expect(page.locator("#count")).to_have_text("3")
    page.go_back()
    page.get_by_role("button", name="Count again").tap()
    assert farm.counts(run) == {"A1": 3}


def test_someone_is_invited_changes_language_and_gets_back_in_with_no_mail(page, new_page, installation):
    sign_in(page, installation.new_farm())
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="People").click()
    people = page.url
    page.get_by_label("Role:").select_option("field worker")
    page.get_by_role("button", name="Make a link").click()
    (worker := new_page(installation.url)).goto(page.locator("#token").inner_text())
    for field, value in {"username": "lan", "password1": "red-hill-2027", "password2": "red-hill-2027"}.items():
        worker.locator(f"[name={field}]").fill(value)
    worker.get_by_role("button", name="Create account").click()
    expect(worker.locator("nav")).to_contain_text("In the field")
    expect(worker.locator("nav")).not_to_contain_text("Settings")
    worker.get_by_role("button", name="简体中文").click()
    expect(worker.locator("footer")).to_contain_text("机器翻译")

    page.goto(people)
    page.locator("#members li", has_text="lan").get_by_role("button", name="Password link").click()
    worker.context.clear_cookies()
    worker.goto(page.locator("#token").inner_text())
    for field in ("new_password1", "new_password2"):
        worker.locator(f"[name={field}]").fill("another-hill")
    worker.get_by_role("button", name="Save").click()
    worker.locator(".menu summary").click()
    worker.get_by_role("link", name="Weekly supply").click()
    expect(worker.locator("#supply")).to_contain_text("Nothing is to be picked")


def test_a_block_is_deleted_and_brought_back(page, installation):
    scanned(farm := installation.new_farm(), {"A1": 4})
    sign_in(page, farm)
    page.locator("#blocks").get_by_role("link", name="North").click()
    page.get_by_role("link", name="Edit block").click()
    page.get_by_role("button", name="Delete this block").click()
    assert farm.call("GET", "runs/")["count"] == 0
    page.get_by_role("button", name="Bring back").click()
    page.get_by_role("link", name="Dashboard").click()
    expect(page.locator("#seen .big")).to_have_text(re.compile(r"4\s+fruit on one tree"))


class Tiles(BaseHTTPRequestHandler):
    def do_GET(self):
        Image.new("RGB", (256, 256), "#123456").save(tile := io.BytesIO(), "PNG")
        self.send_response(200)
        self.send_header("Access-Control-Allow-Origin", "*")
        self.end_headers()
        self.wfile.write(tile.getvalue())


def test_a_base_map_is_drawn_once_the_farm_chooses_one(new_page, installation):
    farm = installation.new_farm()
    block = farm.call("POST", "blocks/", json={"name": "North"})["id"]
    farm.call("POST", f"blocks/{block}/register/", files={"file": ("t.csv", "tree,lat,lon\nA1,23.5,113.5")})
    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as tiles:
        threading.Thread(target=tiles.serve_forever, daemon=True).start()
        sign_in(page := new_page(installation.url, host := f"http://127.0.0.1:{tiles.server_port}"), farm)
        page.get_by_role("link", name="Settings").click()
        page.get_by_role("link", name="base map").click()
        page.get_by_label("Base map:", exact=True).fill(host + "; script-src */{z}/{x}/{y}")
        page.get_by_role("button", name="Save").click()
        expect(page.locator(".errorlist")).to_contain_text("Give an address like")
        page.get_by_label("Base map:", exact=True).fill(host + "/{z}/{x}/{y}.png")
        page.get_by_label("Credit").fill("<b>Ours</b>")
        page.get_by_role("button", name="Save").click()
        page.get_by_role("link", name="Map", exact=True).click()
        page.wait_for_selector("#map[data-drawn]")
        assert spot_of(page, "#123456") and page.locator(".credit").inner_text() == "<b>Ours</b>"
        tiles.shutdown()
