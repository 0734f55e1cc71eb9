"""The main pages on simulated farms of three seasons, in this process: python -m benchmarks.pages"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from benchmarks.tables import table
from tallyrow.django_setup import set_up
from tallyrow.memory import collect_seldom
from tallyrow.servers.parts import parts_of

FARMS = (50, 1000), (1, 50_000)  # blocks, and the trees of each
PAGES = {
    "Dashboard": "",
    "Block": "blocks/{block}/",
    "Its working": "blocks/{block}/working/",
    "Tree": "trees/{tree}/",
    "Run": "runs/{run}/",
    "Runs": "runs/",
    "Map": "map/",
    "Plan": "plan/",
    "Seasons": "seasons/",
    "Weekly supply": "/supply/",
    "In the field": "field/",
    "Reports": "reports/",
    "The map's trees": "/api/v1/map/",
}


def addresses_of(farm: Any) -> dict[str, str]:
    block = farm.blocks.first()
    ids = {"block": block.id, "tree": block.trees.first().id, "run": block.runs.first().id}
    pages = {name: path if path.startswith("/") else f"/farms/{farm.id}/{path}" for name, path in PAGES.items()}
    return {name: path.format(**ids) for name, path in pages.items()}


def milliseconds(action: Callable[[], object]) -> int:
    """The median of five, or of as many as take three seconds."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 3:
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return round(1000 * statistics.median(times))


def timings(farm: Any, token: str) -> dict[str, int]:
    from django.test import Client

    from orchards.register.revisions import revise

    client, addresses = Client(headers={"Host": "localhost", "Authorization": f"Bearer {token}"}), addresses_of(farm)
    client.force_login(farm.members.get().user)

    def fetch(address: str, after_a_change: bool = False) -> None:
        if after_a_change:
            revise([farm.blocks.first()])
        answer = client.get(address)
        assert answer.status_code == 200, address
        answer.getvalue()

    for address in addresses.values():  # a home that was kept may have another release's figures
        fetch(address)
    found = {name: milliseconds(lambda: fetch(at)) for name, at in addresses.items()}  # noqa: B023
    return found | {"Block, first after a change": milliseconds(lambda: fetch(addresses["Block"], True))}


@click.command()
@click.option(
    "--home", type=click.Path(path_type=Path), help="Keep the farms here, to time them again or look at them."
)
def main(home: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        os.environ |= {"TALLYROW_HOME": str(home or f"{scratch}/home"), "DATABASE_URL": ""}
        collect_seldom()  # as the server does
        set_up()
        from django.conf import settings

        from benchmarks.large_farm import large_farm
        from orchards.farms.tokens import issue_token
        from orchards.models import Farm, Role
        from tallyrow.servers import broker, database

        with parts_of(settings.HOME) as parts:
            assert parts
            database.start(parts)
            broker.start(parts)
            columns = []
            for blocks, trees in FARMS:
                name = f"farm-{blocks}-{trees}"
                farm = Farm.objects.filter(name=name).first() or large_farm(name, blocks, trees)
                columns.append(timings(farm, issue_token(farm=farm, name="Timed", role=Role.VIEWER)[0]))
    headings = ["", *(f"{blocks} × {trees:,}" for blocks, trees in FARMS)]
    table("Milliseconds", headings, ([name, *(column[name] for column in columns)] for name in columns[0]))


if __name__ == "__main__":
    main()
