"""The fruit of a block, or of several that share a calibration."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from detection.arrays import Array
from orchards.core.estimating.calibration import Line
from orchards.core.estimating.filling import filled
from orchards.core.estimating.uncertain import Error, Source, Uncertain

CALIBRATION, UNSCANNED = "calibration", "unscanned"
LIKE_BLOCKS_DIFFER = 0.06  # in their factors, until their own hand counts say otherwise
A_FACTOR_DRIFTS = 0.1  # between scans


@dataclass(frozen=True)
class Counts:
    """A block's bearing trees. Each array has an entry for each, NaN where there is no such count."""

    name: Hashable
    camera: Array
    hand: Array
    places: Array  # (n, 2), in any unit
    paired: Array | None = None  # the camera's count when the hand count was made, if not always the current one
    hand_variance: Array | float = 0  # of a count that was scaled up from a sample
    is_current: Array | bool = True  # whether a hand count belongs to its tree's current scan

    @property
    def pairs(self) -> tuple[Array, Array, Array]:
        camera = self.camera if self.paired is None else self.paired
        has_both = ~np.isnan(camera) & ~np.isnan(self.hand)
        return camera[has_both], self.hand[has_both], self.places[has_both]


class Total(NamedTuple):
    fruit: Uncertain
    by_tree: Array  # unscanned trees share what was filled in equally
    line: Line


def totals(blocks: Sequence[Counts]) -> list[Total | None]:
    """None for a block with no scanned tree, and for all if no hand count has fruit seen beside it."""
    camera, hand, places = map(np.concatenate, zip(*(block.pairs for block in blocks), strict=True))
    line = Line.fit(camera, hand, places if len(blocks) == 1 else places * np.nan)
    if not line:
        return [None] * len(blocks)
    group = tuple(block.name for block in blocks)
    shifts = own_shifts(blocks, line) if len(blocks) > 1 else [Shift(1, 0, 1)]
    return [
        None if np.isnan(block.camera).all() else total_of(block, line, shift, group)
        for block, shift in zip(blocks, shifts, strict=True)
    ]


class Shift(NamedTuple):
    """How a block differs from its group's line."""

    factor: float
    variance: float  # of that factor
    borrowed: float  # how much of the line's error it still has


def own_shifts(blocks: Sequence[Counts], line: Line) -> list[Shift]:
    """Each block goes some way from the shared line towards its own hand counts: further, the more it has."""
    expected = np.array([line.fruit(block.pairs[0]).sum() for block in blocks]) + 1e-9
    ratios = np.array([block.pairs[1].sum() for block in blocks]) / expected
    noise = np.nan_to_num([line.variances(block.pairs[0]).sum() for block in blocks], nan=1e30) / expected**2
    noise[expected < 1] = 1e12
    # How much like blocks differ is weighed between a starting value and what these show.
    spreads = LIKE_BLOCKS_DIFFER * np.geomspace(0.25, 6, 25)[:, None]
    weights = 1 / (spreads**2 + noise)
    levels = (weights * ratios).sum(1, keepdims=True) / weights.sum(1, keepdims=True)
    fits = (np.log(weights) - weights * (ratios - levels) ** 2).sum(1) - np.log(weights.sum(1))
    fits -= (np.log(spreads[:, 0] / LIKE_BLOCKS_DIFFER) / 0.5) ** 2
    between = float(np.average(spreads[:, 0] ** 2, weights=np.exp((fits - fits.max()) / 2)))
    own = between / (between + noise)
    level = float(np.average(ratios, weights=own))
    of_level = between / own.sum()
    of_line = 1 / (1 / noise).sum()
    return [
        Shift(level + share * (ratio - level), between * (1 - share), (1 - share) * np.sqrt(of_level / of_line))
        for share, ratio in zip(own, ratios, strict=True)
    ]


def margin_with_more(fruit: Uncertain, counts: int, more: int) -> float | None:
    """Half the interval, as a share of the total, that so many more hand counts would about give."""
    errors = {
        source: Error(error.size * np.sqrt(counts / (counts + more)), error.freedom + more)
        if source.kind == CALIBRATION
        else error
        for source, error in fruit.errors.items()
    }
    interval = Uncertain(fruit.value, errors).interval
    return (interval[1] - interval[0]) / 2 / fruit.value if interval and fruit.value else None


def part_of(fruit: Uncertain, shares: Array, part: int, name: Hashable) -> Uncertain:
    """One cultivar of a block. Its fruit may show better than the others', which moves the parts but not their sum."""
    sizes = LIKE_BLOCKS_DIFFER * fruit.value * shares * ((np.arange(len(shares)) == part) - shares[part])
    errors = {Source(CALIBRATION, (name, other)): Error(size) for other, size in enumerate(sizes.tolist()) if size}
    return fruit * float(shares[part]) + Uncertain(0, errors)


def total_of(block: Counts, line: Line, shift: Shift, group: Hashable) -> Total:
    is_scanned = ~np.isnan(block.camera)
    expected = np.where(is_scanned, shift.factor * line.fruit(block.camera), np.nan)
    is_known = ~np.isnan(block.hand) & block.is_current
    fill = filled(np.where(is_scanned | ~is_known, expected, block.hand), block.places)
    is_missed = ~is_scanned & ~is_known
    by_tree = np.where(is_known, block.hand, np.where(is_scanned, expected, fill.fruit / max(is_missed.sum(), 1)))

    # The line is trusted for scanned trees with no hand count, and for the unscanned, which stand for more of them.
    predicted, scanned = block.camera[is_scanned & ~is_known], block.camera[is_scanned]
    more = fill.fruit / (np.nansum(expected) or np.inf)
    terms = line.terms(predicted).sum(0) + more * line.terms(scanned).sum(0)
    guessed = float(by_tree[~is_known].sum())
    of_line = np.sqrt(line.scatter * (terms @ line.spread @ terms)) if (~is_known).any() else 0
    own_scatter = np.sum(np.broadcast_to(block.hand_variance, is_known.shape)[is_known])
    of_trees = line.variances(predicted).sum() + line.variances(scanned).mean() * is_missed.sum() if guessed else 0
    stale = 1 - is_known.sum() / max((~np.isnan(block.hand)).sum(), 1) if len(block.pairs[0]) else 0
    shared = Error(float(of_line * shift.borrowed), line.freedom)
    # A sampled tree's error is in the line too, so it grows with all the trees that it stands for.
    sampled = own_scatter * (1 + 2 * (~is_known).sum() / max(is_known.sum(), 1))
    own = of_trees + sampled + guessed**2 * shift.variance
    errors = {
        Source(CALIBRATION, ("line", group)): shared,
        Source(CALIBRATION, block.name): Error(float(np.sqrt(own)), line.freedom),
    }
    if group == (block.name,):  # both rest on one scatter, so they are one source
        errors = {Source(CALIBRATION, block.name): Error(float(np.hypot(shared.size, np.sqrt(own))), line.freedom)}
    if stale:
        errors[Source(CALIBRATION, ("carried", group))] = Error(A_FACTOR_DRIFTS * stale * guessed)
    if is_missed.any():
        errors[Source(UNSCANNED, block.name)] = Error(float(np.sqrt(fill.variance)), fill.freedom)
    is_exact = is_known & (np.asarray(block.hand_variance) == 0)
    return Total(Uncertain(float(by_tree.sum()), errors, float(block.hand[is_exact].sum())), by_tree, line)
