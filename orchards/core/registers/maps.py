"""Reading GeoJSON, KML, KMZ and zipped shapefiles.

No reader here follows a link, so a file can't point at other files or hosts.
"""

import io
import re
import struct
import zipfile
import zlib
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from xml.etree import ElementTree

import orjson
import shapefile
import shapely
from pyproj import CRS
from pyproj.exceptions import ProjError
from shapely.errors import ShapelyError

from detection.errors import BadInput
from detection.folders import is_litter
from detection.wording import _
from orchards.core.earth import system_named
from orchards.core.tables.markup import check_markup
from orchards.core.tables.reading import ZIP, check_size, check_values, opened_zip, text_of

MALFORMED = (
    *(ValueError, TypeError, LookupError, AttributeError, RecursionError, RuntimeError, struct.error, zlib.error),
    *(ElementTree.ParseError, ShapelyError, shapefile.ShapefileException, zipfile.BadZipFile, ProjError),
)


class Feature(NamedTuple):
    properties: dict[str, Any]
    shape: shapely.Geometry | None


class Map(NamedTuple):
    features: list[Feature]
    system: CRS | str | None = None


def read_map(name: str, content: bytes) -> Map | None:
    """None if the file is not a map."""
    try:
        if content.startswith(ZIP):
            return from_zip(name, opened_zip(name, content))
        start = content[:200].translate(None, b"\0\xef\xbb\xbf\xfe\xff").lstrip()[:1]
        return (
            from_geojson(name, text_of(name, content))
            if start == b"{"
            else from_kml(name, content)
            if start == b"<"
            else None
        )
    except BadInput:
        raise
    except MALFORMED as error:
        raise BadInput(
            _("{name} is damaged, or is not GeoJSON, KML or a shapefile: {error}", name=name, error=str(error)[:200])
        ) from error


def from_geojson(name: str, text: str) -> Map:
    check_values(name, sum(map(text.count, ",[{")))
    document = orjson.loads(text)
    features = []
    for feature in document.get("features", [document]):
        geometry = feature.get("geometry", feature)
        properties = feature.get("properties") or {}
        features.append(Feature(properties | {"no": feature.get("id")}, geometry and shapely.geometry.shape(geometry)))
    system = (document.get("crs") or {}).get("properties", {}).get("name")
    return Map(features, system and system_named(system))


def from_kml(name: str, content: bytes) -> Map:
    check_markup(name, content.lstrip())

    def points(element: ElementTree.Element) -> list[tuple[float, ...]]:
        triples = re.sub(r", +", ",", element.findtext(".//{*}coordinates", "")).split()
        return [tuple(map(float, triple.split(",")[:2])) for triple in triples]

    features = []
    for mark in ElementTree.fromstring(content.lstrip()).iterfind(".//{*}Placemark"):
        properties = {"name": mark.findtext("{*}name")}
        properties |= {data.get("name", ""): data.findtext("{*}value") for data in mark.iterfind(".//{*}Data")}
        properties |= {data.get("name", ""): data.text for data in mark.iterfind(".//{*}SimpleData")}
        features += [Feature(properties, shapely.Point(points(point))) for point in mark.iterfind(".//{*}Point")]
        for polygon in mark.iterfind(".//{*}Polygon"):
            outer, *holes = (points(ring) for ring in polygon.iterfind(".//{*}LinearRing"))
            features.append(Feature(properties, shapely.Polygon(outer, holes)))
    return Map(features)


def from_zip(name: str, archive: zipfile.ZipFile) -> Map | None:
    members = {path.lower(): path for path in archive.namelist() if not is_litter(PurePosixPath(path))}
    check_size(
        name, sum(archive.getinfo(members[path]).file_size for path in members if path.endswith((".kml", ".shp")))
    )
    layers = [from_kml(name, archive.read(members[path])) for path in members if path.endswith(".kml")]
    for stem in (path.removesuffix("shp") for path in members if path.endswith(".shp")):
        parts = {
            kind: archive.read(members[stem + kind]) for kind in ("shp", "dbf", "prj", "cpg") if stem + kind in members
        }
        if "dbf" not in parts:
            raise BadInput(
                _("{name} lacks {stem}dbf. Zip all the files that have the shapefile's name.", name=name, stem=stem)
            )
        layers.append(from_shapefile(name, parts))
    if len({layer.system for layer in layers}) > 1:
        raise BadInput(_("{name} holds layers in different coordinate systems. Import them one at a time.", name=name))
    return Map([feature for layer in layers for feature in layer.features], layers[0].system) if layers else None


def from_shapefile(name: str, parts: dict[str, bytes]) -> Map:
    encoding = parts.get("cpg", b"utf-8").decode().strip().removeprefix("ANSI ")
    reader = shapefile.Reader(shp=io.BytesIO(parts["shp"]), dbf=io.BytesIO(parts["dbf"]), encoding=encoding)
    check_values(name, 10 * reader.numRecords)
    features = [
        Feature(entry["properties"] or {}, entry["geometry"] and shapely.geometry.shape(entry["geometry"]))
        for entry in reader.__geo_interface__["features"]
    ]
    return Map(features, CRS.from_wkt(text_of(name, parts["prj"])) if "prj" in parts else None)
