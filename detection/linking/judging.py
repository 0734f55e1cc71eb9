"""Deciding which of the fruit that was followed counts."""

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.ndimage import gaussian_filter1d, label

from detection.arrays import Array
from detection.correcting import STRUCK, VOUCHED
from detection.linking.kept import Kept
from detection.linking.views import is_inside

COUNTED, DOUBTFUL, BEHIND, FALLEN, REMOVED = range(5)
# A fruit's frame is that in which it is nearest the middle. Its nearness is NaN if no other frame has told it.
FRUIT = np.dtype([("frame", "<i4"), ("point", "<f4", 3), ("side", "<f4"), ("ripeness", "<f4"), ("verdict", "i1")])
SEEN = np.dtype([("frame", "<i4"), ("fruit", "<i4")])
LEAF = np.dtype([("frame", "<i4"), ("point", "<f4", 3)])
EVEN_SCORE, SURENESS_A_LOOK, MOST_LOOKS = 0.5, 0.03, 10
USUAL_STEP = 90
ROW_KNOWN_FROM = 100  # kept frames, so that a missing tree doesn't make the row behind this row
DEPTHS, GAP_FROM = np.geomspace(1, 5, 60), 1.6  # multiples of the usual depth in this row
BEHIND_SIDE = 0.55  # of this row's usual fruit


def judged(stretches: list[list[Kept]], same_fruit: DisjointSet) -> tuple[Array, Array, Array]:
    """Every fruit with its verdict, the fruit of each detection, and leaves of the row in front."""
    parts, total = [(np.zeros(0, FRUIT), np.zeros(0, SEEN), np.zeros(0, LEAF))], 0
    for stretch in stretches:
        parts.append(judged_stretch(stretch, same_fruit))
        parts[-1][1]["fruit"] += total
        total += len(parts[-1][0])
    fruit, seen, leaves = map(np.concatenate, zip(*parts, strict=True))
    return fruit, seen, leaves


class Sightings:
    """Every detection of a stretch, with the fruit that it is."""

    def __init__(self, stretch: list[Kept], same_fruit: DisjointSet) -> None:
        self._same_fruit = same_fruit
        self.all = np.concatenate([kept.sightings for kept in stretch])
        self.turns = np.repeat(np.arange(len(stretch)), [len(kept.sightings) for kept in stretch])
        self._ids, self.fruit = np.unique(self._as_one(self.all["id"]), return_inverse=True)
        self.times = self.total(np.ones(len(self.all)))

    def _as_one(self, ids: Array) -> Array:
        same = self._same_fruit
        return np.array([one if one not in same else same[one] for one in ids.tolist()], int)  # noqa: SIM401

    def total(self, values: Array) -> Array:
        return np.bincount(self.fruit, np.nan_to_num(values), len(self._ids))

    def times_among(self, ids: Array) -> Array:
        return np.bincount(np.searchsorted(self._ids, self._as_one(ids)), minlength=len(self._ids))

    def central(self) -> Array:
        """Of each fruit, the sighting nearest the middle of its frame, among those whose depth is known."""
        order = np.lexsort((np.abs(self.all["point"][:, 0]), ~is_exact(self.all), self.fruit))
        return order[np.searchsorted(self.fruit[order], np.arange(len(self._ids)))]


def judged_stretch(stretch: list[Kept], same_fruit: DisjointSet) -> tuple[Array, Array, Array]:
    sightings, frames = Sightings(stretch, same_fruit), np.array([kept.frame for kept in stretch])
    central, row_ends = sightings.central(), row_ends_of(stretch)
    fruit = np.zeros(len(central), FRUIT)
    fruit["frame"], fruit["point"] = frames[sightings.turns[central]], sightings.all["point"][central]
    for name in ("side", "ripeness"):
        fruit[name] = sightings.total(sightings.all[name]) / sightings.times

    steps = [kept.walked - kept.parent.walked for kept in stretch if kept.parent]
    worth = np.clip(np.median(steps or [0]) / USUAL_STEP, 1, 4)  # a photo stands for several frames of a video
    misses, sureness = sightings.times_among(missed(stretch)), sightings.total(sightings.all["score"] - EVEN_SCORE)
    is_vouched = sightings.all["score"] == VOUCHED
    vouched, graded = sightings.total(is_vouched), sightings.total(is_vouched * sightings.all["ripeness"])
    np.divide(graded, vouched, out=fruit["ripeness"], where=vouched > 0)
    fruit["verdict"][~is_believed(sightings.times, misses, sureness, worth) & (vouched == 0)] = DOUBTFUL
    fruit["verdict"][is_behind(sightings, fruit["side"], row_ends)] = BEHIND
    fruit["verdict"][sightings.total(2 * sightings.all["on_ground"] - 1) > 0] = FALLEN
    fruit["verdict"][sightings.total(sightings.all["score"] == STRUCK) > 0] = REMOVED

    seen = np.zeros(len(sightings.all), SEEN)
    seen["frame"], seen["fruit"] = frames[sightings.turns], sightings.fruit
    leaf_turns = np.repeat(np.arange(len(stretch)), [len(kept.leaves) for kept in stretch])
    leaves = np.zeros(len(leaf_turns), LEAF)
    leaves["frame"], leaves["point"] = frames[leaf_turns], np.concatenate([kept.leaves for kept in stretch])
    return fruit, seen, leaves[leaves["point"][:, 2] >= row_ends[leaf_turns]]


