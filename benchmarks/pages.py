"""Pages and API calls on a small block and a large one, in this process: python -m benchmarks.pages

The counts are simulated, and written straight to a throwaway database.
"""

import os
import tempfile
import timeit
import uuid
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.tables import table
from tallyrow.django_setup import set_up

SIZES = (500, 5000)
SCANS = 3


def timings(trees: int) -> dict[str, int]:
    """Milliseconds for a block of that many trees, each scanned from both sides three times."""
    from django.test import Client

    from orchards import models
    from orchards.farms.accounts import create_farm_and_owner
    from orchards.harvest.hand_counts import record_hand_count
    from orchards.runs.services import finish_run, open_run

    farm, random = models.Farm(name="Timed"), np.random.default_rng(0)
    token = create_farm_and_owner(farm=farm, username="timed").token
    block = farm.blocks.create(name="Timed", tree_count=trees)
    planted = models.Tree.objects.bulk_create(
        models.Tree(block=block, label=f"R{n // 50}-{n % 50}") for n in range(trees)
    )
    for _ in range(SCANS):
        run = finish_run(run=open_run(farm=farm, id=uuid.uuid4(), block=block)[0])
        counted = partial(
            models.TreeCount, analysis=run.analyses.get(), photos=1, photos_used=1, frames=[], by_label=True
        )
        views = [(tree, side, random.poisson(4, 20).tolist()) for tree in planted for side in "ab"]
        models.TreeCount.objects.bulk_create(
            counted(tree=t, side=side, fruit=sum(bins), ripeness=bins) for t, side, bins in views
        )
    for tree in planted[:12]:
        record_hand_count(block=block, tree=tree.label, fruit=1000)

    client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {token}"})
    client.force_login(farm.members.get().user)
    addresses = {
        "Dashboard": f"/farms/{farm.id}/",
        "Block page": f"/farms/{farm.id}/blocks/{block.id}/",
        "Tree page": f"/farms/{farm.id}/trees/{planted[0].id}/",
        "`estimate/`": f"/api/v1/blocks/{block.id}/estimate/",
        "`tree-counts/`": f"/api/v1/runs/{run.id}/tree-counts/",
        "`trees.csv`": f"/api/v1/blocks/{block.id}/trees.csv",
    }
    assert all(client.get(address).status_code == 200 for address in addresses.values())
    return {
        name: round(1000 * min(timeit.repeat(partial(client.get, at), number=1, repeat=3)))
        for name, at in addresses.items()
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        os.environ |= {"TALLYROW_HOME": f"{scratch}/home", "DATABASE_URL": ""}
        set_up()
        from tallyrow.servers import database

        with database.available():
            columns = list(map(timings, SIZES))
    table(
        "Milliseconds",
        ["", *(f"{size:,} trees" for size in SIZES)],
        ([name, *(c[name] for c in columns)] for name in columns[0]),
    )


if __name__ == "__main__":
    main()
