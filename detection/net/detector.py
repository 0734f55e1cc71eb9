"""Choosing the scales at which to look at a photo, and joining what each shows.

One pass marks fruit of about 10 to 96 px. The first is at about 1,024 px; coarser ones, which cost
little, find near fruit; finer ones are made only when the first suggests fruit too small for it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from detection import boxes
from detection.crops import CROPS
from detection.detections import Detections
from detection.errors import BadInput
from detection.model_file import Model
from detection.net.company import SURE_SCORE, in_company, surer_if_near
from detection.net.maps import LARGEST_PX
from detection.net.runtime import Runtime
from detection.pictures import Picture, Pixels
from detection.wording import _

COARSER_BY = 3
CLEAR_PX = 11  # in a pass, fruit smaller than this is often missed
SMALLEST_COUNTED_PX = 8  # anything smaller is only a hint
HANDED_OVER_PX = 16  # a pass leaves smaller fruit to the finer one below it
HINT_SCORE = 0.2  # enough to suggest a closer look, though not to be counted
CERTAIN_SCORE, LEAST_CERTAIN = 0.72, 3
MOST_PIXELS = 52_000_000  # in a pass, which bounds its memory
WHOLE_SCORE = 0.35  # a coarse pass's fruit this likely takes in the less likely ones inside it
A_CROP = 8  # fruit, within a coarse one and surer than it
REPEAT_IOU, PART_OF = 0.35, 0.7


@dataclass(frozen=True)
class Net:
    runtime: Runtime
    least_score: float
    first_side_px: int
    is_fruit: bool  # shoots are never certain, and vary in size: the rules on company and closer looks don't suit them

    @classmethod
    def of(cls, model: Model) -> Self:
        least_score, first_side_px = (float(model.shaped(name, ())) for name in ("least_score", "first_side_px"))
        if not (0 < least_score < 1 and 256 <= first_side_px <= 2048):
            raise BadInput(_("The model is damaged: its settings are out of range."))
        return cls(Runtime(model), least_score, int(first_side_px), CROPS[model.crop].is_fruit)

    def detect(self, picture: Picture) -> Detections:
        fruit = joined(self.passes(picture))
        if self.is_fruit:
            fruit = surer_if_near(in_company(fruit), max(1, picture.long_side / self.first_side_px))
        return fruit[fruit.scores >= self.least_score].clipped(picture.width, picture.height)

    def passes(self, picture: Picture) -> list["Pass"]:
        """Finest first."""
        image = Pixels(picture.pixels_near(self.first_side_px))
        passes = [self._look(image, picture)]
        while min(image.width, image.height) > LARGEST_PX * 0.75:
            image = Pixels(image.pixels(image.long_side // how_much_coarser(passes[-1])))
            passes.append(self._look(image, picture))

        if not self.is_fruit:
            return passes
        believed = passes
        finest_side: float = picture.long_side * min(1, np.sqrt(MOST_PIXELS / (picture.width * picture.height)))
        if picture.is_of_one_row:
            finest_side = min(finest_side, picture.long_side / passes[0].pixel_px * closest_for_a_row(passes[0]))
        while 1.2 * (side := picture.long_side / passes[0].pixel_px) < finest_side and (
            closer := how_much_closer(passes)
        ):
            side = round(closer * side if 1.2 * closer * side < finest_side else finest_side)
            passes = [self._look(Pixels(picture.pixels(side)), picture), *passes]
            if adds_small_fruit(passes[0], believed[0]):
                believed = passes
        return believed

    def _look(self, image: Picture, picture: Picture) -> "Pass":
        found = self.runtime.find(image.pixels(), HINT_SCORE).without_repeats(REPEAT_IOU)
        return Pass(
            found.scaled(picture.width / image.width, picture.height / image.height),
            picture.long_side / image.long_side,
        )


@dataclass(frozen=True)
class Pass:
    fruit: Detections  # in the photo's pixels
    pixel_px: float  # how many of those one pixel of the pass spans


def how_much_coarser(last: Pass) -> int:
    """Passes overlap in the sizes that they see. A canopy whose fruit is all far smaller needs no such second look."""
    sure = last.fruit.sides[last.fruit.scores >= SURE_SCORE] / last.pixel_px
    is_canopy = len(sure) >= 30 and np.quantile(sure, 0.95) < COARSER_BY * HANDED_OVER_PX
    return LARGEST_PX // HANDED_OVER_PX if is_canopy else COARSER_BY


def closest_for_a_row(first: Pass) -> float:
    """How much finer a pass is worth making: fruit that is then still too small is twice as far off as the nearest."""
    nearest_px = first.fruit.sides[first.fruit.scores >= CERTAIN_SCORE].max(initial=1e-3) / first.pixel_px
    return 1.2 * 2 * CLEAR_PX / nearest_px


def how_much_closer(passes: list[Pass]) -> int | None:
    """How much finer a pass is needed, if those so far show no certain fruit, or much that is too small to see well."""
    finest = passes[0].fruit
    sides = finest.sides / passes[0].pixel_px
    clear = Detections.joined([finest[sides >= CLEAR_PX], *(coarser.fruit for coarser in passes[1:])])
    small = sides[(sides < CLEAR_PX) & (finest.scores >= 0.3)]
    if len(small) >= max(10, 0.7 * (clear.scores >= SURE_SCORE).sum()):
        return 4 if np.median(small) < SMALLEST_COUNTED_PX else 2
    return None if (clear.scores >= CERTAIN_SCORE).any() else 4


def adds_small_fruit(finer: Pass, believed: Pass) -> bool:
    """Millions more pixels of leaves always give some likely specks, but hardly any certain ones, as a crop does."""
    small = finer.fruit.sides < HANDED_OVER_PX * believed.pixel_px
    return bool((small & (finer.fruit.scores >= CERTAIN_SCORE)).sum() >= LEAST_CERTAIN)


def joined(passes: list[Pass]) -> Detections:
    """Each fruit once, from passes given finest first."""
    fruit = passes[0].fruit
    fruit = fruit[fruit.sides >= SMALLEST_COUNTED_PX * passes[0].pixel_px]
    for coarser in passes[1:]:
        fruit = merged(fruit, coarser.fruit[coarser.fruit.sides >= HANDED_OVER_PX * coarser.pixel_px])
    return fruit


def merged(fine: Detections, coarse: Detections) -> Detections:
    """A fine pass may take patches of a large fruit's skin for fruit, and a coarse one a bunch or a tree for one."""
    is_part, is_bunch = np.zeros(len(fine), bool), np.zeros(len(coarse), bool)
    fine_areas, fine_sides = boxes.areas(fine.boxes), fine.sides
    for index, (box, score, side) in enumerate(zip(coarse.boxes, coarse.scores, coarse.sides, strict=True)):
        within = boxes.shared_areas(box[None], fine.boxes)[0] > PART_OF * fine_areas
        surer = within & (fine.scores > score)
        large, sure = surer & (fine_sides > side / 4), surer & (fine.scores >= SURE_SCORE)
        is_bunch[index] = large.sum() >= 2 or sure.sum() >= A_CROP
        if score >= WHOLE_SCORE and not is_bunch[index]:
            is_part |= within & ~(large if score >= SURE_SCORE else large | sure)  # it may not be counted itself
    return Detections.joined([fine[~is_part], coarse[~is_bunch]]).without_repeats(REPEAT_IOU)
