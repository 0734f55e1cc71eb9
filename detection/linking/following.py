"""Following fruit from one frame into another, whether or not it shows there: a Kalman filter for each fruit."""

import numpy as np
from scipy.spatial import KDTree

from detection.arrays import Array
from detection.linking.features import comparable
from detection.linking.motion import Motion
from detection.linking.views import View, is_inside

FOLLOWED = np.dtype(
    [
        ("id", "i4"),
        ("point", "f4", 3),
        ("covariance", "f4", (3, 3)),
        ("times", "i2"),  # that it was found
        ("missed", "i2"),  # frames since it last was
        ("side", "f4"),
        ("ripeness", "f4"),
        ("look", "u1", 32),
    ]
)
MOST_MISSED, MOST_MISSED_IF_ONCE = 40, 4
KEPT_BEYOND_EDGE = 60  # shake takes fruit out of the frame and brings it back
SIDE_SPREAD, RIPENESS_SPREAD, DEPTH_SPREAD = 0.2, 0.2, 0.25
DRIFT = 0.01  # of each step, and of nearness
MOST_COST = 8.5
UNPROVEN = 0.03  # of nearness: two sightings may be of two fruit


def first_seen(view: View, ids: Array) -> Array:
    followed = np.zeros(len(ids), FOLLOWED)
    followed["id"], followed["side"], followed["ripeness"] = ids, view.fruit_sides, view.fruit.ripeness
    followed["point"][:, :2], followed["look"], followed["times"] = (
        view.places[: len(ids)],
        view.features["look"][: len(ids)],
        1,
    )
    followed["covariance"][:, :2, :2] = blur_of(view.fruit_sides)
    return followed


def blur_of(sides: Array) -> Array:
    """The covariance of a box's centre."""
    return (0.6 + 0.07 * sides)[:, None, None] ** 2 * np.eye(2)


def with_depths(followed: Array, motion: Motion, source: View, *, is_rescaled: bool) -> Array:
    """A first guess at the nearness of fruit just seen: from its size, and from what is around it."""
    followed = followed.copy()
    is_new = (followed["times"] == 1) & (followed["missed"] == 0)
    around = np.median(motion.nearness_around(followed["point"][is_new]), axis=1)
    is_fruit = motion.before < len(source.fruit)
    by_size = around
    if is_fruit.sum() >= 3:
        by_size = followed["side"][is_new] * np.median(
            motion.points[is_fruit, 2] / source.fruit_sides[motion.before[is_fruit]]
        )
    followed["point"][is_new, 2] = by_size
    followed["covariance"][is_new, 2, 2] = (
        (DEPTH_SPREAD * by_size) ** 2 + ((by_size - around) / 2) ** 2 + motion.doubt**2
    )
    if is_rescaled:
        followed["covariance"][~is_new, 2, 2] += (DEPTH_SPREAD * followed["point"][~is_new, 2]) ** 2
    return followed


def carried(followed: Array, motion: Motion) -> Array:
    """Where each fruit should be in the next frame."""
    moved = followed.copy()
    moved["point"], slopes = motion.move.of(followed["point"])
    moved["covariance"] = slopes @ followed["covariance"] @ slopes.mT
    drift = motion.noise + DRIFT * np.abs(moved["point"] - followed["point"])
    drift[:, 2] = DRIFT * moved["point"][:, 2]
    moved["covariance"] += drift[:, :, None] ** 2 * np.eye(3)
    moved["side"] *= np.clip(np.sqrt(np.abs(np.linalg.det(slopes[:, :2, :2]))), 0.3, 3)
    moved["missed"] += 1
    return moved


def recognised(followed: Array, expected: Array, view: View, motion: Motion) -> tuple[Array, Array]:
    """Which of the followed fruit is which of the view's."""
    found_at, spread = view.places[: len(view.fruit)], expected["covariance"][:, :2, :2] + blur_of(expected["side"])
    reach = 4 * np.sqrt(np.trace(spread, axis1=1, axis2=2))
    nearby = KDTree(found_at).query_ball_point(expected["point"][:, :2], reach, return_sorted=True)
    old = np.repeat(np.arange(len(expected)), [len(near) for near in nearby])
    new = np.array([index for near in nearby for index in near], int)
    miss = found_at[new] - expected["point"][old, :2]
    distance = np.einsum("ni,nij,nj->n", miss, np.linalg.inv(spread)[old], miss)
    old, new, miss, distance = (values[distance < 30] for values in (old, new, miss, distance))

    # A half-hidden fruit's box is off centre, so a large miss costs less than its square.
    vagueness = np.log(np.linalg.det(spread) / np.linalg.det(blur_of(expected["side"])))[old] / 2
    cost = 4 * np.log1p(distance / 6) + vagueness
    # Fruit seen only once is likely to be at the depth of something beside it.
    per_nearness = motion.move.of(followed["point"])[1][:, :2, 2]
    beside = motion.nearness_around(followed["point"]) - followed["point"][:, 2:]
    off = np.linalg.norm(miss[:, None] - beside[old, :, None] * per_nearness[old, None], axis=2).min(1)
    is_second_look = (expected["times"] == 1)[old] & (expected["missed"] == 1)[old]
    as_neighbour = 1 + (off / (1.5 + 0.1 * expected["side"][old])) ** 2 / 2 + 3 * np.log1p(distance / 6)
    cost = np.where(is_second_look, np.minimum(cost, as_neighbour), cost)
    cost += np.minimum((np.log(view.fruit_sides[new] / expected["side"][old]) / SIDE_SPREAD) ** 2 / 2, 2)
    cost += np.minimum(((view.fruit.ripeness[new] - expected["ripeness"][old]) / RIPENESS_SPREAD) ** 2 / 2, 1.5)
    likeness = (view.looks[new] * comparable(followed["look"])[old]).sum(1)
    cost += np.clip((0.55 - likeness) / 0.12, -3, 1.5) + (expected["missed"] > 1)[old]

    chosen, taken_old, taken_new = [], set(), set()
    for pair in np.argsort(cost, kind="stable")[: np.count_nonzero(cost < MOST_COST)].tolist():
        if old[pair] not in taken_old and new[pair] not in taken_new:
            chosen.append(pair)
            taken_old.add(old[pair])
            taken_new.add(new[pair])
    return old[chosen], new[chosen]


def updated(expected: Array, seen: Array, view: View, old: Array, new: Array) -> Array:
    """The fruit to follow on from a frame: first what it shows, in its order, and then what is hidden."""
    seen, known = seen.copy(), expected[old]
    gain = known["covariance"][:, :, :2] @ np.linalg.inv(known["covariance"][:, :2, :2] + blur_of(known["side"]))
    miss = seen["point"][new, :2] - known["point"][:, :2]
    seen["point"][new] = known["point"] + (gain @ miss[..., None])[..., 0]
    seen["covariance"][new] = known["covariance"] - gain @ known["covariance"][:, :2]
    seen["covariance"][new, 2, 2] += (known["times"] == 1) * (UNPROVEN * seen["point"][new, 2]) ** 2
    seen["id"][new], seen["times"][new] = known["id"], known["times"] + 1
    seen["side"][new] = (seen["side"][new] + known["side"]) / 2
    hidden = np.delete(expected, old)
    is_fresh = hidden["missed"] <= np.where(hidden["times"] > 1, MOST_MISSED, MOST_MISSED_IF_ONCE)
    return np.concatenate([seen, hidden[is_fresh & is_inside(hidden["point"], view.half, -KEPT_BEYOND_EDGE)]])
