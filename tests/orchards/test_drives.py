"""Runs with no labels, through the API."""

from datetime import timedelta

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from benchmarks.films import START
from detection.detectors import choose_model, load_detector
from orchards.counting import looking
from orchards.counting import work as work_module
from orchards.models import FrameResult
from orchards.simulation.drive import on_earth
from tests.films import ROW
from tests.grower import work
from tests.photos import exif, photo_of, saved, with_fruit


def import_register(grower, content, block=None, **fields):
    answer = grower.send(
        "post", f"blocks/{block or grower.block}/register/", file=SimpleUploadedFile("t.csv", content), **fields
    )
    assert answer.status_code == 200, answer.content
    work()
    return answer.json()


def row_of_trees(grower, labels="ABC", north_m=0, block=None):
    places = on_earth(np.array([(6 * n, north_m) for n in range(len(labels))]))
    lines = [f"{label},1,{n},{lat},{lon}" for n, (label, (lat, lon)) in enumerate(zip(labels, places, strict=True))]
    return import_register(grower, "\n".join(["tree,row,position,lat,lon", *lines]).encode(), block)


def photo_at(east_m, north_m, fruit, look_deg=None):
    [(lat, lon)] = on_earth(np.array([(east_m, north_m)]))
    gps = {1: "N", 2: (23, 0, round((lat - 23) * 3600, 4)), 3: "E", 4: (113, 0, round((lon - 113) * 3600, 4))}
    return photo_of(fruit, fruit, exif=exif(gps=gps | ({} if look_deg is None else {17: look_deg})))


def passes(grower, run):
    return grower.get(f"{run}passes/")["results"]


def test_a_video_is_placed_once_its_track_and_register_come_and_is_not_looked_at_again(grower, film, monkeypatch):
    run = grower.open_run()
    assert grower.upload(run, film.path.read_bytes(), "drive.mp4").status_code == 201
    grower.finish(run)
    [video], fruit = passes(grower, run), len(film.counted.linked.counted)
    assert (video["stretches"], video["placing"]["problem"]) == ([fruit], "no position")
    assert grower.get(run)["unplaced"]["fruit"] == grower.get(f"{run}images/")["results"][0]["fruit"] == fruit
    assert not FrameResult.objects.exclude(view=None)

    monkeypatch.setattr(looking, "look_at", None)
    assert grower.upload(run, b"<gpx><trk>", "cut.gpx").status_code == 400
    assert grower.upload(run, film.gpx(START + timedelta(days=3)), "phone.gpx").status_code == 201
    work()
    placing = passes(grower, run)[0]["placing"]
    assert (placing["problem"], round(placing["clock_ahead_s"])) == ("no trees", -3 * 86400)
    assert grower.get(run)["captured_at"].startswith("2026-06-04")

    import_register(grower, film.register)
    counts, truth = grower.tree_counts(run), np.bincount(film.true_trees(film.counted) + 1)[1:]
    assert counts == pytest.approx(dict(zip(ROW, truth, strict=False)), abs=4)
    assert grower.get(f"{run}coverage/")["totals"] == {"all round": 3, "one side": 0, "missed": 3}

    grower.send("patch", f"{run}passes/{video['id']}/", clock_ahead_s=0)
    assert grower.estimate()["seen"] == sum(counts.values())
    work()
    assert (grower.tree_counts(run), passes(grower, run)[0]["placing"]["problem"]) == ({}, "clock")


def test_photos_go_to_the_tree_they_face_in_whichever_block_it_is(grower):
    south = grower.send("post", "blocks/", name="South").json()["id"]
    row_of_trees(grower), row_of_trees(grower, "XYZ", -100, south)
    run = grower.open_run(block=None)
    photos = [photo_at(0, -3.5, 3, 0), photo_at(6, -3.5, 4, 0), photo_at(6, 3.5, 5, 180), photo_at(12, -101, 6)]
    for number, photo in enumerate([*photos, photo_at(3, -100, 7), photo_of(8, 8)]):
        grower.upload(run, photo, f"IMG_{number}.JPG")
    grower.finish(run)
    assert grower.tree_counts(run) == {"A": 3, "B": 9, "Z": 6}
    assert grower.get(run)["unplaced"] == {"photos": 2, "fruit": 15}
    assert grower.get(f"{run}coverage/")["totals"] == {"all round": 2, "one side": 1, "missed": 3}


def test_frames_csv_gives_labels_or_positions_and_the_rig_gives_the_way_each_camera_looks(grower):
    row_of_trees(grower)
    cameras = [{"name": "Port", "facing": "left", "ahead_of_antenna_m": 6}]
    rig = grower.send("post", "rigs/", name="Cart", cameras=cameras).json()["id"]
    run, [(lat, lon)] = grower.open_run(), on_earth(np.array([(0, -3)]))
    table = f"File;Tree;Camera;Lat;Lon;Heading;Fix\n1.JPG;;port;{lat};{lon};90;RTK\ncam\\2.jpg;New;;;;;\n"
    for name, content in {"1.jpg": photo_of(2, 2), "frames.csv": table.encode(), "cam/2.jpg": photo_of(5, 5)}.items():
        grower.send("post", f"{run}files/", file=SimpleUploadedFile("x", content), name=f"Monday/{name}")
    grower.finish(run)
    assert grower.tree_counts(run) == {"B": 2, "New": 5} and len(grower.get(f"{run}images/")["results"]) == 2
    grower.send("patch", f"rigs/{rig}/", cameras=[{"name": "Port", "facing": "left"}])
    work()
    assert grower.tree_counts(run) == {"A": 2, "New": 5}


