"""A crop's own words, for pages."""

from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from detection.crops import CROPS

STAGES = {"green": _("green"), "turning": _("turning"), "ready": _("ready"), "overripe": _("over-ripe")}


def words_of(crop: str) -> dict[str, Any]:
    """`crop`, and each word as `w_tree` and, to start a sentence, `W_tree`: names that translations can hold."""
    words = {name: gettext(word) for name, word in CROPS[crop].words._asdict().items()}
    lower, upper = (
        {f"w_{name}": word for name, word in words.items()},
        {f"W_{name}": capfirst(word) for name, word in words.items()},
    )
    return {"crop": CROPS[crop], **lower, **upper}
