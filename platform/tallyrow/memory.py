"""Telling Python and the C library that this process works on one photo after another."""

import ctypes
import gc
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def keep_buffers() -> None:
    """glibc hands each photo's buffers back to the system, and faulting them in again takes a tenth of the time."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 16 << 20)
        mallopt(M_TRIM_THRESHOLD, 64 << 20)


def collect_seldom() -> None:
    """At Python's 700 new objects, looking for cycles takes a third of the time of a table of trees."""
    gc.set_threshold(20_000)
