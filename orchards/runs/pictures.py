"""A stored frame's pixels."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from django.http import Http404, HttpResponse
from django.utils.cache import patch_cache_control

from detection.arrays import Rgb
from detection.errors import BadInput
from detection.photos import Photo
from detection.pictures import Picture, as_jpeg
from detection.videos import Video, VideoFrame
from orchards.models import File, Frame

PREVIEW_PX = 2016  # half a 12-megapixel photo, which a JPEG decodes straight to
SEEKS_PAST_S = 2


@contextmanager
def pictures() -> Iterator[Callable[[Frame], Picture]]:
    """For the frames of one pass. A video is read on from the last frame, which is far quicker than seeking."""
    video: Video | None = None
    playing: Iterator[VideoFrame] = iter(())
    at_s = float("inf")

    def picture(frame: Frame) -> Picture:
        nonlocal video, playing, at_s
        if frame.file.kind != File.Kind.VIDEO:
            with frame.file.original.open() as original:
                return Photo(original.read())
        video = video or Video(opened.enter_context(frame.file.original.open()), may_be_cut=True)
        if not 0 < frame.offset_s - at_s < SEEKS_PAST_S:
            playing = video.frames(frame.offset_s)
        at_s = frame.offset_s
        return next(one for one in playing if one.offset_s >= at_s)

    with ExitStack() as opened:
        yield picture


def picture_of(frame: Frame) -> Picture:
    with pictures() as picture:
        return picture(frame)


def preview_of(frame: Frame) -> Rgb:
    return picture_of(frame).pixels(PREVIEW_PX)


def preview_response(frame: Frame) -> HttpResponse:
    """Upright and in a format that every browser shows."""
    try:
        response = HttpResponse(as_jpeg(preview_of(frame)), content_type="image/jpeg")
    except BadInput as error:
        raise Http404 from error
    patch_cache_control(response, private=True, max_age=3600)
    return response
