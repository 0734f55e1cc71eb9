import json

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detection.detections import Detections
from detection.errors import BadInput
from detection.linking import chain
from detection.linking.choosing import chosen_frames, part_starts
from detection.linking.distinct import Linked, link
from detection.linking.judging import BEHIND, FALLEN
from detection.linking.views import View
from detection.quality import BLURRED, DARK, fault_of
from detection.videos import Video
from orchards.simulation.camera import Lens, Shot, shoot
from orchards.simulation.drive import circle, drive
from orchards.simulation.filming import record
from orchards.simulation.grove import HANGING, plant
from tests.photos import saved, tree_photo, with_fruit
from tests.servers import run

CENTRES = [(60 + 83 * n, 60 + 67 * (n * 7 % 4)) for n in range(11)]


@pytest.fixture(scope="module")
def wall():
    return with_fruit(CENTRES, 36, size=(960, 320))


def view_from(wall, left):
    """With the true boxes, so that only the linking is tested."""
    found = np.array([(x - left - 18, y - 18, 36, 36) for x, y in CENTRES if 18 <= x - left <= 462], float)
    fruit = Detections.of(found, np.full(len(found), 0.9), np.ones(len(found)))
    return View.of(cv2.resize(wall[:, left : left + 480], None, fx=2, fy=2), fruit, 480, 320)


@settings(max_examples=12)
@given(st.lists(st.integers(-120, 200), max_size=10))
def test_stops_and_reversing_change_no_count(wall, moves):
    lefts = np.clip(np.cumsum([0, *moves]), 0, 480).tolist()
    linked = link([view_from(wall, left) for left in [*lefts, *range(lefts[-1], 480, 150), 480]])
    assert linked.fruit_by_stretch.tolist() == [len(CENTRES)]


def test_a_way_back_over_frames_that_were_put_on_disk_changes_no_count(wall, monkeypatch):
    monkeypatch.setattr(chain, "PUT_AWAY_EVERY", 2)
    linked = link([view_from(wall, left) for left in (0, 120, 240, 360, 480, 300, 180, 60)])
    assert linked.fruit_by_stretch.tolist() == [len(CENTRES)]


def test_a_few_photos_may_come_in_any_order_and_the_result_can_be_stored(wall):
    linked = link([view_from(wall, left) for left in (0, 480, 240)], in_order=False)
    assert Linked.unpack(linked.pack()).fruit_by_stretch.tolist() == [len(CENTRES)]


def test_fruit_behind_the_row_and_on_the_ground_is_left_out(film):
    verdicts, trees = film.counted.linked.fruit["verdict"], film.true_trees(film.counted)
    assert (verdicts == BEHIND).any() and (verdicts == FALLEN).any()
    assert (trees >= 3).mean() < 0.02 and film.counted.linked.breaks == []


def test_going_on_round_a_tree_finds_the_start_again():
    grove = plant(1, 1, seed=3, missing_share=0, fruit=60)
    trip = drive(grove, circle(grove.sites[0], 2.2, 1.5), seed=3)
    views, shown = [], set()
    for time_s in np.arange(0, trip.duration_s, 0.25):
        shot = shoot(grove, trip.pose(time_s), Lens(800, 600))
        is_shown = (shot.visible > 0.5) & (grove.things["kind"][shot.fruit] == HANGING)
        found, shown = shot.boxes[is_shown], shown | {*shot.fruit[is_shown]}
        views.append(View.of(shot.pixels, Detections.of(found, *np.full((2, len(found)), 0.9)), 800, 600))
    linked = link(views)
    assert len(linked.counted) == pytest.approx(len(shown), rel=0.15)
    assert (
        linked.frames["is_kept"][: len(views) // 2].all() and linked.frames["is_kept"][-len(views) // 3 :].mean() < 0.3
    )


def test_the_parts_of_a_video_give_the_frames_that_the_whole_does(film):
    video = Video(film.path)
    in_parts = [frame.offset_s for start in part_starts(video) for frame in chosen_frames(video, start)]
    assert len(part_starts(video)) > 1 and in_parts == [frame.offset_s for frame in film.counted.frames]


def test_hevc_is_read_upright_and_by_its_own_timestamps(tmp_path):
    pixels = with_fruit([(60, 60)])
    with av.open(str(tmp_path / "phone.mov"), "w") as container:
        stream = container.add_stream("libx265", 30, {"x265-params": "log-level=none"}, width=480, height=320)
        stream.set_display_rotation(-90)
        for tick in (0, 3, 15):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts = tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    frames = list(Video(tmp_path / "phone.mov").frames())
    assert [frame.offset_s for frame in frames] == [0, 0.1, 0.5]
    assert np.abs(frames[0].pixels().astype(int) - np.rot90(pixels, -1)).mean() < 10


def test_a_video_cut_short_is_refused(film, tmp_path):
    (tmp_path / "cut.mp4").write_bytes(film.path.read_bytes()[:500_000])
    with pytest.raises(BadInput, match="cut short"):
        Video(tmp_path / "cut.mp4")


def test_dark_and_smeared_frames_are_told_from_good_ones():
    good = tree_photo().pixels
    assert [fault_of(image, shows_fruit=False) for image in (good, good // 12, cv2.blur(good, (61, 1)))] == [
        "",
        DARK,
        BLURRED,
    ]


def test_count_numbers_each_fruit_in_a_video_of_its_own(wall, tmp_path):
    shot = Shot(wall, *np.zeros((3, 0)))
    record(tmp_path / "pan.mp4", (shot._replace(pixels=wall[:, x : x + 480].copy()) for x in range(0, 481, 20)), 10)
    done = run("count", tmp_path / "pan.mp4", "--json", "--video", tmp_path / "marked.mp4")
    assert json.loads(done.stdout)["fruit"] == len(CENTRES)
    assert len(list(Video(tmp_path / "marked.mp4").frames())) == json.loads(done.stdout)["frames"]


def test_count_does_not_add_up_photos_that_it_cannot_link(wall, tmp_path):
    for name, left in (("1.jpg", 0), ("2.jpg", 480)):
        (tmp_path / name).write_bytes(saved(wall[:, left : left + 480]))
    done = run("count", tmp_path, "--json")
    assert (done.returncode, json.loads(done.stdout)["fruit"], "2.jpg can't be linked" in done.stderr) == (
        1,
        None,
        True,
    )
    assert json.loads(run("count", tmp_path, "--json", "--add-up").stdout)["fruit"] >= len(CENTRES)
