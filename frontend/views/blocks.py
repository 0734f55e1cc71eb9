"""A block: its yield, map, hand counts and trees."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from natsort import natsorted

from frontend.access import FarmRequest, farm_page
from frontend.forms import BlockForm, HandCountForm
from frontend.maps import block_map, farm_sketch
from frontend.words import words_of
from orchards.counting.standing import seasons, standing
from orchards.errors import Refused
from orchards.harvest.estimates import Estimate
from orchards.harvest.hand_counts import record_hand_count
from orchards.models import Block, HandCount, Role
from orchards.register.api import trees_csv
from orchards.runs.selectors import runs_in

TREES_A_PAGE = 100


@farm_page(to_change=Role.FIELD_WORKER)
def block(request: FarmRequest, block_id: int) -> HttpResponse:
    shown = get_object_or_404(request.farm.blocks, id=block_id)
    form = HandCountForm(request.POST or None, shown)
    if form.is_valid():
        try:
            record_hand_count(block=shown, **form.cleaned_data)
        except Refused as error:
            form.add_error(error.field, str(error))
        else:
            return back_to_hand_counts(shown)
    scanned_in = seasons(shown)
    trees = standing(shown, next((season for season in scanned_in if str(season) == request.GET.get("season")), None))
    estimate = Estimate(trees)
    context = {
        **words_of(shown.crop),
        "shown": shown,
        "estimate": estimate,
        "seasons": scanned_in,
        "map": block_map(trees, estimate.per_m2_for_each_seen),
        "form": form,
        "page": Paginator(natsorted(trees.trees, key=lambda entry: entry.tree.label), TREES_A_PAGE).get_page(
            request.GET.get("page")
        ),
        "runs": runs_in(shown)[:10],
    }
    return render(request, "frontend/block.html", context)


def back_to_hand_counts(block: Block) -> HttpResponse:
    return redirect(reverse("block", args=[block.farm_id, block.id], fragment="hand-counts"))


@farm_page(to_see=Role.AGRONOMIST)
def edit_block(request: FarmRequest, block_id: int | None = None) -> HttpResponse:
    edited = get_object_or_404(request.farm.blocks, id=block_id) if block_id else Block(farm=request.farm)
    form = BlockForm(request.POST or None, edited)
    if form.is_valid():
        return redirect("block", request.farm.id, form.save().id)
    return render(request, "frontend/form.html", {"form": form, "title": edited.name or _("New block")})


@farm_page(to_change=Role.FIELD_WORKER)
@require_POST
def remove_hand_count(request: FarmRequest, count_id: int) -> HttpResponse:
    count = get_object_or_404(HandCount, tree__block__farm=request.farm, id=count_id)
    count.set_deleted(True)
    return back_to_hand_counts(count.tree.block)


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
