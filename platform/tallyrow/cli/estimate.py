"""`tallyrow estimate`"""

import json
from pathlib import Path
from typing import Any

import click
import numpy as np

from orchards.core.estimating.calibration import likely_slips
from orchards.core.estimating.count_tables import Listed, read_counts
from orchards.core.estimating.totals import totals
from orchards.core.estimating.uncertain import Uncertain, total
from tallyrow.cli.options import EXISTING_FILE, json_option


@click.command()
@click.argument("table", type=EXISTING_FILE)
@click.option("--shared", is_flag=True, help="The blocks are alike, and share one calibration.")
@json_option
def estimate(table: Path, shared: bool, as_json: bool) -> None:
    """Estimate each block's fruit, with a 90% interval, from camera counts and some hand counts."""
    listed = read_counts(table.name, table.read_bytes())
    groups = [listed] if shared else [[block] for block in listed]
    fruit = [found and found.fruit for group in groups for found in totals([block.counts for block in group])]
    blocks = [described(block) | figures(found) for block, found in zip(listed, fruit, strict=True)]
    farm = figures(total(filter(None, fruit)) if all(fruit) else None)
    if as_json:
        click.echo(json.dumps({"blocks": blocks, "total": farm}))
        return
    for block in blocks:
        click.echo(f"{block['block'] or 'Block'}: {block['seen']:,} seen; {in_words(block)}")
        for tree in block["likely_slips"]:
            click.echo(f"  The hand count of {tree} is far from the others. Was it mistyped?")
    if len(blocks) > 1 and farm["fruit"] is not None:
        click.echo(f"All blocks: {in_words(farm)}")


def described(block: Listed) -> dict[str, Any]:
    counts = block.counts
    paired = np.flatnonzero(~np.isnan(counts.camera + counts.hand))
    slips = [block.labels[tree] for tree in paired[likely_slips(counts.camera[paired], counts.hand[paired])]]
    sizes = {"trees": len(block.labels), "hand_counts": len(paired), "likely_slips": slips}
    return {"block": counts.name, "seen": round(np.nansum(counts.camera))} | sizes


def figures(fruit: Uncertain | None) -> dict[str, Any]:
    values = (fruit.value, *(fruit.interval or (None, None))) if fruit else (None,) * 3
    return {
        name: None if value is None else round(value)
        for name, value in zip(("fruit", "low", "high"), values, strict=True)
    }


def in_words(found: dict[str, Any]) -> str:
    if found["fruit"] is None:
        return "no estimate without a hand count of a tree on which fruit was seen"
    interval = (
        "too few counts for an interval" if found["low"] is None else "90% interval {low:,} to {high:,}".format(**found)
    )
    return f"{found['fruit']:,} fruit ({interval})"
