"""How figures are shown."""

from typing import Any

from django import template
from django.utils.safestring import mark_safe

from frontend import units
from frontend.words import STAGES, words_of
from orchards.core.estimating.uncertain import Uncertain
from orchards.core.readiness import Stages
from orchards.models import Member, Role

register = template.Library()


for shown in (units.mass, units.weighed, units.area, units.per_area, units.ranged):
    register.filter(shown.__name__, shown)
register.simple_tag(units.interval)


@register.simple_tag
def mass_unit() -> str:
    return str(units.current().mass.name)


@register.simple_tag
def ellipses(marks: list[dict[str, Any]]) -> str:
    """Here, since a template would take far longer over a whole tree's fruit. They hold no user's text."""
    drawn = (
        f'<ellipse class="{mark["stage"] if mark["is_counted"] else "left-out"}" '
        f'cx="{x + width / 2:.0f}" cy="{y + height / 2:.0f}" rx="{width / 2:.0f}" ry="{height / 2:.0f}"/>'
        for mark in marks
        for x, y, width, height in [mark["box"]]
    )
    return mark_safe("".join(drawn))


@register.filter
def ranged_percent(share: Uncertain) -> str:
    ends = "–".join(f"{100 * min(end, 1):.0f}" for end in share.interval or ())
    return f"{100 * share.value:.0f} ({ends})" if ends else f"{100 * share.value:.0f}"


@register.filter
def signed_percent(share: float) -> str:
    return f"{share:+.0%}".replace("-", "−") if round(share, 2) else "0%"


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
    parts, start = [], 0.0
    for name, count in stages._asdict().items():
        if count:
            share = count / sum(stages)
            parts.append(
                {"name": name, "word": STAGES[name], "share": share, "x": f"{start:.2%}", "width": f"{share:.2%}"}
            )
            start += share
    return {"parts": parts, "legend": legend}
