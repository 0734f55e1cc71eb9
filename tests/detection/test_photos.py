import io
import json
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from detection.errors import BadInput
from detection.photos import Photo
from tests.photos import exif, saved, with_fruit

PIXELS = with_fruit([(60, 50)], size=(200, 120))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_upright_whichever_way_it_was_stored(kind, orientation):
    content = saved(PIXELS, kind, exif=exif(orientation), **({"quality": None} if kind == "TIFF" else {}))
    upright = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(content))).convert("RGB"))
    photo = Photo(content)
    assert (photo.height, photo.width) == upright.shape[:2]
    assert np.abs(photo.pixels().astype(int) - upright).mean() < 1


@pytest.mark.parametrize(("mode", "kind"), [("RGBA", "PNG"), ("P", "PNG"), ("L", "JPEG"), ("CMYK", "JPEG")])
def test_any_colour_mode_becomes_rgb(mode, kind):
    out = io.BytesIO()
    Image.fromarray(PIXELS).convert(mode).save(out, kind)
    assert abs(Photo(out.getvalue()).pixels().mean(2).mean() - PIXELS.mean()) < 12


def test_a_photo_is_reduced_but_never_enlarged():
    photo = Photo(saved(PIXELS))
    assert (photo.pixels(50).shape, photo.pixels(900).shape) == ((30, 50, 3), (120, 200, 3))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"tree,row\n", "not a JPEG"),
        (saved(PIXELS)[:3000], "cut short"),
        (saved(PIXELS, "PNG")[:3000], "cut short"),
        (saved(PIXELS)[:3000] + bytes(9000), "cut short"),
        (saved(PIXELS)[:3000] + b"\xff\xd9", "cut short"),
        (saved(PIXELS[:4, :4]), "only 4 × 4"),
    ],
    ids=["empty", "text", "cut jpeg", "cut png", "half-written", "cut and closed", "tiny"],
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(BadInput, match=cause):
        Photo(content).pixels()


def test_too_many_pixels_are_refused_from_the_header():
    out = io.BytesIO()
    Image.new("1", (16_000, 16_000)).save(out, "PNG")
    with pytest.raises(BadInput, match="256 megapixels"):
        Photo(out.getvalue())


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.tuples(st.integers(0, 900), st.integers(0, 255)), max_size=6))
def test_a_corrupted_header_gives_a_photo_or_a_reason(changes):
    content = bytearray(
        saved(PIXELS, exif=exif(6, "2026:06:01 08:00:00", {1: "S", 2: (1, 2, 3), 3: "E", 4: (4, 5, 6)}))
    )
    for at, value in changes:
        content[at] = value
    try:
        photo = Photo(bytes(content))
        assert photo.position is None or abs(photo.position[0]) <= 90
        assert photo.taken_at is None or photo.taken_at.year > 0
        assert photo.pixels(64).shape[2] == 3
    except BadInput as error:
        assert str(error).endswith(".")


def test_position_and_time_come_from_exif():
    photo = Photo(
        saved(PIXELS, exif=exif(taken="2026:06:01 08:30:00", gps={1: "S", 2: (23, 30, 0), 3: "E", 4: (113, 15, 0)}))
    )
    assert (photo.position, photo.taken_at) == ((-23.5, 113.25), datetime(2026, 6, 1, 8, 30))


def test_a_position_of_zero_is_no_fix():
    assert Photo(saved(PIXELS, exif=exif(gps={1: "N", 2: (0, 0, 0), 3: "E", 4: (0, 0, 0)}))).position is None


def test_real_cameras_are_read_as_exiftool_reads_them(public_data):
    folder = public_data / "files/photos"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        photo = Photo.read(folder / name)
        assert photo.pixels().shape[:2] == (photo.height, photo.width) == (expected["height"], expected["width"])
        assert (photo.position or (None, None)) == pytest.approx((expected["lat"], expected["lon"]))
