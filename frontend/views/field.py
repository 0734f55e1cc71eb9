"""The page for a phone in the orchard, which works with no signal."""

from pathlib import Path

from django.http import HttpResponse
from django.shortcuts import render

from detection.crops import CROPS
from frontend import units
from frontend.access import FarmRequest, farm_page
from orchards.harvest.kept import blocks_of, estimates
from orchards.models import Role, Side

WORKER = Path(__file__).parents[1] / "static/frontend/field-worker.js"


@farm_page(to_see=Role.FIELD_WORKER)
def field(request: FarmRequest) -> HttpResponse:
    blocks = blocks_of(request.farm)
    listed = [
        {"id": block.id, "name": block.name, "hasRegister": block.has_register}
        | {"byQuadrat": CROPS[block.crop].by_quadrat, "toCount": [tree.label for tree in estimate.trees_to_count]}
        for block, estimate in zip(blocks, estimates(blocks), strict=True)
    ]
    settings = {"blocks": listed, "zone": request.farm.time_zone, "kgInUnit": units.current().mass.size}
    return render(request, "frontend/field.html", {"settings": settings, "sides": Side.choices})


@farm_page(to_see=Role.FIELD_WORKER)
def worker(request: FarmRequest) -> HttpResponse:
    """A service worker can only serve pages under its own address."""
    return HttpResponse(WORKER.read_bytes(), "text/javascript")
