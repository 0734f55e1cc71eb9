"""Steps that many browser tests take."""

import io

import numpy as np
from PIL import Image, ImageColor
from playwright.sync_api import expect

PATIENCE_MS = 180_000  # the test processes may share two cores
expect.set_options(timeout=PATIENCE_MS)


def sign_in(page, farm):
    page.goto("/")
    page.get_by_label("Username").fill(farm.username)
    page.get_by_label("Password").fill(farm.password)
    page.get_by_role("button", name="Sign in").click()


def spot_of(page, colour):
    """A point of the map that has this colour, if any has."""
    pixels = np.asarray(Image.open(io.BytesIO(page.locator("#map").screenshot())).convert("RGB"))
    found = np.argwhere((pixels == ImageColor.getrgb(colour)).all(2))
    return {"x": int(found[len(found) // 4, 1]), "y": int(found[len(found) // 4, 0])} if len(found) > 200 else None
