import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--enable-unsafe-swiftshader",
]


@pytest.fixture(scope="module")
def browser():
    """Chromium or Chrome from PATH, or else Playwright's own, which is downloaded once."""
    path = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not path:
        subprocess.run([sys.executable, "-m", "playwright", "install", "--with-deps", "chromium"], check=True)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser, installation):
    """A tab that must end with no errors in its console, and no call to another host."""
    tab, faults = browser.new_page(base_url=installation.url), []
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on(
        "console",
        lambda line: faults.append(line.text) if line.type == "error" and "net::ERR_FAILED" not in line.text else None,
    )
    tab.on(
        "request",
        lambda sent: None if sent.url.startswith((installation.url, "blob:", "data:")) else faults.append(sent.url),
    )
    yield tab
    tab.close()
    assert faults == []
