"""A register: what a file says of each tree, checked as a whole before anything is stored."""

from typing import Any, NamedTuple

import numpy as np
import shapely
from pyproj import CRS

from detection.arrays import Array
from detection.errors import BadInput
from detection.wording import _, gettext_noop
from orchards.core import earth
from orchards.core.registers.maps import Map, read_map
from orchards.core.tables import cells
from orchards.core.tables.headings import column_of
from orchards.core.tables.reading import as_typed, check_size, read_table, table_of
from orchards.core.tables.table import Table

COLUMNS = ("tree", "row", "position", "latitude", "longitude", "status", "cultivar", "block", "id")
LONGEST = {"label": 200, "row": 64, "cultivar": 200}
STATUSES = {
    "bearing": "alive live healthy good ok active producing mature 结果 正常 挂果",
    "young": "new replant replanted seedling juvenile nonbearing non-bearing 幼树",
    "dead": "死亡 死树 枯死",
    "missing": "gap removed empty vacant 缺株 缺",
}
STATUS_OF = {word: status for status, words in STATUSES.items() for word in (status, *words.split())}
CROWN_UP_TO_HA = 0.02  # a larger shape is the block's outline
BLOCK_WITHIN_M = 20_000


class Register(NamedTuple):
    trees: list[dict[str, Any]]  # each has `label`, and only such other fields as the file has columns for
    boundary: shapely.Geometry | None = None


def read_register(name: str, content: bytes, *, block: str = "", system: str = "") -> Register:
    """`system` overrules the file's own coordinate system. Of a file with several blocks, `block` is taken."""
    check_size(name, len(content))
    stated = earth.system_named(system) if system else None
    if not (drawn := read_map(name, content)):
        register = Register(trees_in(of_block(read_table(name, content, COLUMNS), block), stated))
    else:
        register = from_map(name, drawn, block, stated or drawn.system)
    if not register.trees and not register.boundary:
        raise BadInput(_("{name} holds no trees and no outline of a block.", name=name))
    return register


def from_map(name: str, drawn: Map, block: str, system: CRS | str | None) -> Register:
    trees, outlines = [], []
    for properties, shape in drawn.features:
        if shape and shapely.get_dimensions(shape) == 2:
            outline = shapely.transform(shape, lambda xy: earth.as_wgs84(xy[:, ::-1], system or "WGS84")[:, ::-1])
            if not earth.area_ha(outline) <= CROWN_UP_TO_HA:
                outlines.append((block.casefold() in (str(value).casefold() for value in properties.values()), outline))
                continue
        if not shape or shapely.get_dimensions(shape) != 1:
            centre = {"latitude": shape.centroid.y, "longitude": shape.centroid.x} if shape else {}
            trees.append({key.casefold(): value for key, value in properties.items() if value is not None} | centre)
    header = list(dict.fromkeys(key for tree in trees for key in tree))
    header = [key for key in header if column_of(key) in COLUMNS][:100]
    lines = enumerate([header, *([as_typed(tree.get(key)) for key in header] for tree in trees)])
    listed = trees_in(of_block(table_of(name, lines, COLUMNS, gettext_noop("feature")), block), system) if trees else []
    ours = [outline for is_named, outline in outlines if is_named] or [outline for _, outline in outlines]
    if ours and not np.abs(shapely.get_coordinates(ours)[:, 1]).max() <= 90:
        raise BadInput(
            _("{name}: its outline is not in degrees. Give its coordinate system, such as UTM 49N.", name=name)
        )
    return Register(listed, shapely.union_all(shapely.make_valid(ours)) if ours else None)


def of_block(table: Table, block: str) -> Table:
    names = [name.casefold() for name in table.texts("block")]
    if len({*names}) <= 1:
        return table
    if block.casefold() not in names:
        raise BadInput(_("{name} lists several blocks, and none is named “{block}”.", name=table.name, block=block))
    return table.only([entry for entry, name in enumerate(names) if name == block.casefold()])


