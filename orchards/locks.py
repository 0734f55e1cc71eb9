"""Locks on jobs that are no one row. Each lasts until its transaction ends."""

from enum import IntEnum

from django.db import connection


class Lock(IntEnum):
    FORECASTS = 1  # of a farm
    REMOVING_FILES = 2  # which a backup holds off


def try_lock(lock: Lock, of: int = 0) -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s, %s)", [lock.value, of])
        return bool(cursor.fetchone()[0])