def is_behind(sightings: Sightings, sides: Array, row_ends: Array) -> Array:
    is_far = (sightings.all["point"][:, 2] < row_ends[sightings.turns]) | sightings.all["is_beyond"]
    exact = is_exact(sightings.all)
    in_front, has_depth = sightings.total(~is_far & exact) > 0, sightings.total(exact) > 0
    behind = has_depth & ~in_front
    if in_front.any() and behind.mean() > 0.02:  # with a row behind, size tells of fruit that was seen only once
        behind |= ~has_depth & (sides < BEHIND_SIDE * np.median(sides[in_front]))
    return behind


def is_believed(times: Array, misses: Array, sureness: Array, worth: float) -> Array:
    """Dozens of frames give dozens of chances for a mistake, so a fruit found once or twice must be found surely."""
    is_sure = worth * sureness >= SURENESS_A_LOOK * np.minimum(worth * (times + misses), MOST_LOOKS)
    is_repeated = (times > 2) | ((times == 2) & (sureness > 2 * SURENESS_A_LOOK))
    return is_repeated | (times > misses) | (is_sure & ((worth > 1.5) | (worth * misses < 3)))


def missed(stretch: list[Kept]) -> Array:
    """A fruit's id for each frame that it was inside without being found, before it was first seen or after."""
    ids, earlier = [np.zeros(0, int)], dict[Kept, list[Array]]()
    for kept in reversed(stretch):
        shown = len(kept.sightings)
        unseen = np.concatenate([kept.followed[:0], *earlier.pop(kept, [])])
        hidden = np.concatenate([kept.followed[shown:], unseen])
        ids.append(hidden["id"][is_inside(hidden["point"], kept.half, hidden["side"] / 2)])
        if kept.parent and kept.move:
            new = kept.followed[:shown].copy()
            new["point"][:, 2] = np.nan_to_num(kept.sightings["point"][:, 2], nan=kept.usual_nearness)
            back = np.concatenate([new[new["times"] == 1], unseen])
            back["point"] = kept.move.reversed().of(back["point"])[0]
            back["missed"] += 1
            earlier.setdefault(kept.parent, []).append(back[back["missed"] <= MOST_LOOKS])
    return np.concatenate(ids)


def row_ends_of(stretch: list[Kept]) -> Array:
    """At each kept frame, the nearness at which the row in front ends."""
    ends = np.zeros(len(stretch))
    for turn in range(0, len(stretch), 10):
        around = stretch[max(min(turn - ROW_KNOWN_FROM // 2, len(stretch) - ROW_KNOWN_FROM), 0) :][:ROW_KNOWN_FROM]
        fruit = np.concatenate([kept.sightings for kept in around])
        fruit = fruit[is_exact(fruit) & (fruit["on_ground"] != 1)]
        if len(nearness := np.concatenate([fruit["point"][:, 2], *(kept.leaves[:, 2] for kept in around)])):
            ends[turn : turn + 10] = row_end(nearness)
    return ends


def row_end(nearness: Array) -> float:
    """The far side of the first empty gap behind the row's usual depth, which is the next alley."""
    usual = np.quantile(nearness, 0.5, weights=nearness**2, method="inverted_cdf")
    things, edges = np.histogram(usual / nearness, DEPTHS)
    density = gaussian_filter1d(things.astype(float), 2)
    beyond = np.maximum.accumulate(density[::-1])[::-1]
    is_gap = (density < 0.3 * np.minimum(beyond, np.maximum.accumulate(density))) & (edges[1:] > GAP_FROM)
    gaps, _ = label(is_gap & (beyond > 0.02 * density.max()))
    if not gaps.any():
        return float(usual / DEPTHS[-1])
    return float(usual / np.quantile(edges[1:][gaps == 1], 0.6))


def is_exact(sightings: Array) -> Array:
    return sightings["doubt"] < 0.1 * sightings["point"][:, 2]
