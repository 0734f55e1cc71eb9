from django.urls import path
from rest_framework.routers import SimpleRouter

from orchards.api.errors import no_such_address
from orchards.api.schema import openapi
from orchards.counting.api import Detectors
from orchards.deleting.api import DeletedThings
from orchards.farms.api import Devices, TheFarm
from orchards.farms.people_api import Invitations, Members, Tokens
from orchards.harvest.api import BlockHarvest, Seasons
from orchards.harvest.farm_api import FarmHarvest
from orchards.harvest.measurements_api import MEASUREMENTS, HandCounts, viewset_of
from orchards.register.api import Blocks, Cultivars
from orchards.review.api import Frames
from orchards.runs.api import Runs
from orchards.runs.rigs_api import Rigs
from orchards.runs.tus import Uploads

router = SimpleRouter(use_regex_path=False)
router.register("blocks", Blocks, "block")
router.register("blocks", BlockHarvest, "block-harvest")
router.register("blocks", Seasons, "block-season")
router.register("hand-counts", HandCounts, "hand-count")
for name, kind in MEASUREMENTS.items():
    router.register(name, viewset_of(kind), name)
router.register("cultivars", Cultivars, "cultivar")
router.register("detectors", Detectors, "detector")
router.register("devices", Devices, "device")
router.register("frames", Frames, "frame")
router.register("invitations", Invitations, "invitation")
router.register("members", Members, "member")
router.register("tokens", Tokens, "token")
router.register("uploads", Uploads, "upload")
router.register("rigs", Rigs, "rig")
router.register("runs", Runs, "run")

urlpatterns = [
    path("blocks/<int:pk>/trees.csv", BlockHarvest.as_view({"get": "trees_csv"})),
    path("farm/", TheFarm.as_view({"get": "retrieve", "patch": "partial_update"})),
    path("contact/", TheFarm.as_view({"post": "contact"})),
    path("estimate/", FarmHarvest.as_view({"get": "estimate"})),
    path("map/", FarmHarvest.as_view({"get": "map"})),
    path("todos/", FarmHarvest.as_view({"get": "todos"})),
    path("supply/", FarmHarvest.as_view({"get": "supply"})),
    path("reviewed.zip", Frames.as_view({"get": "reviewed"})),
    path("deleted/", DeletedThings.as_view({"get": "deleted"})),
    path("deleted/restore/", DeletedThings.as_view({"post": "restore"})),
    path("seasons/", FarmHarvest.as_view({"get": "seasons"})),
    path("plan/", FarmHarvest.as_view({"get": "plan"})),
    path("plan.csv", FarmHarvest.as_view({"get": "plan_csv"})),
    path("plan/crew/", FarmHarvest.as_view({"patch": "crew"})),
    path("plan/days/", FarmHarvest.as_view({"put": "crew_day"})),
    path("plan/picks/", FarmHarvest.as_view({"put": "fixed_pick"})),
    path("openapi.json", openapi),
    *router.urls,
    path("<path:rest>", no_such_address),
]