def test_one_photo_a_tree_is_placed_by_order_and_any_other_number_is_not(grower):
    import_register(grower, b"tree,row,position,status\nA,1,1,\nB,1,2,missing\nC,1,3,\nD,1,4,")
    run = grower.open_run()
    for number, fruit in ((9, 2), (10, 3), (11, 4)):
        grower.upload(run, photo_of(fruit, fruit), f"IMG_{number}.JPG", first_tree="d")
    grower.finish(run)
    assert grower.tree_counts(run) == {"D": 2, "C": 3, "A": 4}
    grower.send("patch", f"{run}passes/{passes(grower, run)[0]['id']}/", last_tree="C")
    work()
    assert (grower.tree_counts(run), passes(grower, run)[0]["placing"]["problem"]) == ({}, "broken")


def test_overlapping_photos_of_one_side_count_each_fruit_once(grower):
    wall, run = with_fruit([(60 + 83 * n, 60 + 67 * (n % 4)) for n in range(8)], 36, size=(720, 320)), grower.open_run()
    for left in (0, 240):
        grower.upload(run, saved(wall[:, left : left + 480]), tree="A1")
    grower.finish(run)
    assert grower.get(f"{run}tree-counts/")["results"][0].items() >= {"fruit": 8, "photos_used": 2}.items()


def test_a_camera_that_looks_down_puts_tea_on_its_sections(grower, monkeypatch):
    """With lychees standing in for shoots, since their number is known."""
    centres = [
        (x, 60 + 100 * (n % 3)) for n, x in enumerate([*range(300, 700, 80), *range(820, 1200, 130), 1400, 1600])
    ]
    hedge = with_fruit(centres, 36, size=(2040, 320))  # 2 m to 500 px
    monkeypatch.setattr(work_module, "loaded", lambda _: load_detector(choose_model()))
    grower.block, table = grower.send("post", "blocks/", name="Tea", crop="tea").json()["id"], ["file,lat,lon,fix"]
    sections = (f"S{n},1,{n},{lat},{lon}" for n, (lat, lon) in enumerate(on_earth(np.array([(0, 2), (0, 4), (0, 6)]))))
    import_register(grower, "\n".join(["tree,row,position,lat,lon", *sections]).encode())
    run = grower.open_run()
    for left in range(0, 1561, 120):
        [(lat, lon)] = on_earth(np.array([(0, (left + 240) / 250)]))
        table.append(f"{left}.jpg,{lat},{lon},rtk")
        grower.upload(run, saved(np.rot90(hedge[:, left : left + 480]).copy()), f"{left}.jpg")
    grower.upload(run, "\n".join(table).encode(), "frames.csv")
    grower.finish(run)
    assert grower.tree_counts(run) == {"S0": 5, "S1": 3, "S2": 2}


def test_a_pass_with_no_usable_frame_ends_its_run_with_nothing_counted(grower):
    run = grower.open_run()
    for seed in range(2):
        grower.upload(run, saved(with_fruit([(60, 60)], seed=seed) // 12))
    grower.finish(run)
    assert (grower.get(run)["state"], passes(grower, run)[0]["stretches"]) == ("done", [])


def test_a_tree_seen_only_in_the_dark_is_unknown(grower):
    run = grower.open_run()
    grower.upload(run, saved(with_fruit([(60, 60)]) // 12), tree="A1")
    grower.finish(run)
    assert (grower.tree_counts(run), grower.get(f"{run}coverage/")["unusable_frames"]) == ({}, {"dark": 1})


def test_importing_again_keeps_history_even_under_new_labels(grower):
    row_of_trees(grower)
    grower.scan({"A": 3, "B": 4})
    assert row_of_trees(grower, ["1", "2"]).items() >= {"added": 0, "changed": 2, "absent": ["C"]}.items()
    assert grower.estimate().items() >= {"seen": 7, "trees_scanned": 2}.items()
    listed = b"tree,status,variety\n1,,guiwei\n2,dead,Ours"
    assert import_register(grower, listed, preview=True)["new_cultivars"] == ["Ours"] and grower.estimate()["seen"] == 7
    import_register(grower, listed, remove_absent=True)
    trees = grower.get(f"blocks/{grower.block}/trees/")["results"]
    assert [(tree["label"], tree["status"], bool(tree["lat"])) for tree in trees] == [
        ("1", "bearing", True),
        ("2", "dead", True),
    ]
    assert grower.estimate().items() >= {"seen": 3, "seen_kg": 0.051, "whole_block": True}.items()


def test_a_register_with_one_bad_line_imports_nothing(grower):
    bad = SimpleUploadedFile("trees.csv", b"tree,lat,lon\nA,23.5,113.5\nB,north,113.5")
    answer = grower.send("post", f"blocks/{grower.block}/register/", file=bad)
    assert "trees.csv, line 3" in answer.json()["error"] and grower.get(f"blocks/{grower.block}/trees/")["count"] == 0
