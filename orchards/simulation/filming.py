"""Saving a simulated drive as a camera would."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import av

from orchards.simulation.camera import Shot


def record(
    path: Path, shots: Iterable[Shot], per_second: int, started_at: datetime | None = None, codec: str = "libx264"
) -> list[Shot]:
    """Write an MP4, and return each frame's truth without its pixels."""
    truth: list[Shot] = []
    with av.open(str(path), "w", "mp4") as container:
        if started_at:
            container.metadata["creation_time"] = started_at.isoformat()
        stream = container.add_stream(codec, per_second, {"preset": "superfast", "crf": "22", "g": str(per_second)})
        assert isinstance(stream, av.VideoStream)
        for shot in shots:
            if not truth:
                stream.cctx.height, stream.cctx.width = shot.pixels.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(shot.pixels, "rgb24")))
            truth.append(shot._replace(pixels=shot.pixels[:0].copy()))
        container.mux(stream.encode())
    return truth
