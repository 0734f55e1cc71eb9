"""A video of what was counted, to check by eye."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from detection.arrays import Array, Rgb
from detection.detections import Detections
from detection.linking.judging import BEHIND, COUNTED, DOUBTFUL, FALLEN
from detection.linking.passes import CountedPass, Source
from detection.pictures import Picture, resized

LONG_SIDE_PX = 1280
COLOURS = {COUNTED: (255, 235, 0), DOUBTFUL: (170, 170, 170), BEHIND: (0, 229, 255), FALLEN: (255, 80, 240)}
WORDS = {COUNTED: "counted", DOUBTFUL: "doubtful", BEHIND: "behind", FALLEN: "fallen"}


def write_annotated(path: Path, frames: Iterable[Source], counted: CountedPass) -> None:
    """The frames that showed new ground, at their own times. A counted fruit keeps one number throughout."""
    linked, index_of = counted.linked, {used.name: index for index, used in enumerate(counted.frames)}
    verdicts = linked.fruit["verdict"]
    numbers, so_far, size = np.cumsum(verdicts == COUNTED), 0, None
    with av.open(str(path.absolute()), "w", "mp4") as container:
        stream = container.add_stream("libx264", 30, {"preset": "veryfast"})
        stream.cctx.time_base = Fraction(1, 1000)
        for source in frames:
            if (index := index_of.get(source.name)) is None or not linked.frames["is_kept"][index]:
                continue
            which = linked.fruit_of(index)
            image = drawn(source.picture(), counted.frames[index].fruit, verdicts[which], numbers[which])
            so_far = max(so_far, numbers[which].max(initial=0))
            label(image, f"{source.name}   {so_far} so far", (12, 28), (255, 255, 255), 20)
            for line, (verdict, word) in enumerate(WORDS.items()):
                label(image, word, (12, 52 + 20 * line), COLOURS[verdict], 16)
            if size is None:
                stream.cctx.width, stream.cctx.height = size = (image.shape[1] // 2 * 2, image.shape[0] // 2 * 2)
            frame = av.VideoFrame.from_ndarray(resized(image, size), "rgb24")
            frame.pts, frame.time_base = round(1000 * source.offset_s), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def drawn(picture: Picture, fruit: Detections, verdicts: Array, numbers: Array) -> Rgb:
    image = picture.pixels(LONG_SIDE_PX).copy()
    places = (fruit.boxes * image.shape[1] / picture.width).round().astype(int).tolist()
    for box, verdict, number in zip(places, verdicts, numbers, strict=True):
        cv2.rectangle(image, box, COLOURS[verdict], 2)
        if verdict == COUNTED:
            label(image, str(number), (box[0], box[1] - 3), COLOURS[verdict], 12)
    return image


def label(image: Rgb, text: str, corner: tuple[int, int], colour: tuple[int, int, int], height_px: int) -> None:
    for shade, nudge in (((0, 0, 0), 1), (colour, 0)):
        cv2.putText(
            image, text, (corner[0] + nudge, corner[1] + nudge), cv2.FONT_HERSHEY_SIMPLEX, height_px / 28, shade
        )
