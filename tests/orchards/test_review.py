import io
import zipfile

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile

from detection.detectors import choose_model
from detection.labels import read_labels
from orchards.models import Analysis, FrameResult
from tests.grower import work
from tests.photos import saved, with_fruit

LEAVES = [400, 260, 36, 36]  # where `photo_of` puts no fruit


def frames_of(grower, run):
    return [image["frame"] for image in grower.get(f"{run}images/")["results"]]


def correct(grower, frame, kind, **fields):
    answer = grower.send("post", f"frames/{frame}/corrections/", kind=kind, **fields)
    assert answer.status_code == 200, answer.content
    work()
    return answer.json()


def test_totals_follow_each_correction_and_its_undoing(grower):
    run = grower.scan({"A1": 5, "A2": 3})
    grower.count_by_hand({"A2": 300})
    frame = frames_of(grower, run)[0]
    first, second = (mark["box"] for mark in grower.get(f"frames/{frame}/")["marks"][:2])
    steps = [
        ("add", {"box": LEAVES, "ripeness": 1}, {"A1": 6, "A2": 3}, 9),
        ("remove", {"box": first}, {"A1": 5, "A2": 3}, 8),
        ("regrade", {"box": second, "ripeness": 0.1}, {"A1": 5, "A2": 3}, 7),
        ("move", {"tree": "a2", "side": "a"}, {"A2": 3}, 3),
        ("undo", {}, {"A1": 5, "A2": 3}, 7),
        ("leave out", {}, {"A2": 3}, 3),
        *(("undo", {}, {"A1": fruit, "A2": 3}, ready) for fruit, ready in ((5, 7), (5, 8), (6, 9), (5, 8))),
    ]
    for kind, fields, counts, ready in steps:
        correct(grower, frame, kind, **fields)
        estimate = grower.estimate()
        assert (grower.tree_counts(run), estimate["stages"]["ready"]) == (counts, ready), kind
        assert estimate["fruit"] == 100 * sum(counts.values())
    assert grower.send("post", f"frames/{frame}/corrections/", kind="undo").status_code == 409
    assert grower.send("post", f"frames/{frame}/corrections/", kind="remove", box=LEAVES).status_code == 409
    assert grower.send("post", f"frames/{frame}/corrections/", kind="add", box=[900, 0, 9, 9]).json()["field"] == "box"


def test_corrections_survive_a_recount_with_another_detector(grower):
    run = grower.scan({"A1": 6, "A2": 4, "A3": 2, "A4": 3})
    edited, confirmed, left_out, missed = frames_of(grower, run)
    correct(grower, edited, "remove", box=grower.get(f"frames/{edited}/")["marks"][0]["box"])
    correct(grower, edited, "add", box=LEAVES)
    correct(grower, confirmed, "confirm")
    correct(grower, left_out, "leave out")
    result = FrameResult.objects.get(frame=missed)  # as if this detector had missed one that the next will find
    box = result.marks.boxes[0].tolist()
    result.change(detections=result.marks[np.arange(1, 3)].pack())
    correct(grower, missed, "add", box=box)
    before = grower.tree_counts(run)
    assert before == {"A1": 6, "A2": 4, "A4": 3}

    grower.send("post", "detectors/", file=SimpleUploadedFile("m", choose_model(method="hough").pack()))
    assert grower.send("post", f"{run}recount/").json()["state"] == "processing"
    assert grower.tree_counts(run) == before
    assert grower.send("post", f"frames/{edited}/corrections/", kind="confirm").status_code == 409
    work()
    analysis = Analysis.objects.get(active=True)
    found = {one.frame_id: len(bytes(one.detections)) // 24 for one in analysis.frame_results.all()}
    assert analysis.detector.method == "hough" and found[edited] >= 6 and found[missed] >= 3
    assert grower.tree_counts(run) == {"A1": found[edited], "A2": 4, "A4": found[missed]}


def test_a_fruit_is_corrected_once_for_all_the_photos_that_show_it(grower):
    wide, run = (
        with_fruit([(x, y) for x in (80, 250, 340, 430, 600) for y in (90, 220)], size=(680, 320)),
        grower.open_run(),
    )
    for left in (0, 100, 200):
        grower.upload(run, saved(wide[:, left : left + 480]), f"{left}.jpg", tree="A1")
    grower.finish(run)
    assert grower.tree_counts(run) == {"A1": 10}
    frames = frames_of(grower, run)
    correct(grower, frames[1], "remove", box=[218, 68, 44, 44])
    assert grower.tree_counts(run) == {"A1": 9}
    correct(grower, frames[0], "add", box=[280, 135, 40, 40])
    assert grower.tree_counts(run) == {"A1": 10}
    correct(grower, frames[1], "add", box=[180, 135, 40, 40])
    assert grower.tree_counts(run) == {"A1": 10}


def test_a_correction_in_one_frame_of_a_video_changes_its_count_by_one(grower, film):
    grower.upload(run := grower.open_run(), film.path.read_bytes(), "row.mp4", tree="A1")
    grower.finish(run)
    before, frame = grower.tree_counts(run)["A1"], grower.get(f"{run}review/")["results"][30]["frame"]
    mark = max(
        (mark for mark in grower.get(f"frames/{frame}/")["marks"] if mark["is_counted"]), key=lambda m: m["score"]
    )
    correct(grower, frame, "remove", box=mark["box"])
    assert grower.tree_counts(run) == {"A1": before - 1}


def test_the_least_certain_come_first_and_reviewed_photos_are_exported_for_training(grower, tmp_path):
    run = grower.scan({"A1": 12, "A2": 4, "A3": 7})
    queue = grower.get(f"{run}review/")["results"]
    assert [one["doubt"] for one in queue] == sorted((one["doubt"] for one in queue), reverse=True)
    assert "reviewed" in grower.http.get("/api/v1/reviewed.zip").json()["error"]
    first, second, third = frames_of(grower, run)
    correct(grower, second, "add", box=LEAVES)
    correct(grower, second, "confirm")
    correct(grower, third, "leave out")
    assert [one["frame"] for one in grower.get(f"{run}review/")["results"]] == [first]
    zipfile.ZipFile(io.BytesIO(grower.http.get("/api/v1/reviewed.zip").getvalue())).extractall(tmp_path)
    [labelled] = read_labels(tmp_path / "labels.json")
    assert labelled.photo().width == 480 and len(labelled.boxes) == 5 and LEAVES in labelled.boxes.tolist()
