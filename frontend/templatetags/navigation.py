"""Words and links for getting about."""

from typing import Any

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils.html import json_script
from django.utils.translation import gettext_lazy as _

from frontend.access import FarmRequest
from orchards.models import Role

register = template.Library()

LINKS = [
    ("farm", _("Dashboard"), Role.VIEWER),
    ("map", _("Map"), Role.VIEWER),
    ("plan", _("Plan"), Role.VIEWER),
    ("seasons", _("Seasons"), Role.VIEWER),
    ("runs", _("Runs"), Role.VIEWER),
    ("reports", _("Reports"), Role.VIEWER),
    ("field", _("In the field"), Role.FIELD_WORKER),
    ("settings", _("Settings"), Role.AGRONOMIST),
]


@register.filter
def farm_links(request: FarmRequest) -> list[tuple[Any, str]]:
    return [
        (label, reverse(name, args=[request.farm.id])) for name, label, role in LINKS if request.member.role >= role
    ]


@register.simple_tag
def map_words() -> str:
    """For the map's own controls."""
    scroll = _("Hold Ctrl and scroll to zoom")
    words = {
        "Map.Title": _("Map"),
        "NavigationControl.ZoomIn": _("Zoom in"),
        "NavigationControl.ZoomOut": _("Zoom out"),
        "CooperativeGesturesHandler.WindowsHelpText": scroll,
        "CooperativeGesturesHandler.MacHelpText": scroll,
        "CooperativeGesturesHandler.MobileHelpText": _("Use two fingers to move the map"),
    }
    return json_script(words, "map-words")


@register.simple_tag
def languages() -> Any:
    """Each named in itself."""
    return settings.LANGUAGES
