"""Trees and block outlines for a GIS, in WGS 84."""

import io
from collections.abc import Iterator
from datetime import date
from typing import Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import orjson
import pyproj
import shapefile
import shapely
from django.utils.translation import gettext as _

from frontend.reports.contents import Contents, with_dates
from orchards.core.spreadsheets import printable
from orchards.errors import Refused
from orchards.harvest.figures import yield_of

SHORT_NAMES = {"camera_count": "seen", "change_percent": "change_pc", "half_ready_on": "half_ready"}  # ten at most
LONGEST_TEXT = 254  # bytes, in a shapefile

Feature = tuple[dict[str, Any], dict[str, Any]]  # a GeoJSON geometry, and its properties


def layers_of(contents: Contents) -> dict[str, list[Feature]]:
    """Trees with no coordinates are left out."""
    table = with_dates(contents.trees)
    places = zip(table.pop("longitude", []), table.pop("latitude", []), strict=True)
    trees: list[Feature] = [
        ({"type": "Point", "coordinates": at}, dict(zip(table, row, strict=True)))
        for at, row in zip(places, zip(*table.values(), strict=True), strict=True)
        if at[0] is not None
    ]
    blocks = [
        (
            block.boundary,
            {"block": block.name, "season": one.season, "basis": one.basis.value, "trees": one.trees} | figures,
        )
        for block, one in zip(contents.blocks, contents.estimates, strict=True)
        if block.boundary
        for figures in [{name: yield_of(one)[name] for name in ("kg", "low_kg", "high_kg", "t_per_ha")}]
    ]
    if not trees and not blocks:
        raise Refused(_("Nothing here has coordinates. Import a register that has them, or draw the block."))
    return {name: features for name, features in {"trees": trees, "blocks": blocks}.items() if features}


def geojson(contents: Contents) -> bytes:
    layers = layers_of(contents).values()
    features = [{"type": "Feature", "geometry": shape, "properties": values} for one in layers for shape, values in one]
    return orjson.dumps({"type": "FeatureCollection", "features": features})


def kml(contents: Contents) -> bytes:
    parts = ['<?xml version="1.0" encoding="UTF-8"?>\n<kml xmlns="http://www.opengis.net/kml/2.2"><Document>']
    for name, features in layers_of(contents).items():
        parts += [f"<Folder><name>{name}</name>\n", *(placemark(*feature) for feature in features), "</Folder>"]
    return printable("".join([*parts, "</Document></kml>\n"])).encode()


def placemark(shape: dict[str, Any], values: dict[str, Any]) -> str:
    data = "".join(
        f'<Data name="{name}"><value>{escape(value) if isinstance(value, str) else value}</value></Data>'
        for name, value in values.items()
        if value not in (None, "")
    )
    name = escape(values.get("tree", values["block"]))
    return f"<Placemark><name>{name}</name><ExtendedData>{data}</ExtendedData>{''.join(drawn(shape))}</Placemark>\n"


def drawn(shape: dict[str, Any]) -> Iterator[str]:
    def coordinates(points: Any) -> str:
        return f"<coordinates>{' '.join(f'{lon},{lat}' for lon, lat, *_ in points)}</coordinates>"

    if shape["type"] == "Point":
        yield f"<Point>{coordinates([shape['coordinates']])}</Point>"
        return
    yield "<MultiGeometry>"
    for polygon in shapely.get_parts(shapely.geometry.shape(shape)):
        rings = [("outer", polygon.exterior), *(("inner", ring) for ring in polygon.interiors)]
        bounds = (
            f"<{side}BoundaryIs><LinearRing>{coordinates(ring.coords)}</LinearRing></{side}BoundaryIs>"
            for side, ring in rings
        )
        yield f"<Polygon>{''.join(bounds)}</Polygon>"
    yield "</MultiGeometry>"


def shapefiles(contents: Contents) -> bytes:
    with ZipFile(out := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, features in layers_of(contents).items():
            files = {suffix: io.BytesIO() for suffix in ("shp", "shx", "dbf")}
            with shapefile.Writer(**files, strict=False) as writer:
                for heading in features[0][1]:
                    writer.field(SHORT_NAMES.get(heading, heading), *field_for([one[heading] for _, one in features]))
                for shape, values in features:
                    writer.shape(shape)
                    writer.record(*values.values())
            for suffix, file in files.items():
                archive.writestr(f"{name}.{suffix}", file.getvalue())
            archive.writestr(f"{name}.prj", pyproj.CRS(4326).to_wkt("WKT1_ESRI"))
            archive.writestr(f"{name}.cpg", "UTF-8")
    return out.getvalue()


def field_for(column: list[Any]) -> tuple[str, int, int]:
    """Its type, width and decimals."""
    kinds = set(map(type, column))
    if str in kinds:
        return "C", min(max(len(text.encode()) for text in {*column, " "}), LONGEST_TEXT), 0
    return ("D", 8, 0) if date in kinds else ("N", 16, 3 * (float in kinds))
