"""How figures are shown."""

import math
from typing import Any

from django import template
from django.utils.translation import gettext as _

from frontend.words import words_of
from orchards.core.estimating.uncertain import Uncertain
from orchards.core.readiness import Stages
from orchards.models import Member, Role

register = template.Library()


def three_figures(value: float, like: float) -> str:
    """Rounded as `like` is when it has three significant figures: more would claim what we don't know."""
    decimals = min(2, 2 - math.floor(math.log10(like))) if like > 0 else 0
    return f"{round(value, decimals):,.{max(decimals, 0)}f}"


@register.filter
def mass(kg: float, like: float | None = None) -> str:
    """In tonnes from one tonne up. With `like`, in that figure's unit and rounding, and with no unit written."""
    scale = kg if like is None else like
    unit, size = (_("t"), 1000) if scale >= 1000 else (_("kg"), 1)
    number = three_figures(kg / size, scale / size)
    return f"{number}\u00a0{unit}" if like is None else number


@register.simple_tag
def interval(low_kg: float, high_kg: float) -> str:
    return _("%(low)s to %(high)s") % {"low": mass(low_kg, high_kg), "high": mass(high_kg)}


@register.filter
def ranged(figure: Uncertain | None) -> str:
    """A plain figure with its interval."""
    if not figure:
        return "–"
    value, *ends = (three_figures(number, figure.value) for number in (figure.value, *(figure.interval or ())))
    return f"{value} ({ends[0]}–{ends[1]})" if ends and ends[0] != ends[1] else value


@register.filter
def ranged_percent(share: Uncertain) -> str:
    ends = "–".join(f"{100 * min(end, 1):.0f}" for end in share.interval or ())
    return f"{100 * share.value:.0f} ({ends})" if ends else f"{100 * share.value:.0f}"


@register.filter
def signed_percent(share: float) -> str:
    return f"{share:+.0%}".replace("-", "−")


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.0f}%"


@register.filter
def is_at_least(member: Member, role: str) -> bool:
    return member.role >= Role[role.upper()]


@register.simple_tag(takes_context=True)
def use_words(context: template.Context, crop: str) -> str:
    """From here on, the page speaks of this crop."""
    for name, word in words_of(crop).items():
        context[name] = word
    return ""


@register.inclusion_tag("frontend/parts/stages.html")
def stage_bar(stages: Stages, legend: bool = False) -> dict[str, Any]:
    words = {"green": _("green"), "turning": _("turning"), "ready": _("ready"), "overripe": _("over-ripe")}
    parts, start = [], 0.0
    for name, count in stages._asdict().items():
        if count:
            share = count / sum(stages)
            parts.append(
                {"name": name, "word": words[name], "share": share, "x": f"{start:.2%}", "width": f"{share:.2%}"}
            )
            start += share
    return {"parts": parts, "legend": legend}
