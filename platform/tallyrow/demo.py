"""The demo farm: a simulated season, photographed and sent in through the API as any grower's would be."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import product

from django.utils import timezone

from detection.pictures import as_jpeg
from orchards.farms.accounts import create_demo_farm
from orchards.farms.tokens import issue_token
from orchards.models import Farm, Forecast, Role
from orchards.simulation.drive import ORIGIN_LAT, ORIGIN_LON
from orchards.simulation.orchard import SimulatedTree
from orchards.simulation.photos import photograph
from orchards.simulation.season import GROVE, HILL, PLANTINGS, VISITS, Planting, Visit
from tallyrow.api_client import Api
from tallyrow.servers.parts import wait_for

ROWS_APART_M, TREES_APART_M = 7, 6
DEGREE_NORTH_M, DEGREE_EAST_M = 110_750, 102_100


def farm() -> Farm:
    return Farm.objects.filter(simulated=True).first() or create_demo_farm()


def fill(demo: Farm, url: str) -> None:
    """Its crew is set last, so a demo with none was cut short, and is begun again."""
    if demo.pickers:
        return
    for made in (demo.runs, demo.blocks):
        made.update(deleted_at=timezone.now())
    demo.change(season_start_month=(demo.today() - timedelta(180)).month)
    secret, token = issue_token(farm=demo, name="Demo", role=Role.AGRONOMIST)
    api = Api(url, secret)
    try:
        blocks = {planting.name: plant(api, demo, planting) for planting in PLANTINGS}
        bloom_on = demo.today() + timedelta(GROVE.ready_on - 96)
        api.call("PATCH", f"blocks/{blocks[GROVE.name]}/season/", json={"bloom_on": str(bloom_on)})
        api.call(
            "PATCH", f"blocks/{blocks[HILL.name]}/season/", json={"stays_low_percent": 88, "stays_high_percent": 98}
        )
        for visit in VISITS:
            pay(api, demo, blocks[visit.planting.name], visit)
            # A forecast is dated when it is made, so each is put back to its day.
            wait_for("the demo's forecast", lambda: not demo.blocks.filter(forecast_is_due=True).exists())
            for forecast in Forecast.objects.filter(block__farm=demo, made_on=demo.today()):
                day = demo.today() + timedelta(visit.day)
                forecast.block.forecasts.filter(made_on=day).delete()
                forecast.change(made_on=day)
        api.call("PATCH", "plan/crew/", json={"pickers": 2, "hours_a_day": 4})
    finally:
        token.delete()


def plant(api: Api, demo: Farm, planting: Planting) -> int:
    cultivar = demo.cultivars.filter(name__startswith=planting.cultivar).first()
    block = api.call(
        "POST", "blocks/", json={"name": planting.name, "cultivar": cultivar and cultivar.id, **planting.details}
    )
    south, west = ORIGIN_LAT + PLANTINGS.index(planting) * 40 / DEGREE_NORTH_M, ORIGIN_LON
    north, east = (
        south + planting.rows * ROWS_APART_M / DEGREE_NORTH_M,
        west + planting.per_row * TREES_APART_M / DEGREE_EAST_M,
    )
    layout = {"row_direction_deg": 90, "row_spacing_m": ROWS_APART_M, "tree_spacing_m": TREES_APART_M}
    corners = [(south, west), (south, east), (north, east), (north, west)]
    api.call("POST", f"blocks/{block['id']}/layout/", json={"corners": corners} | layout)
    return block["id"]


def pay(api: Api, demo: Farm, block: int, visit: Visit) -> None:
    planting, day = visit.planting, str(demo.today() + timedelta(visit.day))
    trees = {tree.label: tree for tree in planting.on(visit.day).trees}
    if visit.scans:
        scan(api, block, day, list(trees.values()))
    for label in api.call("GET", f"blocks/{block}/sample/")["trees"] if visit.counts_by_hand else []:
        api.call(
            "POST",
            f"blocks/{block}/hand-counts/",
            json={"tree": label, "fruit": trees[label].hand_count, "counted_on": day},
        )
    if visit.weighs:
        api.call(
            "POST",
            "weights/",
            json={"block": block, "day": day, "fruit": 100, "weight_g": 100 * planting.weight_g, "mature": True},
        )
    if visit.picks:
        kg = round(visit.picks * planting.harvest_kg(visit.day))
        api.call("POST", "picks/", json={"block": block, "day": day, "weight_kg": kg, "is_last": visit.is_last})


def scan(api: Api, block: int, day: str, trees: list[SimulatedTree]) -> None:
    run = f"runs/{uuid.uuid4()}/"
    api.call("PUT", run, json={"block": block, "name": "Simulated photos", "captured_at": f"{day}T09:00:00"})

    def send(view: tuple[SimulatedTree, str]) -> None:
        tree, side = view
        photo = (f"{tree.label}_{side}.jpg", as_jpeg(photograph(tree, side).pixels))
        api.call("POST", f"{run}files/", files={"file": photo}, data={"tree": tree.label, "side": side})

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(send, product(trees, "ab")))
    api.call("POST", f"{run}finish/")
    wait_for("the demo to be counted", lambda: api.call("GET", run)["state"] != "processing")
