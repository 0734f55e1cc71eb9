"""Files in an S3-compatible bucket. Its failures are OSErrors, as a disk's are."""

import errno
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

READ_BYTES = 1 << 22


@contextmanager
def as_os_errors() -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        status = getattr(error, "response", None) and error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
        is_gone = status == 404 and error.response["Error"]["Code"] != "NoSuchBucket"
        raise OSError(
            errno.ENOENT if is_gone else errno.ENOSPC if status == 507 else errno.EIO, f"S3: {error}"
        ) from error


class InRanges(io.RawIOBase):
    """Only what is read is fetched, since a job needs ten seconds of a video that may have gigabytes."""

    def __init__(self, stored: Any) -> None:
        self._stored, self._size, self._at = stored, stored.content_length, 0

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        read = self._next(len(buffer))
        buffer[: len(read)] = read
        return len(read)

    def readall(self) -> bytes:
        return self._next(self._size)

    @as_os_errors()
    def _next(self, size: int) -> bytes:
        if self._at >= self._size:
            return b""
        read = self._stored.get(Range=f"bytes={self._at}-{self._at + size - 1}")["Body"].read()
        self._at += len(read)
        return read


class Bucket(S3Storage):  # type: ignore[misc]
    @as_os_errors()
    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        return File(io.BufferedReader(InRanges(self.bucket.Object(self._normalize_name(name))), READ_BYTES), name)

    _save, delete, size, listdir = (
        as_os_errors()(getattr(S3Storage, name)) for name in ("_save", "delete", "size", "listdir")
    )
