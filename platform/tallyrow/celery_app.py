"""The Celery app, and what its processes do as they start."""

from contextlib import suppress
from itertools import count

from celery import Celery, signals
from django.db import close_old_connections
from kombu.exceptions import OperationalError

app = Celery("tallyrow")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()

PURGE_EVERY, beats = 300, count(1)


@signals.worker_process_init.connect
def prepare_process(**_: object) -> None:
    """In the child, since thread pools don't survive a fork. Each process keeps to one core."""
    import cv2

    import detection.net.detector  # noqa: F401  (so that the first photo doesn't wait for it)

    cv2.setNumThreads(1)


@signals.task_prerun.connect
def drop_broken_connection(**_: object) -> None:
    close_old_connections()


@signals.heartbeat_sent.connect
def report_and_sweep(**_: object) -> None:
    """Every two seconds, from the process that `up` watches, so that no timer can die unseen."""
    from orchards.counting.tasks import purge, sweep
    from tallyrow.health import mark_worker_alive

    mark_worker_alive()
    with suppress(OperationalError):
        sweep.apply_async(expires=30)
        if next(beats) % PURGE_EVERY == 0:
            purge.delay()


@signals.setup_logging.connect
def keep_our_logging(**_: object) -> None:
    """That something listens is what tells Celery to set up none of its own."""
