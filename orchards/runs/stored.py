"""The files that the database says are in storage."""

from collections.abc import Iterator
from typing import NamedTuple

from orchards.deleting.purging import erased_before
from orchards.models import Detector, File


class Stored(NamedTuple):
    name: str
    about: str  # for a person
    sha256: str | None = None
    size_bytes: int | None = None


def stored_files() -> Iterator[Stored]:
    """Those of deleted runs too, until their erasing has begun."""
    files = File.objects.exclude(run__deleted_at__lt=erased_before()).order_by("id")
    for original, name, run, sha256, size_bytes in files.values_list(
        "original", "name", "run", "sha256", "size_bytes"
    ).iterator():
        yield Stored(original, f"{name!r} of run {run}", sha256, size_bytes)
    for model, name in Detector.objects.values_list("model", "name"):
        yield Stored(model, f"the detector {name!r}")
