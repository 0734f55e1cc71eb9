"""The arrays' choice of each tree's count, against the rules worked one tree at a time."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from orchards.core.scans import RUN, SIDE_COUNT, of_each, scans_of

RUNS = st.lists(st.tuples(st.integers(0, 3), st.booleans(), st.integers(1, 2)), min_size=4, max_size=4)
COUNTS = st.dictionaries(st.tuples(st.integers(0, 2), st.integers(0, 3), st.sampled_from("wab")), st.integers(0, 50))


def by_the_rules(runs, counts, tree):
    """Each candidate is finished or not, all round or not, and its fruit."""
    candidates, lone = [], []
    for run, (day, finished, setup) in enumerate(runs):
        sides = {side: counts[tree, run, side] for side in "wab" if (tree, run, side) in counts}
        wholes = [sum(sides[side] for side in some) for some in ("w", "ab") if {*some} <= sides.keys()]
        if wholes:
            candidates.append((finished, True, max(wholes)))
        for side, fruit in sides.items() if not wholes else []:
            candidates.append((finished, False, fruit))
            others = [one for one in lone if one[0] != side and one[1] == setup and day - one[2] <= 2]
            candidates += [(finished and was_finished, True, fruit + more) for *_, was_finished, more in others[-1:]]
            lone.append((side, setup, day, finished, fruit))
    return max(reversed(candidates), key=lambda one: one[:2])[2] if candidates else np.nan


@given(RUNS, COUNTS)
def test_each_tree_has_its_latest_complete_count(gaps, counts):
    runs = [(sum(gap for gap, *_ in gaps[: n + 1]), finished, setup) for n, (_, finished, setup) in enumerate(gaps)]
    rows = [(tree, run, (1, 1), side, [fruit] + [0] * 19) for (tree, run, side), fruit in counts.items()]
    scans = scans_of(np.array(rows, SIDE_COUNT), np.array([(86_400 * run[0], *run) for run in runs], RUN))
    np.testing.assert_equal(
        of_each(scans.fruit, scans.current(3)), [by_the_rules(runs, counts, tree) for tree in range(3)]
    )
