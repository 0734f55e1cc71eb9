"""Locks on jobs that are no one row."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from django.db import connection


class Lock(IntEnum):
    FORECASTS = 1  # of a farm
    REMOVING_FILES = 2  # which a backup holds off
    RECEIVING = 3  # a part of an upload


def try_lock(lock: Lock, of: int = 0) -> bool:
    """It lasts until the transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s, %s)", [lock.value, of])
        return bool(cursor.fetchone()[0])


@contextmanager
def held(lock: Lock, of: int = 0) -> Iterator[None]:
    """Keeps `try_lock` from having it. Others may hold it too, and it needs no transaction."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock_shared(%s, %s)", [lock.value, of])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock_shared(%s, %s)", [lock.value, of])
