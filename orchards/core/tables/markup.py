"""Limits for XML, whose tree takes far more memory than its bytes."""

from contextlib import suppress
from xml.parsers import expat

from detection.errors import BadInput
from detection.wording import _
from orchards.core.tables.reading import check_size, check_values

DEEPEST, CELLS_A_TAG = 64, 2  # a tag weighs as much as that many of a table's cells


def check_markup(name: str, document: bytes | str) -> None:
    """Whether it is well formed is left to its reader."""
    check_size(name, len(document))
    check_values(name, CELLS_A_TAG * (document.count("<") if isinstance(document, str) else document.count(b"<")))
    parser, depth = expat.ParserCreate(), 0

    def step(by: int) -> None:
        nonlocal depth
        if (depth := depth + by) > DEEPEST:
            raise BadInput(_("{name} is nested more than {limit} deep, or defines entities.", name=name, limit=DEEPEST))

    parser.StartElementHandler, parser.EndElementHandler = lambda *_tag: step(1), lambda _tag: step(-1)
    parser.EntityDeclHandler = lambda *_entity: step(DEEPEST + 1)
    with suppress(expat.ExpatError):
        parser.Parse(document, True)
