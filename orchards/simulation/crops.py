"""Simulated crops and counts of them, for testing whether intervals are honest."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter

from detection.arrays import Array
from orchards.core.estimating.measures import by_panicles
from orchards.core.estimating.sampling import choose, to_photograph
from orchards.core.estimating.totals import Counts

SHAPE = 15, 30  # rows, trees a row
Trial = tuple[list[Counts], float]  # blocks that share a calibration, and all their fruit


def patches(random: Generator, shape: tuple[int, int] = SHAPE, across: float = 3) -> Array:
    """Smooth noise with a spread of about 1."""
    field = gaussian_filter(random.normal(size=(shape[0] + 20, shape[1] + 20)), across)[10:-10, 10:-10]
    return field.ravel() * 2 * np.sqrt(np.pi) * across


def usual_crop(random: Generator, shape: tuple[int, int] = SHAPE) -> Array:
    return np.round(1400 * np.exp(0.25 * patches(random, shape) + random.normal(0, 0.3, shape).ravel()))


def counted(
    fruit: Array,
    visible: Array,
    random: Generator,
    *,
    by_hand: int = 12,
    missed: Array | bool = False,
    name: int = 0,
    shape: tuple[int, int] = SHAPE,
) -> Counts:
    """Scanned, and then counted by hand on the trees that Tallyrow picks."""
    camera = np.where(missed, np.nan, random.binomial(fruit.astype(int), np.clip(visible, 0, 1)))
    places, scanned = np.indices(shape).reshape(2, -1).T * (6.0, 4.0), np.flatnonzero(~np.isnan(camera))
    chosen = scanned[choose(camera[scanned], places[scanned], by_hand, scanned[:0], random)]
    hand = np.full(len(fruit), np.nan)
    hand[chosen] = fruit[chosen]
    return Counts(name, camera, hand, places)


def usual_visibility(random: Generator, trees: int = SHAPE[0] * SHAPE[1]) -> Array:
    return 0.35 * random.lognormal(0, 0.15, trees)


def unscanned_patches(random: Generator) -> Trial:
    fruit, field = usual_crop(random), patches(random, across=4)
    return [counted(fruit, usual_visibility(random), random, missed=field > np.quantile(field, 0.7))], fruit.sum()


def skewed_with_barren_trees(random: Generator) -> Trial:
    fruit = np.round(usual_crop(random) * random.lognormal(0, 0.7, SHAPE).ravel())
    fruit[patches(random) + random.normal(size=len(fruit)) < -1] = 0
    return [counted(fruit, usual_visibility(random), random)], fruit.sum()


def large_trees(random: Generator) -> Trial:
    """The larger a tree, the less of its crop tends to show."""
    fruit = 4 * usual_crop(random)
    hidden = np.log(fruit) / 0.4 + random.normal(0, 1.5, len(fruit))
    return [counted(fruit, 0.4 - 0.3 * hidden.argsort().argsort() / len(fruit), random)], fruit.sum()


def panicle_samples(random: Generator) -> Trial:
    """Ten panicles of each tree that is counted."""
    fruit = usual_crop(random)
    block, variances = counted(fruit, usual_visibility(random), random), np.zeros(len(fruit))
    for tree in np.flatnonzero(~np.isnan(block.hand)):
        panicles = random.multinomial(int(fruit[tree]), random.dirichlet(np.full(int(fruit[tree] / 8) + 10, 3)))
        bearing = panicles[panicles > 0]
        block.hand[tree], variances[tree] = by_panicles(len(bearing), random.permutation(bearing)[:10].tolist())
    return [replace(block, hand_variance=variances)], fruit.sum()


def shared_calibration(random: Generator) -> Trial:
    """Six blocks whose visibility differs by 3 to 12%; one to all of them have hand counts, eighteen in all."""
    differ, with_counts = random.uniform(0.03, 0.12), random.choice([1, 2, 3, 6])
    crops = [np.round(usual_crop(random) * random.lognormal(0, 0.3)) for _ in range(6)]
    blocks = [
        counted(
            fruit,
            usual_visibility(random) * random.lognormal(0, differ),
            random,
            by_hand=18 // with_counts * (name < with_counts),
            name=name,
        )
        for name, fruit in enumerate(crops)
    ]
    return blocks, sum(fruit.sum() for fruit in crops)


def surveyed_sample(random: Generator) -> Trial:
    """Only the forty trees that Tallyrow picks are photographed."""
    fruit, places = usual_crop(random), np.indices(SHAPE).reshape(2, -1).T * 1.0
    missed = ~np.isin(np.arange(len(fruit)), to_photograph([f"{random.random()}" for _ in fruit], places, 40))
    return [counted(fruit, usual_visibility(random), random, missed=missed)], fruit.sum()


CASES: dict[str, Callable[[Generator], Trial]] = {
    "30% of trees unscanned, in patches": unscanned_patches,
    "Skewed crop, a quarter of trees barren": skewed_with_barren_trees,
    "Large trees, 10 to 40% visible": large_trees,
    "Panicle samples": panicle_samples,
    "Farm total on a shared calibration": shared_calibration,
    "Only 40 of 450 trees photographed": surveyed_sample,
}
