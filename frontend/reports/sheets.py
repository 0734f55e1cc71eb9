"""Spreadsheets. The CSV is for programs, so it is in English and kg; the workbook is in the farm's own terms."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

from django.utils.translation import gettext as _
from xlsxwriter import Workbook

from frontend import units
from frontend.reports.contents import Contents, with_dates
from frontend.words import STAGES
from orchards.core.estimating.uncertain import Uncertain
from orchards.core.spreadsheets import as_csv
from orchards.models import Tree

Rows = Iterable[Sequence[Any]]


def csv(contents: Contents) -> bytes:
    return as_csv([contents.trees, *zip(*contents.trees.values(), strict=True)])


def in_unit(kg: float | None, decimals: int = 0) -> float | None:
    return kg and round(kg / units.current().mass.size, decimals)


def with_ends(kg: Uncertain | None) -> list[float | None]:
    return list(map(in_unit, (kg.value, kg.low, kg.high) if kg else (None,) * 3))


def mass_headings(*names: str) -> list[str]:
    return [_("%(label)s, %(unit)s") % {"label": name, "unit": units.current().mass.name} for name in names]


def block_rows(contents: Contents) -> Rows:
    area = units.current().area
    yield [
        *(_("Block"), _("Cultivar"), _("Season"), _("Scanned"), _("Basis"), _("Covers")),
        *mass_headings(_("Expected yield"), _("Low"), _("High"), _("Picked")),
        *(
            _("Drop"),
            _("Half ready"),
            _("Earliest"),
            _("Latest"),
            _("%(label)s, %(unit)s") % {"label": _("Area"), "unit": area.name},
        ),
    ]
    for one in contents.estimates:
        covers = _("the whole block") if one.is_whole_block else _("only what was photographed")
        for lot in one.lots:
            about = [lot.block.name, str(lot.cultivar or ""), one.season, one.scanned_on, str(one.basis.label), covers]
            drop = str(lot.stays.origin.label) if lot.stays else "" if lot.is_finished else _("not allowed for")
            size = one.area_ha and round(one.area_ha * lot.share_of_trees / area.size, 2)
            yield [*about, *with_ends(lot.kg), in_unit(lot.picked_kg), drop, *(lot.window or [None] * 3)[:3], size]


def week_rows(contents: Contents) -> Rows:
    yield [_("Week from"), *mass_headings(_("Picked"), _("To pick"), _("Low"), _("High"))]
    for monday, week in contents.weeks.items():
        yield [monday, in_unit(week.picked_kg), *with_ends(week.planned)]


def tree_rows(contents: Contents) -> Rows:
    headings = {
        "block": _("Block"), "tree": _("Label"), "row": _("Row"), "position": _("Position"), "cultivar": _("Cultivar"),
        "status": _("Status"), "scanned_on": _("Scanned"), "camera_count": _("Seen"), **STAGES,
        "kg": mass_headings(_("Expected yield"))[0], "change_percent": f"{_('Change')}, %",
        "half_ready_on": _("Half ready"), "latitude": _("Latitude"), "longitude": _("Longitude"),
    }  # fmt: skip
    yield list(map(str, headings.values()))
    if table := with_dates(contents.trees):
        statuses = {status: str(label) for status, label in Tree.Status.choices}
        table |= {"status": list(map(statuses.get, table["status"])), "kg": [in_unit(kg, 1) for kg in table["kg"]]}
        yield from zip(*(table[name] for name in headings), strict=True)


def workbook(contents: Contents) -> bytes:
    options = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "yyyy-mm-dd"}
    with Workbook(out := io.BytesIO(), options | {"constant_memory": True}) as book:
        book.set_properties({"title": contents.name, "comments": _("simulated") * contents.farm.simulated})
        bold = book.add_format({"bold": True, "bottom": 1, "text_wrap": True})
        for name, rows in ((_("Blocks"), block_rows), (_("Weekly supply"), week_rows), (_("Trees"), tree_rows)):
            sheet = book.add_worksheet(name)
            sheet.set_column(0, 20, 15)
            sheet.freeze_panes(1, 1)
            for number, row in enumerate(rows(contents)):
                sheet.write_row(number, 0, row, None if number else bold)
    return out.getvalue()
