import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from orchards.core.grid import grid
from orchards.core.readiness import Stages, distribution, stage_of, stages


def test_stages_follow_the_cultivars_picking_colour():
    counts = distribution(np.array([0.1, 0.3, 0.6, 0.8, 1.0]))
    assert stages(counts, 0.7, None) == Stages(green=1, turning=2, ready=2)
    assert stages(counts, 0.5, 0.9) == Stages(green=1, turning=1, ready=2, overripe=1)


@given(st.floats(0, 1), st.floats(0, 0.9))
def test_a_fruits_mark_agrees_with_its_trees_shares(ripeness, ready_from):
    assert (
        getattr(stages(distribution(np.array([ripeness])), ready_from, 0.95), stage_of(ripeness, ready_from, 0.95)) == 1
    )


def test_labels_with_rows_are_drawn_in_rows_with_their_gaps():
    assert grid(["R10-1", "R2-1", "R2-3", "R10-2"]) == {
        "R2-1": (0, 0),
        "R2-3": (0, 2),
        "R10-1": (1, 0),
        "R10-2": (1, 1),
    }


@given(st.sets(st.text("AB01-2", min_size=1, max_size=4), min_size=1))
def test_every_tree_has_a_place_of_its_own(labels):
    places = grid(list(labels))
    assert places.keys() == labels and len(set(places.values())) == len(labels)
