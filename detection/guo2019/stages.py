"""Each stage of the pipeline as a picture, like the paper's figures 4 to 13."""

from collections.abc import Iterable

import cv2
import numpy as np

from detection import boxes
from detection.arrays import Rgb
from detection.guo2019 import achc
from detection.guo2019.foreground import Segmentation
from detection.guo2019.pipeline import SHAPE_SIDE_PX, TEXTURE_SIDE_PX, Guo2019, achc_and_pcevp
from detection.guo2019.regions import Circle, hough_circles, regions
from detection.guo2019.texture import histograms
from detection.overlays import as_grey
from detection.pictures import Picture, Pixels

STATE_COLOURS = {
    achc.State.SINGLE: (90, 160, 230),
    achc.State.OCCLUDED: (240, 200, 60),
    achc.State.OVERLAPPED: (200, 70, 90),
}
WHITE, GREEN, BLUE, MAGENTA = (255, 255, 255), (0, 255, 0), (0, 80, 255), (255, 0, 255)


def drawn(pipeline: Guo2019, picture: Picture) -> dict[str, Rgb]:
    image = picture.pixels(TEXTURE_SIDE_PX)
    small = Pixels(image).pixels(SHAPE_SIDE_PX)
    stages = {"photo": small}
    if isinstance(pipeline.segment, Segmentation):
        even = pipeline.segment.even_out_light(small)
        stages |= {"clahe": even, "chromatic-map": as_grey(pipeline.segment.chromatic_map(even))}
    foreground = pipeline.segment(small)
    parts = regions(foreground)
    stages["foreground"] = as_grey(foreground)
    if pipeline.extract is achc_and_pcevp:
        states = np.zeros_like(small)
        for group in achc.judge(parts):
            for region in group.regions:
                states[region.points[:, 1], region.points[:, 0]] = STATE_COLOURS[group.state]
        states = ringed(states, (circle for region in parts for circle in hough_circles(region)), GREEN)
        stages["achc-states"] = ringed(states, (region.equal_area_circle for region in parts), BLUE)
    stages["circles"] = ringed(small, pipeline.extract(parts), WHITE)
    if pipeline.classifier:
        maybe = pipeline.candidates(image)
        is_fruit = pipeline.classifier.margins(histograms(image, maybe)) > 0
        circles = np.column_stack([boxes.centres(maybe), maybe[:, 2] / 2]) * small.shape[1] / image.shape[1]
        stages["lbp-svm"] = ringed(ringed(small, circles[~is_fruit], MAGENTA), circles[is_fruit], WHITE)
    return stages


def ringed(image: Rgb, circles: Iterable[Circle], colour: tuple[int, int, int]) -> Rgb:
    image = image.copy()
    for x, y, radius in circles:
        cv2.circle(image, (round(x), round(y)), round(radius), colour, 1, cv2.LINE_AA)
    return image
