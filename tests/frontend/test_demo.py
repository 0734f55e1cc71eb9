"""The demo farm, with its two seasons, in a browser."""

import re
from pathlib import Path

import pytest
import requests
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from frontend.maps import CHANGE_COLOURS, FRUIT_COLOURS, SEEN_COLOURS
from orchards.simulation.season import RIVER
from tests.frontend.browsing import spot_of
from tests.servers import Installation

PHONE, DESK = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
NOT_WORDS = "code, kbd, script, #token, select#id_time_zone, .maplibregl-ctrl, footer form, .brand"


@pytest.fixture(scope="module")
def demo(browser):
    """With its first account made, and signed in."""
    started = Installation().start("--demo")
    try:
        started.wait_to_say("demo farm is ready")
        started.link, page = re.search(r"http\S+/join/\S+", started.log.read_text())[0], browser.new_page()
        page.goto(started.link)
        fields = {"username": "mei", "password1": "red-hill-2027", "password2": "red-hill-2027", "name": "Conghua"}
        for field, value in fields.items():
            page.locator(f"[name={field}]").fill(value)
        page.get_by_role("button", name="Create account").click()
        expect(page.locator(".banner")).to_contain_text("Simulated farm")
        started.signed_in = page.context.storage_state()
        page.close()
        yield started
    finally:
        started.stop()


@pytest.fixture
def page(new_page, demo):
    (tab := new_page(demo.url, storage_state=demo.signed_in)).goto("/")
    return tab


def test_the_first_link_works_once_and_the_demos_yield_is_near_the_truth(page, demo):
    assert requests.get(demo.link, timeout=10).status_code == 404
    expect(page.locator("#next")).to_contain_text(re.compile(rf"{RIVER.name}.*Pickers: \d", re.S))
    expect(page.locator("#seen")).to_contain_text("scanned again")
    expect(page.locator(".charts")).to_contain_text("last season")
    page.locator("#todos").get_by_role("link", name="Top grove").click()
    expect(page.locator("#hand-counts")).to_be_in_viewport()
    page.go_back()
    page.get_by_role("link", name=RIVER.name).first.click()
    assert float(page.locator("#yield .big").inner_text().split()[0]) == pytest.approx(RIVER.harvest_kg(0), rel=0.12)
    expect(page.locator("#window")).to_contain_text("from repeated scans")
    page.get_by_text("Readiness", exact=True).click()
    expect(page.locator("#day-shown")).to_contain_text("measured")
    page.get_by_role("slider").press("End")
    expect(page.locator("#day-shown")).to_contain_text("projected")
    page.get_by_role("link", name="Seasons").click()
    expect(page.locator("#seasons")).to_contain_text("1 of 1 within their intervals")
    page.get_by_role("link", name="Plan", exact=True).click()
    page.get_by_role("button", name="Not this day").first.click()
    expect(page.locator("#calendar")).to_contain_text("set by hand")


def test_the_farms_map_has_five_layers_and_leads_to_photos(page):
    page.get_by_role("link", name="Map").click()
    colours = {"kg": FRUIT_COLOURS, "coverage": SEEN_COLOURS.values(), "change": CHANGE_COLOURS, "fruit": FRUIT_COLOURS}
    for layer, its_colours in colours.items():
        page.locator(f".switch label:has([value={layer}])").click()
        page.wait_for_selector(f"#map[data-drawn={layer}]")
        assert any(spot_of(page, colour) for colour in its_colours), layer
    page.locator("#map").click(position=spot_of(page, FRUIT_COLOURS[-1]))
    expect(page.locator(".photo").first).to_be_visible()


def test_each_report_downloads(page):
    page.get_by_role("link", name="Reports").click()
    starts = {
        "PDF": b"%PDF",
        "XLSX": b"PK",
        "CSV": b"\xef\xbb\xbftree",
        "GeoJSON": b"{",
        "KML": b"<?xml",
        "Shapefile": b"PK",
    }
    for button, start in (starts | {"Tags to print": b"%PDF"}).items():
        with page.expect_download() as download:
            page.get_by_role("button", name=button).click()
        assert Path(download.value.path()).read_bytes().startswith(start)


def every_page(page):
    """One address of each kind, by following links."""
    found, waiting = {}, ["/farms/1/", "/password/", "/sign-in/", "/farms/2/"]
    for address in waiting:
        kind = re.sub(r"(?<!farms)/[\da-f-]+/", "/ID/", address)
        if kind not in found and not (address.startswith("/farms/2/") and len(address) > 9):
            found[kind] = address
            waiting += re.findall(r'href="(/(?:farms|supply)[^".?#]*/)["?#]', page.request.get(address).text())
    return list(found.values())


@pytest.mark.parametrize(("size", "language"), [(PHONE, "zh-CN"), (DESK, "en-GB")])
def test_every_page_fits_the_screen_speaks_the_language_and_passes_axe(new_page, demo, size, language):
    page, faults = new_page(demo.url, storage_state=demo.signed_in, viewport=size, locale=language), {}
    theirs = page.request.get("/farms/1/settings/").text()
    names = {*re.findall(r"[A-Za-z]{4,}", " ".join(re.findall(r'cultivars/\d+/">([^<]+)', theirs)))}
    names |= {
        *[
            "Tallyrow",
            "Demo",
            "farm",
            "Conghua",
            "River",
            "terrace",
            "Hill",
            "slope",
            "grove",
            "Upper",
            "Simulated",
            "photos",
        ]
    }
    names |= {*["GeoJSON", "XLSX", "COCO", "Shapefile", "NMEA", "frames", "Shift", "Ctrl", "English", "https"]}
    for address in (addresses := every_page(page)):
        page.goto(address)
        if page.locator("script[type=module]").count():  # these fetch what they show
            page.wait_for_load_state("networkidle")
        violations = Axe().run(page).response["violations"]
        found = [(one["id"], one["nodes"][0]["html"]) for one in violations if one["impact"] in ("serious", "critical")]
        found += ["too wide"] * page.evaluate("document.documentElement.scrollWidth > innerWidth")
        if language == "zh-CN":
            page.evaluate("(others) => document.querySelectorAll(others).forEach((one) => one.remove())", NOT_WORDS)
            found += sorted({*re.findall(r"\b[A-Za-z]{4,}\b", page.locator("body").inner_text())} - names)
        faults |= {address: found} if found else {}
    assert len(addresses) > 25 and faults == {}
