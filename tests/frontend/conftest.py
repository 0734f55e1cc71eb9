import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

from tests.frontend.browsing import PATIENCE_MS

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--enable-unsafe-swiftshader",
]


@pytest.fixture(scope="module")
def launch():
    """Chromium or Chrome from PATH, or else Playwright's own, which is downloaded once."""
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]  # the lightest first
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if not path:
        subprocess.run([sys.executable, "-m", "playwright", "install", "--with-deps", "chromium"], check=True)
    with sync_playwright() as playwright:
        yield lambda *options: playwright.chromium.launch(executable_path=path, args=[*QUIET, *options])


@pytest.fixture(scope="module")
def browser(launch):
    return launch()


@pytest.fixture
def new_page(browser):
    """Opens tabs, which must end with no errors in their console, and no call to another host."""
    tabs, faults = [], []

    def opened(url, *others, within=browser, **options):
        tabs.append(tab := within.new_page(base_url=url, **options))
        tab.set_default_timeout(PATIENCE_MS)
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("console", lambda line: line.type == "error" and not is_expected(line.text) and faults.append(line.text))
        tab.on("request", lambda sent: sent.url.startswith((url, *others, "blob:", "data:")) or faults.append(sent.url))
        return tab

    yield opened
    for tab in tabs:
        tab.close()
    assert faults == []


def is_expected(error):
    """The browser's own note of a link that a test has cut."""
    return any(cut in error for cut in ("ERR_FAILED", "ERR_INTERNET_DISCONNECTED", "ERR_CONNECTION_REFUSED"))


@pytest.fixture
def page(new_page, installation):
    return new_page(installation.url)
