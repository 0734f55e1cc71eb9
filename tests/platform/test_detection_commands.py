import json
import subprocess
import sys

import pytest
from PIL import Image

from tests.photos import exif, photo_of, saved, tree_photo, with_fruit, write_labelled
from tests.servers import run


def test_detect_lists_every_photo_in_natural_order_and_upright(tmp_path):
    (photos := tmp_path / "photos").mkdir()
    turned = with_fruit([(100, 60)]).transpose(1, 0, 2)[::-1]
    files = {
        "frame10.jpg": photo_of(0),
        "frame2.JPG": saved(turned, exif=exif(6)),
        "._frame2.JPG": b"x",
        "notes.txt": b"x",
    }
    for name, content in files.items():
        (photos / name).write_bytes(content)
    assert run("detect", photos, "--coco", tmp_path / "out.json", "--overlays", tmp_path / "drawn").returncode == 0
    coco = json.loads((tmp_path / "out.json").read_text())
    assert [(image["file_name"], image["width"]) for image in coco["images"]] == [
        ("frame2.JPG", 480),
        ("frame10.jpg", 480),
    ]
    [fruit] = coco["annotations"]
    x, y, width, height = fruit["bbox"]
    assert (x + width / 2, y + height / 2) == pytest.approx((100, 60), abs=3)
    assert (width, height) == pytest.approx((44, 44), rel=0.2) and fruit["ripeness"] > 0.8
    assert Image.open(tmp_path / "drawn/frame2.JPG.overlay.jpg").size == (480, 320)


def test_a_damaged_photo_fails_the_command_but_not_the_others(tmp_path):
    (tmp_path / "good.jpg").write_bytes(photo_of(4))
    (tmp_path / "cut.jpg").write_bytes(photo_of(4)[:4000])
    done = run("detect", tmp_path, "--json")
    assert done.returncode == 1 and "cut.jpg: The photo is damaged" in done.stderr
    assert json.loads(done.stdout)["photos"] == [{"name": "good.jpg", "fruit": 4}]


def test_two_cards_with_one_name_stay_apart(tmp_path):
    for card, fruit in (("one", 1), ("two", 2)):
        (tmp_path / card).mkdir()
        (tmp_path / card / "IMG.JPG").write_bytes(photo_of(fruit))
    photos = json.loads(run("detect", tmp_path / "one", tmp_path / "two", "--json").stdout)["photos"]
    assert photos == [{"name": "one/IMG.JPG", "fruit": 1}, {"name": "two/IMG.JPG", "fruit": 2}]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "doesn't exist"),
        ([".", "--method", "magic"], "'magic' is not one of"),
        ([".", "--model", __file__], "not a model"),
    ],
)
def test_a_failure_is_one_line(arguments, cause):
    done = run("detect", *arguments)
    assert done.returncode and cause in done.stderr and len(done.stderr.splitlines()) == 1


def test_detecting_needs_neither_server_nor_pytorch(tmp_path):
    (tmp_path / "a.jpg").write_bytes(photo_of(1))
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tallyrow", "detect", tmp_path], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "onnxruntime" in imported and not imported & {"django", "celery", "torch", "sklearn", "scipy"}


def test_evaluate_scores_against_labels(tmp_path):
    photos = [tree_photo(seed) for seed in range(2)]
    score = json.loads(run("evaluate", write_labelled(tmp_path, photos), "--json").stdout)
    assert score["labelled"] == sum(len(photo.boxes) for photo in photos) and score["f1"] > 88


def test_training_learns_fruit_that_the_shipped_model_misses(tmp_path):
    def negative(photo):
        return photo._replace(pixels=255 - photo.pixels)

    labels = write_labelled(tmp_path, [negative(tree_photo(seed)) for seed in range(4)])
    scores = json.loads(
        run("train", labels, "--method", "net", "--steps", 60, "--out", tmp_path / "ours.model", "--json").stdout
    )
    assert scores["trained_on"] == 3 and scores["after"]["f1"] > max(80, scores["before"]["f1"] + 10)
    assert json.loads(run("evaluate", labels, "--model", tmp_path / "ours.model", "--json").stdout)["f1"] > 80


def test_explain_draws_each_stage_and_masks_have_the_photos_size(tmp_path):
    (photo := tmp_path / "a.jpg").write_bytes(saved(with_fruit([(300, 200)], 120, size=(1200, 700))))
    run("detect", photo, "--method", "guo2019", "--explain", tmp_path / "why", "--masks", tmp_path / "masks")
    stages = [stage.stem[2:] for stage in sorted((tmp_path / "why/a.jpg.stages").iterdir())]
    assert stages == ["photo", "clahe", "chromatic-map", "foreground", "achc-states", "circles", "lbp-svm", "result"]
    mask = Image.open(tmp_path / "masks/a.png")
    assert mask.size == (1200, 700) and mask.getbbox() == pytest.approx((240, 140, 360, 260), abs=10)


def test_masks_are_refused_where_they_would_do_harm_or_cannot_be_made(tmp_path):
    (tmp_path / "a.png").write_bytes(content := photo_of(1))
    assert "among the photos" in run("detect", tmp_path, "--method", "guo2019", "--masks", tmp_path).stderr
    assert "a method that segments" in run("detect", tmp_path, "--masks", tmp_path / "masks").stderr
    assert (tmp_path / "a.png").read_bytes() == content


def test_acc_pca_is_fitted_from_five_photos_and_its_file_names_its_method(tmp_path):
    labels = write_labelled(tmp_path, [tree_photo(seed, fruit=300) for seed in range(5)])
    assert run("train", labels, "--method", "acc-pca", "--out", tmp_path / "few.model").returncode == 0
    score = json.loads(run("evaluate", labels, "--model", tmp_path / "few.model", "--json").stdout)
    assert score["method"] == "acc-pca" and score["precision"] > 60
