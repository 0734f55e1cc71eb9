"""Fitting the LBP-SVM to labelled photos."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np
from tqdm import tqdm

from detection import boxes
from detection.arrays import Array
from detection.errors import BadInput
from detection.guo2019.foreground import Segmentation
from detection.guo2019.pipeline import EXTRACTORS, TEXTURE_SIDE_PX, Guo2019
from detection.guo2019.texture import Classifier, histograms
from detection.labels import Labelled
from detection.model_file import Model
from detection.pictures import Pixels
from detection.training.examples import Example

MOST_OF_EACH = 3000  # the kernel matrix grows with the square of this
FRUIT_IOU, CHAFF_IOU = 0.45, 0.2  # chaff includes a patch of one fruit, and a whole bunch


def samples(examples: Sequence[Example]) -> tuple[Array, Array]:
    """Histograms and whether each is fruit: the labels, and the pipeline's own candidates on and off them."""
    fruit, chaff = [], []
    # The four methods share the classifier, so they take turns. The paper's plain (R − B)/B picks sunlit
    # leaves too, which gives it many to learn from.
    for example, extract in zip(tqdm(examples, "Cutting samples", unit="photo"), cycle(EXTRACTORS.values())):
        pipelines = [
            Guo2019(None, extract, segment)
            for segment in (Segmentation(), Segmentation(green_weight=0, least_threshold=0))
        ]
        image = Pixels(example.pixels).pixels(TEXTURE_SIDE_PX)
        labels = example.boxes * image.shape[1] / example.pixels.shape[1]
        maybe = np.vstack([pipeline.candidates(image) for pipeline in pipelines])
        overlap = boxes.overlaps(maybe, labels).max(1, initial=0)
        fruit.append(histograms(image, np.vstack([maybe[overlap > FRUIT_IOU], labels[boxes.sides(labels) > 20][:4]])))
        chaff.append(histograms(image, maybe[overlap < CHAFF_IOU][:20]))
    kinds = [np.random.default_rng(0).permutation(np.vstack(kind))[:MOST_OF_EACH] for kind in (fruit, chaff)]
    if not all(map(len, kinds)):
        raise BadInput(
            "Training needs photos with labelled fruit over 20 px across, and with leaves or soil around it."
        )
    return np.vstack(kinds), np.repeat([True, False], list(map(len, kinds)))


def fit(examples: Sequence[Example]) -> dict[str, Array]:
    return {"table": Classifier.fit(*samples(examples)).table}


def refit(photos: Sequence[Labelled], start: Model, steps: int) -> Model:
    """An SVM is solved afresh, so it takes only its method and crop from `start`, and no steps."""
    return replace(start, arrays=fit([Example.of(photo) for photo in photos]))
