"""A block: its yield, map, hand counts and trees."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from frontend import maps
from frontend.access import FarmRequest, farm_page
from frontend.forms.harvest import HandCountForm
from frontend.forms.settings import BlockForm
from frontend.season_charts import forecast_chart, ripening_chart
from frontend.words import words_of
from orchards.counting.standing import standing
from orchards.harvest.kept import estimate_of
from orchards.models import Block, Role
from orchards.register.blocks import save_block
from orchards.runs.selectors import runs_in

TREES_A_PAGE = 100


def estimated(request: FarmRequest, block_id: int) -> dict[str, Any]:
    """What every page of a block shows, for the season asked for."""
    shown = get_object_or_404(request.farm.blocks, id=block_id)
    estimate = estimate_of(shown)
    for season in estimate.seasons:
        if str(season) == request.GET.get("season") and season != estimate.season:
            estimate = estimate_of(shown, season)
    return {**words_of(shown.crop), "shown": shown, "estimate": estimate}


@farm_page()
def block(request: FarmRequest, block_id: int) -> HttpResponse:
    context = estimated(request, block_id)
    shown, estimate = context["shown"], context["estimate"]
    page = Paginator(shown.trees.all(), TREES_A_PAGE).get_page(request.GET.get("page"))
    listed = standing(shown, estimate.season, shown.trees.all()[max(page.start_index() - 1, 0) : page.end_index()])
    last_season = shown.forecasts.filter(season=estimate.season - 1).last()
    layers = maps.layers_of(shown.crop, per_m2=estimate.has_densities)
    path = f"blocks/{block_id}/map/" + (f"?season={estimate.season}" if "season" in request.GET else "")
    context |= {
        "map": estimate.trees_listed and maps.tree_map(request.farm, path, shown.crop, layers),
        "charts": [forecast_chart(request.farm, estimate), ripening_chart(estimate.lots, last_season)],
        "trees": map(listed.entry, range(len(listed.trees))),
        "form": HandCountForm(None, shown, request.GET.get("counted_on")),
        "page": page,
        "runs": runs_in(context["shown"])[:10],
    }
    return render(request, "frontend/block.html", context)


@farm_page(to_see=Role.AGRONOMIST)
def edit_block(request: FarmRequest, block_id: int | None = None) -> HttpResponse:
    edited = get_object_or_404(request.farm.blocks, id=block_id) if block_id else Block(farm=request.farm)
    form = BlockForm(request.POST or None, edited)
    if form.is_valid():
        return redirect("block", request.farm.id, save_block(block=edited, **form.cleaned_data).id)
    return render(request, "frontend/edit_block.html", {"form": form, "title": edited.name or _("New block")})


@farm_page(to_see=Role.AGRONOMIST)
def register(request: FarmRequest, block_id: int) -> HttpResponse:
    shown = get_object_or_404(request.farm.blocks, id=block_id)
    return render(request, "frontend/register.html", {"shown": shown, "base_map": maps.base_map(request.farm)})


@farm_page(to_see=Role.AGRONOMIST)
def draw(request: FarmRequest, block_id: int) -> HttpResponse:
    shown = get_object_or_404(request.farm.blocks, id=block_id)
    ring = shown.boundary["coordinates"][0][:-1] if shown.boundary and shown.boundary["type"] == "Polygon" else []
    context = {"shown": shown, "corners": "\n".join(f"{lat:.7f}, {lon:.7f}" for lon, lat, *_ in ring)}
    return render(request, "frontend/draw.html", context | {"map": maps.farm_sketch(request.farm)})
