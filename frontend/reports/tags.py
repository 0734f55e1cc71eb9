"""Sheets of QR tags. A tag opens the field page at its tree, and holds its id, so it outlives a new label."""

import io

import cv2
from django.urls import reverse
from django.utils.translation import gettext as _
from PIL import Image
from reportlab.lib.pagesizes import A4
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from frontend.reports.contents import Contents
from frontend.reports.typesetting import LINE, font
from orchards.core.spreadsheets import printable
from orchards.errors import Refused
from orchards.models import Tree

ACROSS, DOWN, MOST_TAGS = 3, 4, 12_000
WIDTH, HEIGHT, CODE = 64 * mm, 69 * mm, 48 * mm


def tags(contents: Contents) -> bytes:
    trees = Tree.objects.filter(block__in=contents.blocks).exclude(status__in=[Tree.Status.DEAD, Tree.Status.MISSING])
    trees = (trees.filter(row__iexact=contents.row) if contents.row else trees).order_by("block", "natural_label")
    if not 0 < len(listed := trees.values_list("id", "label", "block__name")[: MOST_TAGS + 1]) <= MOST_TAGS:
        raise Refused(_("Tags can be made for 1 to 12,000 trees at a time. Choose a block with trees, or one row."))
    page, encoder = Canvas(out := io.BytesIO(), A4), cv2.QRCodeEncoder.create()
    field = contents.site + reverse("field", args=[contents.farm.id])
    for number, (id, label, block) in enumerate(listed):
        if number and not number % (ACROSS * DOWN):
            page.showPage()
        x, y = (
            A4[0] / 2 + (number % ACROSS - ACROSS / 2) * WIDTH,
            A4[1] / 2 + (DOWN / 2 - 1 - number // ACROSS % DOWN) * HEIGHT,
        )
        code = Image.fromarray(encoder.encode(f"{field}#tree={id}").repeat(4, 0).repeat(4, 1)).convert("1")
        page.drawInlineImage(code, x + (WIDTH - CODE) / 2, y + 18 * mm, CODE, CODE)
        page.setStrokeColor(LINE)
        page.rect(x, y, WIDTH, HEIGHT)
        for words, size, up in ((printable(label), 24, 9.5 * mm), (printable(block), 10, 4 * mm)):
            page.setFont(font(), min(size, (WIDTH - 6 * mm) / max(page.stringWidth(words, font(), 1), 1)))
            page.drawCentredString(x + WIDTH / 2, y + up, words)
    page.save()
    return out.getvalue()
