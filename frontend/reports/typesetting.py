"""The look of a PDF: its font, headings and tables. All text goes through `text`, so that it stays text."""

import io
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from django.utils.translation import get_language
from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Flowable, Paragraph, SimpleDocTemplate, Table

from orchards.core.spreadsheets import printable

INK, QUIET, LEAF, LINE, GROUND = map(HexColor, ("#1c241e", "#5b665d", "#1f5c3a", "#dfe2da", "#f0f4ee"))
MARGIN = 18 * mm
WIDTH = A4[0] - 2 * MARGIN - 12
STYLES: dict[str, dict[str, Any]] = {
    "title": {"fontSize": 21, "textColor": LEAF, "spaceAfter": 2},
    "heading": {"fontSize": 13, "textColor": LEAF, "spaceBefore": 14, "spaceAfter": 5, "keepWithNext": True},
    "big": {"fontSize": 24, "textColor": INK},
    "body": {"fontSize": 9.5, "textColor": INK},
    "quiet": {"fontSize": 8.5, "textColor": QUIET},
}


@cache
def font() -> str:
    """It has both Latin and Chinese, and is embedded, so a report looks the same everywhere."""
    pdfmetrics.registerFont(TTFont("Micro Hei", Path(__file__).with_name("fonts") / "wqy-microhei.ttc"))
    return "Micro Hei"


def text(words: object, style: str = "body") -> Paragraph:
    wrapping = "CJK" if get_language() == "zh-hans" else None
    options: dict[str, Any] = STYLES[style] | {
        "fontName": font(),
        "leading": 1.4 * STYLES[style]["fontSize"],
        "wordWrap": wrapping,
    }
    return Paragraph(escape(printable(str(words))).replace("\n", "<br/>"), ParagraphStyle(style, **options))


def table(headings: Sequence[object], rows: Sequence[Sequence[Any]], shares: Sequence[float]) -> Table:
    """`shares` are the columns' widths."""
    cells = [[cell if isinstance(cell, Flowable | list) else text(cell) for cell in row] for row in rows]
    style: list[Any] = [("LINEBELOW", (0, 0), (-1, -1), 0.5, LINE), ("VALIGN", (0, 0), (-1, -1), "MIDDLE")]
    return Table(
        [[text(heading, "quiet") for heading in headings]] * bool(headings) + cells,
        [WIDTH * share / sum(shares) for share in shares],
        style=[*style, ("LEFTPADDING", (0, 0), (0, -1), 0)],
        repeatRows=bool(headings),
    )


def panel(columns: Sequence[Sequence[Flowable]]) -> Table:
    padding = [(f"{side}PADDING", (0, 0), (-1, -1), 10) for side in ("TOP", "BOTTOM", "LEFT", "RIGHT")]
    style: list[Any] = [("BACKGROUND", (0, 0), (-1, -1), GROUND), ("VALIGN", (0, 0), (-1, -1), "TOP"), *padding]
    return Table([list(columns)], [WIDTH / len(columns)] * len(columns), style=style, spaceBefore=10)


def document(title: str, footer: str, story: list[Flowable]) -> bytes:
    def foot(canvas: Any, page: Any) -> None:
        canvas.setFont(font(), 8)
        canvas.setFillColor(QUIET)
        canvas.drawString(MARGIN + 6, 10 * mm, footer)
        canvas.drawRightString(A4[0] - MARGIN - 6, 10 * mm, str(page.page))

    margins: dict[str, Any] = {f"{side}Margin": MARGIN for side in ("left", "right", "top", "bottom")}
    pages = SimpleDocTemplate(
        out := io.BytesIO(), pagesize=A4, title=title, author="Tallyrow", lang=get_language(), **margins
    )
    pages.build(story, onFirstPage=foot, onLaterPages=foot)
    return out.getvalue()
