"""Whether yields, intervals and harvest dates are right.

    python -m benchmarks.estimates apple-sections.csv

The table has real camera and hand counts for every tree. The rest is simulated.
"""

import timeit
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from benchmarks.tables import table
from detection.crops import PICKING_COLOUR
from orchards.core import ripening
from orchards.core.estimating.count_tables import read_counts
from orchards.core.estimating.sampling import ADVISED_HAND_COUNTS, to_count
from orchards.core.estimating.totals import Counts, totals
from orchards.core.estimating.uncertain import total
from orchards.simulation import crops
from orchards.simulation.colouring import scans_before_harvest

SEED = 2030  # not one that was tuned on


def scored(trials: list[crops.Trial]) -> list[float]:
    """The mean size of the error, the bias, and how often the interval held the truth; all in percent."""
    errors, held = [], []
    for blocks, truth in trials:
        fruit = total(found.fruit for found in totals(blocks) if found)
        errors.append(fruit.value / truth - 1)
        held.append(bool(fruit.interval and fruit.interval[0] <= truth <= fruit.interval[1]))
    return [100 * float(np.mean(values)) for values in (np.abs(errors), errors, held)]


def real_counts(path: Path, trials: int) -> None:
    random, rows = np.random.default_rng(SEED), []
    for labels, block in read_counts(path.name, path.read_bytes()):
        drawn, by_hand = [], []
        for _ in range(trials):
            kept = random.choice(len(labels), len(labels) * 4 // 5, replace=False)
            camera, truth, places = block.camera[kept], block.hand[kept], block.places[kept]
            chosen = to_count([labels[tree] for tree in kept], camera, places, ADVISED_HAND_COUNTS, kept[:0])
            hand = np.where(np.isin(np.arange(len(kept)), chosen), truth, np.nan)
            drawn.append(([Counts(block.name, camera, hand, places)], truth.sum()))
            by_hand += [
                abs(random.permutation(truth)[:ADVISED_HAND_COUNTS].mean() / truth.mean() - 1) for _ in range(10)
            ]
        error, bias, held = scored(drawn)
        rows.append(
            [block.name, error, 100 * float(np.mean(by_hand)), f"{error / 100 / np.mean(by_hand):.2f}", bias, held]
        )
    table("Real counts, %", ["Block", "Error", "By hand alone", "Ratio", "Bias", "Intervals that hold"], rows)


def simulated_counts(trials: int) -> None:
    random = np.random.default_rng(SEED)
    rows = [[name, *scored([case(random) for _ in range(trials)])] for name, case in crops.CASES.items()]
    table("Simulated counts, %", ["Case", "Error", "Bias", "Intervals that hold"], rows)


def harvest_dates(trials: int) -> None:
    random, rows = np.random.default_rng(SEED), []
    for scans in (3, 1):
        errors, held = [], []
        for _ in range(trials):
            days = -random.integers(2, 8) - random.integers(3, 6) * np.arange(scans)[::-1]
            states = map(ripening.state_of, days, scans_before_harvest(days, random))
            found = ripening.from_scans(list(filter(None, states)), PICKING_COLOUR, None)
            errors.append(abs(found.day))
            held.append(found.window[0] <= 0 <= found.window[1])
        rows.append(
            [
                scans,
                float(np.mean(errors)),
                *(100 * float(np.mean(share)) for share in (np.less_equal(errors, 2), held)),
            ]
        )
    headings = ["Scans", "Error, days", "Within 2 days, %", "Windows that hold, %"]
    table("Simulated harvest dates, last scanned 2 to 7 days before", headings, rows)


def speed() -> None:
    random, shape = np.random.default_rng(SEED), (100, 100)
    fruit, missed = crops.usual_crop(random, shape), crops.patches(random, shape) > 0.5
    block = crops.counted(fruit, crops.usual_visibility(random, len(fruit)), random, missed=missed, shape=shape)
    took_s = min(timeit.repeat(lambda: totals([replace(block)]), number=1, repeat=5))
    table("An estimate for 10,000 trees, 30% unscanned", ["Milliseconds"], [[1000 * took_s]])


@click.command()
@click.argument("counts", type=Path)
@click.option("--trials", default=4000)
def main(counts: Path, trials: int) -> None:
    real_counts(counts, trials)
    simulated_counts(trials)
    harvest_dates(trials)
    speed()


if __name__ == "__main__":
    main()
