"""Latitudes and longitudes, as (n, 2) arrays in WGS 84, and places in metres, as complex numbers: east + north × i."""

import re

import numpy as np
import scipy
from pyproj import CRS, Geod, Proj, Transformer
from pyproj.exceptions import ProjError
from shapely import Geometry, orient_polygons

from detection.arrays import Array
from detection.errors import BadInput
from detection.wording import _

ELLIPSOID = Geod(ellps="WGS84")
GCJ02 = "GCJ-02"


class Plane:
    """Flat ground round one point."""

    def __init__(self, lat: float, lon: float) -> None:
        self._projection = Proj(proj="aeqd", lat_0=lat, lon_0=lon, ellps="WGS84")

    def places(self, coordinates: Array) -> Array:
        east, north = self._projection(coordinates[:, 1].tolist(), coordinates[:, 0].tolist())
        return np.nan_to_num(east, nan=np.nan, posinf=np.nan) + 1j * np.nan_to_num(north, nan=np.nan, posinf=np.nan)

    def coordinates(self, places: Array) -> Array:
        lon, lat = self._projection(places.real.tolist(), places.imag.tolist(), inverse=True)
        return np.where(np.isnan(places)[:, None], np.nan, np.column_stack([lat, lon]))


def bearing(degrees: Array | float) -> Array:
    """The unit step that far clockwise from north."""
    return 1j * np.exp(-1j * np.radians(degrees))


def distances_m(first: Array, second: Array) -> Array:
    first, second = np.broadcast_arrays(first, second)
    return np.array(ELLIPSOID.inv(*(side[:, axis].tolist() for side in (first, second) for axis in (1, 0)))[2])


def usual_spacing_m(coordinates: Array) -> float:
    """Between a tree and its nearest neighbour, for drawing; 5 if there are too few to say."""
    if len(coordinates) < 2:
        return 5
    places = Plane(*coordinates[0]).places(coordinates)
    index = scipy.spatial.KDTree(np.column_stack([places.real, places.imag]))
    return float(np.clip(np.median(index.query(index.data[:: len(places) // 500 + 1], [2])[0]), 0.5, 50))


def area_ha(shape: Geometry) -> float:
    return ELLIPSOID.geometry_area_perimeter(orient_polygons(shape))[0] / 10_000


def system_named(name: str) -> CRS | str:
    """Only by name or number: a definition could point at files and hosts."""
    plain = re.sub(r"[\W_]", "", name).upper()
    if plain == "GCJ02":
        return GCJ02
    if utm := re.fullmatch(r"UTM(?:ZONE)?(\d\d?)([NS])", plain):
        plain = f"EPSG{(32600 if utm[2] == 'N' else 32700) + int(utm[1])}"
    code = re.fullmatch(r"(?:.*EPSG)?(\d{4,5})", "4326" if plain.endswith(("WGS84", "CRS84")) else plain)
    try:
        return CRS.from_epsg(code[1] if code else 0)
    except ProjError as error:
        raise BadInput(
            _("“{name}” is not a coordinate system. Give one as UTM 49N, EPSG:4547 or GCJ-02.", name=name[:60])
        ) from error


def as_wgs84(coordinates: Array, system: CRS | str) -> Array:
    """From north and east in that system."""
    if system == GCJ02:
        true = coordinates
        for _round in range(4):
            true = coordinates - gcj02_shift(true)
        return true
    lon, lat = Transformer.from_crs(system, 4326, always_xy=True).transform(*coordinates.T[::-1].tolist())
    return np.column_stack([lat, lon])


def gcj02_shift(coordinates: Array) -> Array:
    """What Chinese web maps add to a true position, in degrees."""
    y, x = (coordinates - (35, 105)).T

    def waves(at: Array, *terms: tuple[float, float]) -> Array:
        return 2 / 3 * np.sum([height * np.sin(at * np.pi * rate) for height, rate in terms], axis=0)

    both = waves(x, (20, 6), (20, 2)) + 0.1 * x * y
    north = -100 + 2 * x + 3 * y + 0.2 * y**2 + 0.2 * np.sqrt(np.abs(x)) + both
    north += waves(y, (20, 1), (40, 1 / 3), (160, 1 / 12), (320, 1 / 30))
    east = 300 + x + 2 * y + 0.1 * x**2 + 0.1 * np.sqrt(np.abs(x)) + both
    east += waves(x, (20, 1), (40, 1 / 3), (150, 1 / 12), (300, 1 / 30))
    krasovsky, lat = Geod(ellps="krass"), np.radians(coordinates[:, 0])
    flat = 1 - krasovsky.es * np.sin(lat) ** 2
    radii = krasovsky.a * np.column_stack([(1 - krasovsky.es) / flat**1.5, np.cos(lat) / np.sqrt(flat)])
    return np.degrees(np.column_stack([north, east]) / radii)
