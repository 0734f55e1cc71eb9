"""A block: its yield, map, hand counts and trees."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from natsort import natsorted

from frontend.access import FarmRequest, farm_page
from frontend.forms.harvest import HandCountForm
from frontend.forms.settings import BlockForm
from frontend.maps import block_map, farm_sketch
from frontend.words import words_of
from orchards.counting.standing import seasons
from orchards.harvest.estimates import estimate_of
from orchards.harvest.measurements import changed
from orchards.models import Block, Role
from orchards.register.api import trees_csv
from orchards.runs.selectors import runs_in

TREES_A_PAGE = 100


def estimated(request: FarmRequest, block_id: int) -> dict[str, Any]:
    """What every page of a block shows, for the season asked for."""
    shown = get_object_or_404(request.farm.blocks, id=block_id)
    known = seasons(shown)
    estimate = estimate_of(shown, next((season for season in known if str(season) == request.GET.get("season")), None))
    return {**words_of(shown.crop), "shown": shown, "estimate": estimate, "seasons": known}


@farm_page()
def block(request: FarmRequest, block_id: int) -> HttpResponse:
    context = estimated(request, block_id)
    trees = natsorted(context["estimate"].standing.trees, key=lambda entry: entry.tree.label)
    context |= {
        "map": block_map(context["estimate"]),
        "form": HandCountForm(None, context["shown"]),
        "page": Paginator(trees, TREES_A_PAGE).get_page(request.GET.get("page")),
        "runs": runs_in(context["shown"])[:10],
    }
    return render(request, "frontend/block.html", context)


@farm_page(to_see=Role.AGRONOMIST)
def edit_block(request: FarmRequest, block_id: int | None = None) -> HttpResponse:
    edited = get_object_or_404(request.farm.blocks, id=block_id) if block_id else Block(farm=request.farm)
    form = BlockForm(request.POST or None, edited)
    if form.is_valid():
        changed(form.save())
        return redirect("block", request.farm.id, edited.id)
    return render(request, "frontend/form.html", {"form": form, "title": edited.name or _("New block")})


@farm_page()
def block_csv(request: FarmRequest, block_id: int) -> HttpResponse:
    return trees_csv(get_object_or_404(request.farm.blocks, id=block_id))


@farm_page(to_see=Role.AGRONOMIST)
def register(request: FarmRequest, block_id: int) -> HttpResponse:
    return render(request, "frontend/register.html", {"shown": get_object_or_404(request.farm.blocks, id=block_id)})


@farm_page(to_see=Role.AGRONOMIST)
def draw(request: FarmRequest, block_id: int) -> HttpResponse:
    shown = get_object_or_404(request.farm.blocks, id=block_id)
    ring = shown.boundary["coordinates"][0][:-1] if shown.boundary and shown.boundary["type"] == "Polygon" else []
    context = {"shown": shown, "corners": "\n".join(f"{lat:.7f}, {lon:.7f}" for lon, lat, *_ in ring)}
    return render(request, "frontend/draw.html", context | {"map": farm_sketch(request.farm)})
