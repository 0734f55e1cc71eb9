from dataclasses import replace

import numpy as np
import pytest

from benchmarks.placing import filmed, placed, plan_of, score, track_of
from orchards.core.earth import Plane
from orchards.core.placing.passes import NO_TREE, Mount, Problem
from orchards.core.placing.place import place
from orchards.core.tracks import Track
from orchards.simulation.drive import ORIGIN_LAT, ORIGIN_LON, PHONE, RTK, on_earth


def share_right(film, one_pass, track):
    right, wrong, unplaced = score(placed(film, one_pass, track).trees, film.true_trees(film.counted))
    return right / (right + wrong + unplaced)


def sides(film, passes, track):
    seen = place(passes, track, plan_of(film.drive.grove), Plane(ORIGIN_LAT, ORIGIN_LON))[1]
    return {(one.tree, one.side): len(one.ripeness) for one in seen}


def part_of(one_pass, wanted):
    """As if the camera had run only for these frames."""
    linked, frames = one_pass.linked, one_pass.linked.frames.copy()
    frames["is_kept"] &= wanted
    fruit, leaves = (things[wanted[things["frame"]]] for things in (linked.fruit, linked.leaves))
    return replace(one_pass, linked=replace(linked, frames=frames, fruit=fruit, leaves=leaves))


def eastings(film):
    return np.array([film.drive.pose(frame.offset_s)[:2] for frame in film.counted.frames]).T


@pytest.mark.parametrize(("receiver", "least"), [(RTK, 0.95), (PHONE, 0.85)])
def test_fruit_goes_on_its_tree(film, receiver, least):
    assert share_right(film, filmed(film.counted, row=[0, 1, 2]), track_of(film.drive, receiver)) >= least


def test_sides_are_fixed_to_the_row_and_the_row_behind_is_not_seen(film):
    south = part_of(filmed(film.counted), eastings(film)[1] < 0)
    assert sides(film, [south], track_of(film.drive, RTK)).keys() == {(0, "b"), (1, "b"), (2, "b")}
    assert len(sides(film, [filmed(film.counted)], track_of(film.drive, RTK))) == 6


def test_a_second_camera_on_the_same_side_adds_nothing(film):
    one, track = filmed(film.counted), track_of(film.drive, RTK)
    assert sides(film, [one, one], track) == sides(film, [one], track)


def test_a_tree_half_seen_is_unknown(film):
    (x, y), track = eastings(film), track_of(film.drive, RTK)
    assert sides(film, [part_of(filmed(film.counted), (y < 0) & (x < 1.2))], track).keys() == {(0, "b")}


@pytest.mark.parametrize("ahead_s", [0, -95.5, 8 * 3600 + 17])
def test_a_clock_that_is_off_is_found(film, ahead_s):
    found = placed(film, filmed(film.counted, ahead_s), track_of(film.drive, RTK)).clock_ahead_s
    assert found == pytest.approx(ahead_s, abs=0.3)


def test_a_clock_that_cannot_be_found_is_asked_for(film):
    times_s = track_of(film.drive, RTK).times_s[0] + np.arange(600)
    steady = Track(times_s, on_earth(np.column_stack([np.arange(600), np.zeros(600)])), np.zeros(600, bool))
    result = placed(film, filmed(film.counted, 5000), steady)
    assert result.problem == Problem.CLOCK and (result.trees == NO_TREE).all()


def test_a_camera_ahead_of_the_antenna_is_allowed_for(film):
    trip, one = film.drive, filmed(film.counted)
    behind = trip.places - 2 * np.column_stack([np.cos(trip.bearings), np.sin(trip.bearings)])
    track = track_of(replace(trip, places=behind), RTK)
    track = replace(track, is_rtk=~track.is_rtk)
    assert share_right(film, replace(one, mount=Mount("left", 2, 0, 0)), track) > 0.95
    assert share_right(film, replace(one, mount=Mount("left", 0, 0, 0)), track) < 0.3


def test_order_along_a_row_needs_no_receiver(film):
    north, track = eastings(film)[1] > 1.7, track_of(film.drive, RTK)
    by_order = sides(film, [part_of(filmed(film.counted, row=[2, 1, 0], by_order=True), north)], None)
    assert by_order == pytest.approx(sides(film, [part_of(filmed(film.counted), north)], track), abs=3)


def test_a_pass_far_from_the_trees_or_with_no_position_says_so(film):
    track = track_of(film.drive, RTK)
    assert (
        placed(film, filmed(film.counted), replace(track, coordinates=track.coordinates + 0.01)).problem == Problem.FAR
    )
    assert placed(film, filmed(film.counted), None).problem == Problem.NO_POSITION
