"""ROS 1 and ROS 2 bags, as the photos and the track that they hold. No ROS is needed."""

import io
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from detection.errors import BadInput
from tallyrow.agent.sending import Outgoing

IMAGES, FIX = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"), "sensor_msgs/msg/NavSatFix"
COLOURS = {"rgb8": "RGB", "bgr8": "BGR", "rgba8": "RGBA", "bgra8": "BGRA"}


def contents(path: Path, name: str, per_second: float) -> Iterator[Outgoing]:
    """Each colour camera's images, at most so many a second, and then the first receiver's fixes as GPX."""
    try:
        from rosbags.highlevel import AnyReader
        from rosbags.typesys import Stores, get_typestore
    except ImportError as error:
        raise BadInput("Reading a ROS bag needs `pip install rosbags`.") from error

    turns: dict[str, int] = {}
    points: dict[str, list[str]] = {}
    unread = set()
    try:
        with AnyReader([path], default_typestore=get_typestore(Stores.LATEST)) as bag:
            wanted = [
                one for one in bag.connections if one.msgtype in (*IMAGES, FIX) and "depth" not in one.topic.lower()
            ]
            for connection, logged_ns, raw in bag.messages(wanted) if wanted else []:
                topic, turn = connection.topic.strip("/"), int(logged_ns / 1e9 * per_second)
                if connection.msgtype != FIX and turns.get(topic) == turn:
                    continue
                turns[topic], message = turn, bag.deserialize(raw, connection.msgtype)
                stamp_ns = stamp_of(message) or logged_ns
                time = datetime.fromtimestamp(stamp_ns / 1e9, UTC).isoformat()
                if connection.msgtype == FIX:
                    points.setdefault(topic, []).extend(point_of(message, time))
                elif image := encoded(message):
                    yield held(f"{name}/{topic}/{stamp_ns}.jpg", image, time=time)
                else:
                    unread.add(topic)
    except Exception as error:  # each storage format raises its own kinds
        raise BadInput(
            f"The bag can't be read ({error}). If it was cut short, `rosbag reindex` or `mcap recover` may mend it."
        ) from error
    if track := next(filter(None, points.values()), None):
        yield held(f"{name}/track.gpx", f"<gpx><trk><trkseg>\n{''.join(track)}</trkseg></trk></gpx>".encode())
    if not turns.keys() - points.keys() - unread:
        raise BadInput(f"The bag has no colour images: they must be compressed, or {', '.join(COLOURS)}.")


def stamp_of(message: Any) -> int:
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def point_of(fix: Any, time: str) -> list[str]:
    is_fix = fix.status.status >= 0 and abs(fix.latitude) <= 90
    return [f'<trkpt lat="{fix.latitude:.9f}" lon="{fix.longitude:.9f}"><time>{time}</time></trkpt>\n'] * is_fix


def encoded(image: Any) -> bytes | None:
    import numpy as np
    import simplejpeg

    if not hasattr(image, "encoding"):
        return bytes(image.data)
    if not (colours := COLOURS.get(image.encoding)):
        return None
    rows = image.data.reshape(image.height, image.step)[:, : image.width * len(colours)]
    return simplejpeg.encode_jpeg(np.ascontiguousarray(rows).reshape(image.height, image.width, -1), 92, colours)


def held(name: str, content: bytes, **details: str) -> Outgoing:
    return Outgoing(name, len(content), 0, partial(io.BytesIO, content), details)
