"""Making a model: from a user's photos, or from the public sets."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
import torch

from detection.batch import on_all_cores
from detection.labels import Labelled
from detection.model_file import Model
from detection.net.detector import Net
from detection.net.training.colours import greened
from detection.net.training.learning import Batches, learn
from detection.net.training.lessons import FarmLessons, PublicLessons
from detection.net.training.network import Network
from detection.net.training.scenes import Source
from detection.pictures import Pixels
from detection.scoring import Score
from detection.training.examples import Example
from detection.training.public_sets import PublicSets, is_on_a_tree

THRESHOLDS = np.arange(0.15, 0.71, 0.01)
LYCHEE_STEPS, HARDER_STEPS, TEA_STEPS = 14_000, 20_000, 2000
MOST_TO_CALIBRATE = 200
AS_GOOD = 0.995  # of the best F0.5, whose peak is too flat to place


def fine_tune(photos: Sequence[Labelled], start: Model, steps: int) -> Model:
    torch.manual_seed(0)
    network = Network()
    network.load_arrays(start.arrays)
    sources = Source.all_of(map(Example.of, photos))
    learn(network, Batches(FarmLessons(sources, float(start.arrays["first_side_px"])), steps), rate=5e-4)
    return calibrated(
        replace(start, arrays=start.arrays | network.arrays()), sources[:: 1 + len(sources) // MOST_TO_CALIBRATE]
    )


def for_lychee(training: PublicSets, kept_out: PublicSets) -> Model:
    from detection.net.training.pretrained import from_imagenet

    torch.manual_seed(0)
    lessons = PublicLessons.of(training)
    batches = Batches(lessons, LYCHEE_STEPS)
    network = learn(from_imagenet(torch.cat([batches[number][0] for number in range(4)]).float()), batches, rate=2.5e-3)
    learn(network, Batches(lessons.harder, HARDER_STEPS, seed=1), rate=2e-3)
    return calibrated(
        Model("net", "lychee", network.arrays() | {"first_side_px": np.array(1024)}), orchard_like(kept_out)
    )


def for_tea(training: PublicSets, kept_out: PublicSets, start: Model) -> Model:
    """A shoot is told from a leaf by what is around it, so the first pass looks from further off."""
    torch.manual_seed(0)
    network, first_side_px = Network(), 480
    network.load_arrays(start.arrays)
    sources = Source.all_of(turned for photo in training.tea for turned in quarter_turns(Example.of(photo)))
    learn(network, Batches(FarmLessons(sources, first_side_px, resized=0), TEA_STEPS), rate=2.5e-3)
    model = Model("net", "tea", network.arrays() | {"first_side_px": np.array(first_side_px)})
    return calibrated(model, [Example.of(photo) for photo in kept_out.tea])


def quarter_turns(example: Example) -> Iterator[Example]:
    """Tea is photographed from above, where no way is up."""
    for _ in range(4):
        x, y, width, height = example.boxes.T
        turned = np.column_stack([y, example.pixels.shape[1] - x - width, height, width])
        yield (example := Example(np.ascontiguousarray(np.rot90(example.pixels)), turned))


def orchard_like(sets: PublicSets) -> list[Example]:
    """Lychee on trees, near and from afar, ripe and repainted green; other orchards; and leaves with no fruit."""
    ripe = list(filter(is_on_a_tree, sets.lychee_examples()))
    green = [replace(e, pixels=greened(e.pixels, np.ones(e.pixels.shape[:2]))) for e in ripe]
    afar = [Example(cv2.pyrDown(e.pixels), e.boxes / 2) for e in (*ripe, *green, *map(Example.of, sets.other_fruit))]
    return [*ripe, *green, *afar, *sets.foliage_examples()]


def calibrated(model: Model, examples: Sequence[Example]) -> Model:
    """The model with the least score to count that suits the examples.

    For fruit that is the middle of those with about the best F0.5, which weighs precision more: hand counts make up
    for a steady share of missed fruit, but not for false fruit. For shoots, whose F1 hardly changes as the count
    doubles, it is the truest total.
    """

    def counting_from(least_score: float) -> Model:
        return replace(model, arrays=model.arrays | {"least_score": np.array(least_score, np.float32)})

    def merit(least_score: float) -> float:
        score = Score.of(
            [fruit[fruit.scores >= least_score] for fruit in found], [example.boxes for example in examples]
        )
        return (
            score.correct / (4 * score.found + score.labelled + 1)
            if net.is_fruit
            else -abs(score.found - score.labelled)
        )

    net = Net.of(counting_from(THRESHOLDS[0]))
    found = list(on_all_cores(lambda example: net.detect(Pixels(example.pixels)), examples))
    merits = np.array(list(map(merit, THRESHOLDS)))
    return counting_from(np.median(THRESHOLDS[merits >= merits.max() * (AS_GOOD if net.is_fruit else 1)]))
