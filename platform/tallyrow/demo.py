"""The demo farm: a simulated orchard, photographed and sent in through the API as any grower's would be."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from itertools import product

from detection.pictures import as_jpeg
from orchards.farms.accounts import create_demo_farm
from orchards.farms.tokens import issue_token
from orchards.models import Farm, Role
from orchards.simulation.orchard import SimulatedBlock, SimulatedTree, simulate_block
from orchards.simulation.photos import photograph
from tallyrow.api_client import Api
from tallyrow.servers.parts import wait_for

BLOCKS = [  # name, rows, trees a row, usual ripeness, trees counted by hand
    ("River terrace", 4, 9, 0.78, 12),
    ("Hill slope", 3, 8, 0.45, 12),
    ("Young grove", 2, 6, 0.12, 0),
]


def farm() -> Farm:
    return Farm.objects.filter(simulated=True).first() or create_demo_farm()


def fill(demo: Farm, url: str) -> None:
    """Every call can be repeated, so a demo that was cut short is completed by the next start."""
    secret, token = issue_token(farm=demo, name="Demo", role=Role.AGRONOMIST)
    api = Api(url, secret)
    try:
        for seed, (name, rows, per_row, ripeness, by_hand) in enumerate(BLOCKS):
            run = uuid.uuid5(uuid.NAMESPACE_OID, f"{demo.created_at.isoformat()} {name}")
            if not demo.runs(manager="with_deleted").filter(id=run).exclude(state="open").exists():
                send_block(api, name, run, simulate_block(rows, per_row, ripeness, seed), by_hand)
        wait_for(
            "the demo to be counted",
            lambda: all(run["state"] != "processing" for run in api.call("GET", "runs/")["results"]),
        )
    finally:
        token.delete()


def send_block(api: Api, name: str, run: uuid.UUID, block: SimulatedBlock, by_hand: int) -> None:
    known = {found["name"]: found for found in api.call("GET", "blocks/")["results"]}
    details = {"name": name, "crop": "lychee", "tree_count": len(block.trees)}
    block_id = (known.get(name) or api.call("POST", "blocks/", json=details))["id"]
    api.call("PUT", f"runs/{run}/", json={"block": block_id, "name": "Simulated photos"})

    def send(view: tuple[SimulatedTree, str]) -> None:
        tree, side = view
        photo = (f"{tree.label}_{side}.jpg", as_jpeg(photograph(tree, side).pixels))
        api.call("POST", f"runs/{run}/files/", files={"file": photo}, data={"tree": tree.label, "side": side})

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(send, product(block.trees, "ab")))
    for tree, fruit in block.hand_counts(by_hand):
        api.call("POST", f"blocks/{block_id}/hand-counts/", json={"tree": tree.label, "fruit": fruit})
    api.call("POST", f"runs/{run}/finish/")
