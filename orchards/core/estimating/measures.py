"""What people measure in the field, each as a figure with its error."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from orchards.core.estimating.uncertain import Error, Source, Uncertain

WEIGHT, DROP = "weight", "drop"
ONE_FRUIT_VARIES = 0.2  # in weight, as a share
ONE_SAMPLE_VARIES = 0.05  # between the trees and days on which fruit is weighed
ONE_QUADRAT_VARIES = 0.15  # beyond chance
ONE_PANICLE_VARIES = 0.6  # in its fruit, where too few were counted to tell
SEASONS_VARY = 0.1  # in the share that reaches the crate
Z90 = 1.645


def by_panicles(panicles: int, on_some: Sequence[int]) -> tuple[float, float]:
    """A tree's fruit and its variance, from its bearing panicles and the fruit on a few chosen at random."""
    mean, few = float(np.mean(on_some)), len(on_some)
    between = np.var(on_some, ddof=1) if few > 2 else (ONE_PANICLE_VARIES * mean) ** 2
    return panicles * mean, float(panicles**2 * between / few * (1 - few / panicles))


def by_weight(crop_kg: float, weighed_fruit: int, weighed_g: float) -> tuple[float, float]:
    """A tree's fruit and its variance, from its stripped crop and the weight of a counted part of it."""
    fruit = 1000 * crop_kg * weighed_fruit / weighed_g
    return fruit, fruit**2 * ONE_FRUIT_VARIES**2 / weighed_fruit * max(1 - weighed_g / (1000 * crop_kg), 0)


def by_quadrat(fruit: int, quadrat_m2: float, section_m2: float) -> tuple[float, float]:
    """A section's shoots and their variance, from those of one quadrat."""
    share = quadrat_m2 / section_m2
    return fruit / share, (max(fruit, 1) + (ONE_QUADRAT_VARIES * fruit) ** 2) / share**2 * (1 - share)


def measured(value: float, size: float, kind: str, of: Hashable, freedom: float = math.inf) -> Uncertain:
    return Uncertain(value, {Source(kind, of): Error(size, freedom)})


def weight_of(samples: Sequence[tuple[int, float]], of: Hashable) -> Uncertain:
    """Grams a fruit, from samples of so many fruit that weighed so much together."""
    fruit, grams = np.array(samples, float).T
    weights = 1 / (ONE_SAMPLE_VARIES**2 + ONE_FRUIT_VARIES**2 / fruit)
    mean = float(np.average(grams / fruit, weights=weights))
    # Samples that disagree more than expected widen it.
    excess = (2 + (weights * (grams / fruit / mean - 1) ** 2).sum()) / (len(samples) + 1)
    return measured(mean, mean * math.sqrt(max(excess, 1) / weights.sum()), WEIGHT, of)


def staying_between(low: float, high: float, of: Hashable) -> Uncertain:
    """A range that someone is nine-tenths sure of."""
    return measured((low + high) / 2, (high - low) / 2 / Z90, DROP, of)


def staying_on_tags(before: Sequence[float], after: Sequence[float], of: Hashable) -> Uncertain:
    """From tagged panicles counted twice. Whole panicles fail together, so the error is a ratio's."""
    first, second, tags = np.array(before, float), np.array(after, float), len(before)
    share = float(second.sum() / first.sum())
    between = np.var(second - share * first, ddof=1) * tags / first.sum() ** 2 if tags > 1 else math.nan
    by_chance = max(share * (1 - share), 1 / first.sum()) / first.sum()
    return measured(share, float(np.sqrt(np.maximum(between, by_chance))), DROP, of, max(tags - 1, 1))


def staying_for(share: Uncertain, times: float, unwatched: float, of: Hashable) -> Uncertain:
    """Over so many `times` as long, at the same rate. For the `unwatched` part, that rate may be off by half."""
    value, least = share.value**times, max(share.value, 0.01)
    at_that_rate = replace(share * (times * least ** (times - 1)), value=value)
    return at_that_rate + measured(0, value * unwatched * max(-math.log(least), 0.02) / 2, DROP, (of, "rate"))


def staying_in_seasons(shares: Sequence[float], of: Hashable) -> Uncertain:
    """Next season's, from earlier ones. The starting spread weighs as two of them."""
    seasons, mean = len(shares), float(np.mean(shares))
    between = (2 * SEASONS_VARY**2 + seasons * np.var(shares)) / (seasons + 1)
    return measured(min(mean, 1), math.sqrt(between * (1 + 1 / seasons)), DROP, of, seasons + 3)
