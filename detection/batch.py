"""Many photos at once, a thread per core."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_all_cores(job: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Results in order, taking items only a little ahead of them.

    Decoding and inference release the interpreter's lock, so threads are enough.
    """
    import cv2

    cv2.setNumThreads(1)
    pool = ThreadPoolExecutor(cores())
    started: deque[Future[Result]] = deque()
    try:
        for item in items:
            started.append(pool.submit(job, item))
            while started and (started[0].done() or len(started) > 4 * cores()):
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
