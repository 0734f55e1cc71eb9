"""Keeping the parts of a file until it is whole."""

import io
import time
from bisect import bisect_right
from contextlib import AbstractContextManager
from datetime import timedelta
from functools import partial
from itertools import accumulate
from typing import IO, Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from orchards.locks import Lock, held, try_lock
from orchards.models import Upload

KEPT_FOR = timedelta(days=7)  # since its last part
SETTLES_WITHIN_S = 5  # a link that died with no word would hold it up for longer


class Joined(io.RawIOBase):
    """Stored parts, read as one file."""

    def __init__(self, parts: list[Any]) -> None:
        self._names, self._starts = [name for name, _ in parts], [0, *accumulate(size for _, size in parts)]
        self._at, self._opened = 0, dict[int, IO[bytes]]()

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._starts[-1])[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        if (part := bisect_right(self._starts, self._at) - 1) >= len(self._names):
            return 0
        if part not in self._opened:
            self._close_part()
            self._opened[part] = default_storage.open(self._names[part])
        self._opened[part].seek(self._at - self._starts[part])
        read = self._opened[part].read(len(buffer))
        buffer[: len(read)] = read
        self._at += len(read)
        return len(read)

    def _close_part(self) -> None:
        while self._opened:
            self._opened.popitem()[1].close()

    def close(self) -> None:
        self._close_part()
        super().close()


def lock_number(upload: Upload) -> int:
    return upload.id.int % 2**31


def receiving(upload: Upload) -> AbstractContextManager[None]:
    return held(Lock.RECEIVING, lock_number(upload))


def settled(upload: Upload) -> Upload:
    """With any part that was cut off and is still being stored, or its sender would send that again."""
    until = time.monotonic() + SETTLES_WITHIN_S
    while not try_lock(Lock.RECEIVING, lock_number(upload)) and time.monotonic() < until:
        time.sleep(0.05)
    return get_object_or_404(Upload, id=upload.id)


def discard(parts: list[Any]) -> None:
    """Once the change that frees them is sure to stand."""
    for name, _ in parts:
        transaction.on_commit(partial(default_storage.delete, name))


@transaction.atomic
def remove(upload: Upload) -> None:
    discard(upload.parts)
    upload.delete()


def remove_expired() -> None:
    for upload in Upload.objects.filter(updated_at__lt=timezone.now() - KEPT_FOR):
        remove(upload)