def trees_in(table: Table, system: CRS | str | None) -> list[dict[str, Any]]:
    fields: dict[str, list[Any]] = {column: table.texts(column) for column in ("row", "cultivar") if column in table}
    if "position" in table:
        fields["position"] = table.values("position", lambda cell: int(cells.position(cell)))
    if "status" in table:
        fields["status"] = [status or "bearing" for status in table.values("status", status_of)]
    if "latitude" in table or "longitude" in table:
        coordinates = coordinates_in(table, system)
        fields["lat"], fields["lon"] = np.where(np.isnan(coordinates), None, coordinates.round(9)).T.tolist()  # type: ignore[call-overload]
    fields["label"] = labels_in(table)
    for field in LONGEST.keys() & fields.keys():
        for entry, text in enumerate(fields[field]):
            if len(text) > LONGEST[field] or "\0" in text:
                raise table.fault(
                    entry, _("the {field} is not text of up to {limit} characters.", field=field, limit=LONGEST[field])
                )
    trees: dict[str, tuple[int, dict[str, Any]]] = {}
    for entry, values in enumerate(zip(*fields.values(), strict=True)):
        tree = dict(zip(fields, values, strict=True))
        first, twin = trees.setdefault(tree["label"], (entry, tree))
        if twin != tree:
            raise table.fault(
                entry,
                _(
                    "tree “{label}” is also at {where} {lines}. Each tree of a block needs a label of its own.",
                    label=tree["label"],
                    where=_(table.line_word),
                    lines=table.lines[first],
                ),
            )
    return [tree for _, tree in trees.values()]


def labels_in(table: Table) -> list[str]:
    if "tree" in table or "id" in table:
        labels = table.texts("tree" if "tree" in table else "id")
    elif "row" in table and "position" in table:
        labels = [r and p and f"{r}-{p}" for r, p in zip(table.texts("row"), table.texts("position"), strict=True)]
    else:
        raise BadInput(
            _("{name} doesn't label its trees. It needs a column “tree”, or “row” and “position”.", name=table.name)
        )
    if "" in labels:
        raise table.fault(labels.index(""), _("the tree has no label."))
    return labels


def status_of(cell: str) -> str:
    if cells.tidy(cell) not in STATUS_OF:
        raise ValueError(_("is not one of {statuses}.", statuses=", ".join(STATUSES)))
    return STATUS_OF[cells.tidy(cell)]


def coordinates_in(table: Table, system: CRS | str | None = None, *, is_one_block: bool = True) -> Array:
    """(n, 2), NaN for an entry with none. A receiver with no fix writes 0, 0."""
    given = np.column_stack([table.numbers(column, cells.coordinate) for column in ("latitude", "longitude")])
    given[(given == 0).all(1)] = np.nan
    for entry in np.flatnonzero(np.isnan(given).sum(1) == 1).tolist():
        raise table.fault(entry, _("it has only one of latitude and longitude."))
    known, coordinates = np.flatnonzero(~np.isnan(given[:, 0])), given.copy()
    if system and len(known):
        coordinates[known] = earth.as_wgs84(given[known], system)
    for entry in np.flatnonzero((np.abs(coordinates) > (90, 180)).any(1)).tolist():
        lat, lon = given[entry]
        if abs(lat) <= 180 and abs(lon) <= 90:
            raise table.fault(
                entry, _("latitude {lat:g} is out of range. Are latitude and longitude swapped?", lat=lat)
            )
        advice = (
            _("Is its coordinate system right?")
            if system
            else _("If they are metres, give their system, as in UTM 49N.")
        )
        raise table.fault(
            entry,
            _(
                "{lat:.10g}, {lon:.10g} are not degrees of latitude and longitude. {advice}",
                lat=lat,
                lon=lon,
                advice=advice,
            ),
        )
    if not is_one_block:
        return coordinates
    middle = coordinates[known[np.argsort(coordinates[known, 0])[len(known) // 2 :][:1]]]
    away_m = earth.distances_m(coordinates[known], middle)
    for entry, metres in zip(known[away_m > BLOCK_WITHIN_M].tolist(), away_m[away_m > BLOCK_WITHIN_M], strict=True):
        raise table.fault(
            entry, _("the tree is {km:,.0f} km from the others. Check its coordinates.", km=metres / 1000)
        )
    return coordinates
