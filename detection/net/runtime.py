"""One pass of the network, on ONNX Runtime."""

import os
from pathlib import Path

import cv2
import numpy as np

from detection.wording import _

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read at import

import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as onnxruntime_errors

from detection import boxes
from detection.arrays import Rgb
from detection.detections import Detections
from detection.errors import BadInput
from detection.model_file import Model
from detection.net.maps import INPUT_MULTIPLE_PX, read_maps

GRAPH = Path(__file__).with_name("graph.onnx")
TILE_PX = 1280  # bounds the memory of a pass
MARGIN_PX = 48  # context around a tile, half the largest fruit


class Runtime:
    """The graph is always ours; a model only supplies its numbers. Safe to share between threads."""

    def __init__(self, model: Model) -> None:
        layers = {name: array for name, array in model.arrays.items() if "." in name}
        self._values = [onnxruntime.OrtValue.ortvalue_from_numpy(np.ascontiguousarray(a)) for a in layers.values()]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a core per photo is quicker, and gives one answer on any number of cores
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # it would keep a plan, and its memory, for every size of photo
        try:
            options.add_external_initializers(list(layers), self._values)
            self._session = onnxruntime.InferenceSession(GRAPH.read_bytes(), options, ["CPUExecutionProvider"])
        except (
            onnxruntime_errors.Fail,
            onnxruntime_errors.InvalidArgument,
            onnxruntime_errors.RuntimeException,
            RuntimeError,
        ) as error:
            raise BadInput(_("The model's arrays don't fit this release's network.")) from error

    def find(self, image: Rgb, least_score: float) -> Detections:
        """Fruit in the image at its own scale. A large image is taken in tiles, each keeping what is centred in it."""
        height, width = image.shape[:2]
        found = []
        for top, bottom in spans(height):
            for left, right in spans(width):
                x, y = max(left - MARGIN_PX, 0), max(top - MARGIN_PX, 0)
                tile = self._find_in_tile(image[y : bottom + MARGIN_PX, x : right + MARGIN_PX], least_score)
                tile = tile.with_boxes(tile.boxes + np.array([x, y, 0, 0]))
                centres = np.clip(boxes.centres(tile.boxes), 0, (width - 1, height - 1))
                found.append(tile[np.all((centres >= (left, top)) & (centres < (right, bottom)), axis=1)])
        return Detections.joined(found).clipped(width, height)

    def _find_in_tile(self, tile: Rgb, least_score: float) -> Detections:
        height, width = tile.shape[:2]
        planes = np.zeros((1, 3, rounded_up(height), rounded_up(width)), np.float32)
        for plane, channel in zip(planes[0], cv2.split(tile), strict=True):
            plane[:height, :width] = channel
        return read_maps(self._session.run(None, {"image": planes})[0][0], least_score)


def rounded_up(length: int) -> int:
    return length + -length % INPUT_MULTIPLE_PX


def spans(length: int) -> list[tuple[int, int]]:
    """Equal stretches of at most TILE_PX that cover a length."""
    step = rounded_up(-(-length // -(-length // TILE_PX)))
    return [(start, min(start + step, length)) for start in range(0, length, step)]
