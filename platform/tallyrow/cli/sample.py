"""`tallyrow sample`"""

import json
from pathlib import Path

import click
import numpy as np

from orchards.core.estimating.count_tables import read_counts
from orchards.core.estimating.sampling import ADVISED_HAND_COUNTS, to_count
from tallyrow.cli.options import EXISTING_FILE, json_option


@click.command()
@click.argument("table", type=EXISTING_FILE)
@click.option("--trees", type=click.IntRange(1, 500), default=ADVISED_HAND_COUNTS, help="How many in each block.")
@json_option
def sample(table: Path, trees: int, as_json: bool) -> None:
    """Choose the trees of each block to count by hand. Those that have a hand count are among them."""
    chosen = {}
    for labels, counts in read_counts(table.name, table.read_bytes()):
        counted = np.flatnonzero(~np.isnan(counts.hand) & ~np.isnan(counts.camera))
        picked = [*counted[:trees], *to_count(labels, counts.camera, counts.places, trees, counted)]
        chosen[counts.name] = [labels[tree] for tree in sorted(picked)]
    if as_json:
        click.echo(
            json.dumps({"trees": [{"block": block, "tree": tree} for block in chosen for tree in chosen[block]]})
        )
        return
    for block, labels in chosen.items():
        click.echo(f"{block or 'Count'}: {', '.join(labels) or 'no tree has a camera count'}")
