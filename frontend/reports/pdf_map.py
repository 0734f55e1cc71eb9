"""A block's readiness map, for a PDF."""

from collections.abc import Iterator

import cv2
import numpy as np
import orjson
from django.utils.translation import gettext as _
from PIL import Image, ImageColor
from reportlab.graphics.shapes import Circle, Drawing, String
from reportlab.lib.colors import HexColor
from reportlab.lib.utils import ImageReader
from reportlab.platypus import Flowable, KeepTogether

from detection.arrays import Array
from frontend.maps import NO_FRUIT, READY_COLOURS, READY_LABELS
from frontend.reports.contents import Contents
from frontend.reports.typesetting import WIDTH, font, text
from orchards.core.earth import Plane
from orchards.harvest.kept import map_of
from orchards.harvest.per_tree import READY_STEPS

HEIGHT, PIXELS_A_POINT, LARGEST_DOT = 170, 4, 9


class Dots(Flowable):
    """As a picture, which stays small and quick for any number of trees. Places are x + y × i, with y upward."""

    def __init__(self, places: Array, colours: list[str], spacing: float) -> None:
        super().__init__()
        places = places - complex(places.real.min(), places.imag.min()) + spacing * (0.5 + 0.5j)
        size = np.array([places.real.max(), places.imag.max()]) + spacing / 2
        scale = PIXELS_A_POINT * min(*((WIDTH, HEIGHT) / size), 2.5 * LARGEST_DOT / spacing)
        self.pixels = np.full((*np.ceil(size[::-1] * scale).astype(int), 3), 255, np.uint8)
        inks, radius = (
            {colour: ImageColor.getrgb(colour) for colour in set(colours)},
            max(round(0.4 * spacing * scale), 1),
        )
        for place, colour in zip((places * scale).tolist(), colours, strict=True):
            at = round(place.real), len(self.pixels) - round(place.imag)
            cv2.circle(self.pixels, at, radius, inks[colour], -1, cv2.LINE_AA)
        self.height, self.width = np.divide(self.pixels.shape[:2], PIXELS_A_POINT)

    def draw(self) -> None:
        self.canv.drawImage(ImageReader(Image.fromarray(self.pixels)), 0, 0, self.width, self.height)


def readiness_map(contents: Contents) -> Iterator[Flowable]:
    [block] = orjson.loads(map_of(contents.blocks, contents.season))["blocks"]
    x, y, ready = np.array([block["x"], block["y"], block["ready"]], float)
    if np.isnan(ready[drawn := ~np.isnan(x)]).all():
        return
    coordinates = np.column_stack([y, x])[drawn]
    places = Plane(*coordinates[0]).places(coordinates) if block["to_scale"] else (x - 1j * y)[drawn]
    keys = dict(zip([*READY_COLOURS, NO_FRUIT], [*READY_LABELS, _("not known")], strict=True))
    steps = np.where(np.isnan(ready), -1, np.searchsorted(READY_STEPS, ready / 100, "right"))[drawn]
    legend = Drawing(WIDTH, 22)
    for number, (colour, label) in enumerate(keys.items()):
        legend.add(Circle(5 + 92 * number, 9, 4.5, fillColor=HexColor(colour), strokeColor=None))
        legend.add(String(14 + 92 * number, 6, label, fontName=font(), fontSize=8.5))
    dots = Dots(places, np.array(list(keys))[steps].tolist(), block["spacing_m"] if block["to_scale"] else 1)
    yield KeepTogether([text(_("Share ready at the last scan"), "heading"), dots, legend])
