"""A farm of any size, whose simulated counts are written straight to the database."""

import uuid
from datetime import timedelta
from itertools import product

import numpy as np
from django.db import connection
from django.utils import timezone
from scipy.special import ndtr

from orchards.core.readiness import BINS, STORED_BINS
from orchards.farms.accounts import create_farm_and_owner
from orchards.harvest.forecasts import freeze_one
from orchards.harvest.hand_counts import record_hand_count
from orchards.models import Block, Farm, Forecast, Pick, Tree
from orchards.register.revisions import revise
from orchards.runs.services import finish_run, open_run

IN_A_ROW, SCANS_DAYS_AGO, YEAR = 50, (11, 6, 1), 365
COLUMNS = "created_at, updated_at, analysis_id, block_id, photos, photos_used, frames, by_label, side, tree_id, fruit"


def large_farm(name: str, blocks: int, trees_each: int, seasons: int = 3, seed: int = 0) -> Farm:
    """Each tree is scanned from both sides, three times a season."""
    farm, random = Farm(name=name, pickers=400), np.random.default_rng(seed)
    farm.season_start_month = (farm.today() - timedelta(180)).month
    create_farm_and_owner(farm=farm, username=name)
    planted = [plant(farm, number, trees_each) for number in range(blocks)]
    for days_ago in range(YEAR * (seasons - 1), -1, -YEAR):
        for block in planted:
            grow(block, days_ago, random)
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")
        while freeze_one():
            pass
        for block in planted if days_ago else []:
            harvest(block, days_ago, random)
    while freeze_one():
        pass
    return farm


def plant(farm: Farm, number: int, trees: int) -> Block:
    cultivars = list(farm.cultivars.all())
    block = farm.blocks.create(name=f"Block {number + 1}", has_register=True, cultivar=cultivars[number % 5])
    in_a_row = max(IN_A_ROW, int(trees**0.5))
    south, west = 23.5 + number // 5 * 6e-5 * (trees / in_a_row + 4), 113.5 + number % 5 * 6e-5 * (in_a_row + 4)
    Tree.objects.bulk_create(
        (
            Tree(block=block, label=f"R{row + 1}-{at + 1}", row=f"R{row + 1}", position=at + 1, **place)
            for row, at in (divmod(n, in_a_row) for n in range(trees))
            for place in [{"lat": south + 6e-5 * row, "lon": west + 6e-5 * at}]
        ),
        5000,
    )
    return block


def grow(block: Block, days_ago: int, random: np.random.Generator) -> None:
    ids, labels = zip(*block.trees.values_list("id", "label"), strict=True)
    fruit, late = random.gamma(6, 300, len(ids)), random.uniform(0, 0.5) + random.normal(0, 0.06, len(ids))
    for before in SCANS_DAYS_AGO:
        taken_at = timezone.now() - timedelta(days_ago + before)
        run = finish_run(run=open_run(farm=block.farm, id=uuid.uuid4(), block=block, captured_at=taken_at)[0])
        past = ndtr((np.linspace(0, 1, BINS + 1)[1:-1] - (0.9 - late[:, None] - 0.035 * before)) / 0.18)
        shares, shared = np.diff(past, prepend=0, append=1), (taken_at, taken_at, run.analyses.get().id, block.id)
        seen = random.poisson(0.15 * fruit[:, None] * shares, (2, len(ids), BINS)).astype(STORED_BINS.base)
        with (
            connection.cursor() as cursor,
            cursor.copy(f"COPY orchards_treecount ({COLUMNS}, ripeness) FROM STDIN") as copy,
        ):
            for side, tree in product(range(2), range(len(ids))):
                bins = seen[side, tree]
                copy.write_row((*shared, 1, 1, "{}", True, "ab"[side], ids[tree], int(bins.sum()), bins.tobytes()))
    for tree in random.choice(len(ids), min(12, len(ids)), replace=False):
        day = block.farm.today() - timedelta(days_ago + 1)
        record_hand_count(
            block=block, tree=labels[tree], fruit=round(fruit[tree] * random.normal(1, 0.1)), counted_on=day
        )


def harvest(block: Block, days_ago: int, random: np.random.Generator) -> None:
    """Three weeks of forecasts, and three picks."""
    day, forecast = block.farm.today() - timedelta(days_ago), block.forecasts.get(made_on=block.farm.today())
    forecast.delete()
    for before in range(20):
        forecast.id, forecast.made_on = None, day - timedelta(before)
        Forecast.objects.bulk_create([forecast])
    for round_ in range(1, 4):
        kg = forecast.kg / 3 * random.normal(0.95, 0.1)
        Pick.objects.create(block=block, day=day + timedelta(4 * round_), weight_kg=kg, is_last=round_ == 3)
    revise([block])
