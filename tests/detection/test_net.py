import cv2
import numpy as np
import pytest

from detection import boxes
from detection.detectors import choose_model, load_detector
from detection.evaluation import evaluate
from detection.labels import read_labels
from detection.net.maps import HEAT, RIPENESS, read_maps
from detection.net.runtime import Runtime
from detection.pictures import Pixels
from detection.scoring import Score
from detection.training.public_sets import PublicSets
from orchards.simulation.orchard import SimulatedTree
from orchards.simulation.photos import photograph
from tests.photos import tree_photo, with_fruit


@pytest.fixture(scope="module")
def net():
    return load_detector(choose_model())


class Watched(Pixels):
    """Notes the sizes at which it is looked at."""

    def __init__(self, image):
        super().__init__(image)
        self.asked = []

    def _at(self, size):
        self.asked.append(size)
        return super()._at(size)


@pytest.mark.parametrize("ripeness", [0.05, 0.95])
def test_green_and_ripe_fruit_is_found_and_graded(net, ripeness):
    photo = tree_photo(ripeness=ripeness)
    fruit = net.detect(Pixels(photo.pixels))
    assert Score.of([fruit], [photo.boxes]).f1 > 88
    assert np.median(fruit.ripeness) == pytest.approx(ripeness, abs=0.2)


@pytest.mark.parametrize("across", [14, 40, 110, 260, 700])
def test_one_fruit_is_one_fruit_at_any_size(net, across):
    scale, (width, height) = across / 44, (120, 80) if across > 20 else (640, 480)  # so that it has leaves around it
    image = cv2.resize(
        with_fruit([(width // 2, height // 2)], size=(width, height)),
        None,
        fx=scale,
        fy=scale,
        interpolation=cv2.INTER_AREA,
    )
    fruit = net.detect(Pixels(image))
    assert len(fruit) == 1
    assert fruit.sides[0] == pytest.approx(across, rel=0.25)


def test_a_large_frame_of_small_fruit_is_looked_at_closely_and_has_no_cap(net):
    photo = tree_photo(fruit=1800)
    small = cv2.resize(photo.pixels, (512, 384), interpolation=cv2.INTER_AREA)
    labels = np.vstack([photo.boxes / 2 + (512 * x, 384 * y, 0, 0) for x, y in np.ndindex(8, 6)])
    fruit = net.detect(Pixels(np.tile(small, (6, 8, 1))))
    assert len(fruit) > 3000
    assert Score.of([fruit], [labels]).f1 > 85


def test_a_large_photo_of_large_fruit_is_decoded_once_and_small(net):
    picture = Watched(cv2.resize(tree_photo().pixels, (4032, 3024)))
    assert len(net.detect(picture)) > 40
    assert picture.asked == [(1008, 756)]


def test_one_near_fruit_is_found_among_many_far_ones(net):
    image = tree_photo(fruit=1800).pixels
    image[:240, :240] = cv2.resize(with_fruit([(40, 40)], size=(80, 80)), (240, 240))
    assert net.detect(Pixels(image)).sides.max() == pytest.approx(132, rel=0.2)


def test_leaves_alone_give_no_fruit(net):
    assert len(net.detect(Pixels(tree_photo(fruit=0).pixels))) == 0


@pytest.mark.parametrize("gains", [(0.5, 0.5, 0.5), (1.4, 1.4, 1.4), (1.12, 1, 0.85), (0.88, 1, 1.15)])
def test_ripeness_is_steady_under_exposure_and_white_balance(net, gains):
    pixels = tree_photo(ripeness=0.5).pixels
    changed = np.clip(pixels * np.array(gains), 0, 255).astype(np.uint8)
    assert net.detect(Pixels(changed)).ripeness.mean() == pytest.approx(
        net.detect(Pixels(pixels)).ripeness.mean(), abs=0.1
    )


def test_fruit_on_the_seam_of_two_tiles_is_found_once():
    centres = [(688 + offset, 60 + 70 * row) for row, offset in enumerate([-20, -3, 0, 2, 15])]
    fruit = Runtime(choose_model()).find(with_fruit(centres, 36, size=(1376, 400)), 0.5).without_repeats(0.45)
    assert np.array(sorted(boxes.centres(fruit.boxes).tolist(), key=lambda xy: xy[1])) == pytest.approx(
        np.array(centres), abs=4
    )


def test_the_shipped_graph_computes_what_was_trained():
    import torch  # here and below, since every test process loads this file

    from detection.net.training.network import Network

    model, network, image = choose_model(), Network().eval(), with_fruit([(100, 100), (200, 150)])
    network.load_arrays(model.arrays)
    maps = network(torch.tensor(image).permute(2, 0, 1)[None].float())[0].detach().numpy()
    assert Runtime(model).find(image, 0.5).rows == pytest.approx(read_maps(maps, 0.5).rows, abs=0.01)


def test_targets_read_back_as_the_fruit_they_were_made_from():
    from detection.net.training.scenes import Scene
    from detection.net.training.targets import target_maps

    fruit = np.array([(20.5, 31.0, 14.0, 16.0), (71.0, 80.0, 60.0, 52.0)])
    maps = target_maps(Scene(np.full((160, 160, 3), (200, 30, 40), np.uint8), fruit, np.ones(2)))
    maps[[HEAT, RIPENESS]] = 20 * maps[[HEAT, RIPENESS]] - 10
    found = read_maps(maps, 0.5)
    assert found.boxes == pytest.approx(fruit, abs=0.01)
    assert found.ripeness.min() > 0.99


def test_a_covered_fruit_is_boxed_by_what_shows_and_a_large_sliver_is_still_taught():
    from detection.net.training.scenes import Scene
    from detection.net.training.targets import target_maps

    fruit, leaf = np.array([(10.0, 10, 60, 60), (10, 100, 12, 12), (80, 10, 20, 20)]), np.zeros((160, 160), np.float32)
    leaf[:90, 30:] = leaf[90:, 14:] = 1
    scene = Scene(np.full((160, 160, 3), (200, 30, 40), np.uint8), fruit, np.ones(3)).covered_by(leaf)
    assert scene.boxes[:, 2].tolist() == [20, 4] and scene.visible == pytest.approx(0.27, abs=0.04)
    assert np.argwhere(target_maps(scene)[HEAT] == 1)[:, 0].max() < 20  # the small one, lower down, is not taught


def test_public_lessons_can_be_repeated(public_data):
    from detection.net.training.learning import Batches
    from detection.net.training.lessons import PublicLessons

    few = PublicSets(
        *(
            read_labels(public_data / "train" / name / "labels.json")[:12]
            for name in ("lychee-web", "other-fruit", "tea")
        )
    )
    batches = Batches(PublicLessons.of(few).harder, 3)
    assert batches[2][0].equal(batches[2][0]) and not batches[1][0].equal(batches[2][0])
    assert (batches[2][1][:, HEAT] == 1).sum() > 30


@pytest.mark.parametrize(("name", "least_f1"), [("lychee-close", 85), ("lychee-canopy", 77)])
def test_on_real_photos(net, public_data, name, least_f1):
    photos = read_labels(public_data / "eval" / name / "labels.json")
    assert evaluate(net, photos, near_only=name == "lychee-close").f1 >= least_f1


def test_a_whole_canopy_that_looks_a_little_like_one_green_fruit_keeps_its_crop():
    detector = load_detector(choose_model())
    for seed in range(16):
        photo = photograph(SimulatedTree("T", 1400, 0.03 * (seed % 6), seed), "a")
        assert len(detector.detect(Pixels(photo.pixels))) == pytest.approx(len(photo.boxes), rel=0.2), seed
