import errno
import hashlib
import os
import uuid

import numpy as np
import pytest

from tests.grower import work
from tests.photos import exif, photo_of, saved, with_fruit


def test_photos_become_tree_counts_and_none_is_a_count(grower):
    run = grower.scan({"A1": 5, "A2": 0, "荔枝 3": 12})
    assert grower.get(run)["state"] == "done"
    assert grower.tree_counts(run) == {"A1": 5, "A2": 0, "荔枝 3": 12}


def test_counting_starts_before_the_run_is_finished(grower):
    run = grower.open_run()
    grower.upload(run, photo_of(4), tree="A1")
    work()
    assert (grower.get(run)["state"], grower.tree_counts(run)) == ("open", {"A1": 4})


def test_every_call_can_be_repeated(grower):
    run = grower.open_run()
    assert grower.send("put", run, block=grower.block).status_code == 200
    assert [grower.upload(run, photo_of(3), name, tree=name).status_code for name in "ab"] == [201, 200]
    grower.finish(run)
    grower.finish(run)
    assert grower.upload(run, photo_of(3), tree="a").status_code == 200
    assert grower.tree_counts(run) == {"a": 3}


def test_a_finished_run_takes_no_new_file(grower):
    answer = grower.upload(grower.scan({}), photo_of(3))
    assert (answer.status_code, "finished" in answer.json()["error"]) == (409, True)


def test_a_run_cannot_move_to_another_block(grower):
    other = grower.send("post", "blocks/", name="South").json()["id"]
    assert grower.send("put", grower.open_run(), block=other).status_code == 409


@pytest.mark.parametrize(
    ("photos", "fruit"),
    [
        ([("a", 5), ("B", 7)], 12),
        ([("whole", 5), ("whole", 7), ("whole", 6)], 7),
        ([("a", 5), ("a", 2), ("b", 7)], 12),
        ([("whole", 9), ("a", 5)], 9),
    ],
)
def test_sides_add_up_but_photos_that_may_overlap_do_not(grower, photos, fruit):
    run = grower.open_run()
    for seed, (side, count) in enumerate(photos):
        grower.upload(run, photo_of(count, seed), "IMG_0001.JPG", tree="A1", side=side)
        work()
    grower.finish(run)
    [row] = grower.get(f"{run}tree-counts/")["results"]
    assert (row["fruit"], row["photos"]) == (fruit, len(photos))


def test_unreadable_files_are_listed_and_the_rest_is_counted(grower):
    run = grower.open_run()
    files = {
        "good.jpg": photo_of(6),
        "empty.jpg": b"",
        "also-empty.jpg": b"",
        "cut.jpg": photo_of(9)[:5000],
        "notes.txt": b"hi",
    }
    for name, content in files.items():
        assert grower.upload(run, content, name, tree=name).status_code == 201
    assert grower.upload(run, b"\0\5\26\7", "._good.jpg").status_code == 400
    grower.finish(run)
    errors = {image["name"]: image["error"] for image in grower.get(f"{run}images/")["results"]}
    assert errors.pop("good.jpg") is None and len(errors) == 4 and all(errors.values())
    assert (grower.get(run)["state"], grower.tree_counts(run)) == ("done", {"good.jpg": 6})


def test_fruit_with_no_tree_is_kept_as_unplaced(grower):
    run = grower.open_run()
    grower.upload(run, photo_of(6))
    grower.finish(run)
    assert (grower.get(run)["unplaced"], grower.estimate()["seen"]) == ({"photos": 1, "fruit": 6}, 0)


def test_an_image_is_described_and_its_original_comes_back(grower):
    run, content = grower.open_run(), photo_of(2, exif=exif(6, gps={1: "N", 2: (23, 30, 0), 3: "E", 4: (113, 0, 0)}))
    grower.upload(run, content, "第1行.JPG")
    grower.finish(run)
    [image] = grower.get(f"{run}images/")["results"]
    expected = {"name": "第1行.JPG", "width": 320, "height": 480, "lat": 23.5, "lon": 113, "fruit": 2}
    assert image.items() >= (expected | {"sha256": hashlib.sha256(content).hexdigest()}).items()
    assert grower.http.get(image["url"]).getvalue() == content


def test_lists_are_paged(grower):
    page = grower.get(f"{grower.scan({'A1': 1, 'A10': 2, 'A2': 3})}tree-counts/?limit=2")
    assert [row["tree"] for row in page["results"] + grower.http.get(page["next"]).json()["results"]] == [
        "A1",
        "A2",
        "A10",
    ]


def test_errors_name_the_field(grower):
    answers = {
        "side": grower.upload(grower.open_run(), photo_of(1), side="left"),
        "crop": grower.send("post", "blocks/", name="X", crop="durian"),
        "block": grower.send("put", f"runs/{uuid.uuid4()}/", block=0),
        "cameras.0.facing": grower.send("post", "rigs/", name="Cart", cameras=[{"name": "1", "facing": "up"}]),
        "tree": grower.send("post", f"blocks/{grower.block}/hand-counts/", tree="Z9", fruit=1),
        "fruit": grower.send("post", f"blocks/{grower.block}/hand-counts/", tree="Z9", fruit=-1),
    }
    assert all(answer.status_code == 400 and answer.json()["field"] == field for field, answer in answers.items())


def test_an_oversized_request_is_refused_by_its_length(grower):
    assert grower.http.post(f"/api/v1/{grower.open_run()}files/", CONTENT_LENGTH="33000000000").status_code == 413
    assert grower.http.post("/api/v1/detectors/", CONTENT_LENGTH="900000000").status_code == 413


def test_a_file_that_could_not_be_written_is_not_acknowledged(grower, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    run = grower.open_run()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert grower.upload(run, photo_of(3)).status_code == 507
    assert grower.upload(run, photo_of(3)).status_code == 201


def test_the_csv_keeps_labels_as_text_and_unknown_as_empty(grower):
    run = grower.open_run()
    grower.upload(run, photo_of(3), tree="=1+1")
    grower.upload(run, b"x", tree="007")
    grower.finish(run)
    lines = grower.http.get(f"/api/v1/blocks/{grower.block}/trees.csv").content.decode("utf-8-sig").splitlines()
    assert lines[1] == f"007,,,,,,,,,,,bearing,,,,,North,{grower.farm.today().year}," and lines[2].startswith(
        "'=1+1,,,,,3,0,0,3,0,"
    )


def test_two_cards_photos_of_one_name_are_both_kept(grower):
    run = grower.open_run()
    for tree, fruit in (("A1", 2), ("A2", 5)):
        grower.upload(run, photo_of(fruit), "IMG_0001.JPG", tree=tree)
    grower.finish(run)
    assert grower.tree_counts(run) == {"A1": 2, "A2": 5}


def test_all_of_eight_hundred_fruit_in_one_photo_are_counted(grower):
    tiles = [
        [
            with_fruit(
                [(20 + 40 * (n % 10), 20 + 40 * (n // 10)) for n in range(50)], 26, size=(400, 200), seed=4 * y + x
            )
            for x in range(4)
        ]
        for y in range(4)
    ]
    grower.upload(run := grower.open_run(), saved(np.vstack(list(map(np.hstack, tiles)))), tree="A1")
    grower.finish(run)
    assert grower.tree_counts(run)["A1"] == pytest.approx(800, abs=8)
