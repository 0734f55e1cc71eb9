"""Times Ultralytics YOLO11n. It is AGPL, so `benchmarks.speed` runs this with another environment's Python.

Arguments: a folder of photos, and one large frame. Prints seconds as JSON on the last line.
"""

import json
import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

os.environ |= {
    "YOLO_OFFLINE": "true",
    "YOLO_VERBOSE": "false",
    "YOLO_AUTOINSTALL": "false",
    "ORT_DISABLE_TELEMETRY": "1",
}

import cv2
import onnxruntime
import torch
from ultralytics import YOLO

SIZE = (768, 1024)  # not a square, which would cost the peer a third more
CORES = len(os.sched_getaffinity(0))


@cache
def model(threads: int) -> Any:
    """Ultralytics has no setting for ONNX Runtime's threads, and its default crowds a process per core."""
    torch.set_num_threads(threads)
    cv2.setNumThreads(threads)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession
    onnxruntime.InferenceSession = lambda path, *_, **__: session(path, options, ["CPUExecutionProvider"])
    loaded = YOLO("yolo11n.onnx", task="detect")
    loaded.predict(torch.zeros(1, 3, *SIZE), imgsz=SIZE)
    onnxruntime.InferenceSession = session
    return loaded


def predict(threads: int, source: Any) -> int:
    return sum(len(result) for result in model(threads).predict(source, imgsz=SIZE, max_det=3000, stream=True))


def on_tiles(threads: int, frame: str) -> int:
    """Sixteen tiles that don't overlap: the least work that covers the frame at full size."""
    image = cv2.imread(frame)
    assert image is not None
    tops, lefts = range(0, image.shape[0], SIZE[0]), range(0, image.shape[1], SIZE[1])
    return sum(predict(threads, image[y : y + SIZE[0], x : x + SIZE[1]]) for y in tops for x in lefts)


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def main(folder: str, frame: str) -> None:
    # Its layers with random weights, which need no download: as much arithmetic, and no boxes to sort.
    YOLO("yolo11n.yaml").export(format="onnx", imgsz=SIZE)
    photos = sorted(map(str, Path(folder).iterdir()))
    with multiprocessing.get_context("spawn").Pool(CORES, model, [1]) as pool:
        pool.map(partial(predict, 1), photos[: 8 * CORES], 1)
        times = {"per_core": seconds(lambda: pool.map(partial(predict, 1), photos))}
        times["tiles"] = min(seconds(lambda: pool.apply(on_tiles, (1, frame))) for _ in range(2))
    model(CORES)
    times["predict"] = seconds(lambda: predict(CORES, folder))
    print(json.dumps(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
