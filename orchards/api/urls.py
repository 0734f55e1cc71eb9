from django.urls import path
from rest_framework.routers import SimpleRouter

from orchards.api.errors import no_such_address
from orchards.counting.api import Detectors
from orchards.harvest.api import BlockHarvest
from orchards.register.api import Blocks, Cultivars
from orchards.runs.api import Runs
from orchards.runs.rigs_api import Rigs

router = SimpleRouter(use_regex_path=False)
router.register("blocks", Blocks, "block")
router.register("blocks", BlockHarvest, "block-harvest")
router.register("cultivars", Cultivars, "cultivar")
router.register("detectors", Detectors, "detector")
router.register("rigs", Rigs, "rig")
router.register("runs", Runs, "run")

urlpatterns = [
    path("blocks/<int:pk>/trees.csv", Blocks.as_view({"get": "trees_csv"})),
    *router.urls,
    path("<path:rest>", no_such_address),
]
