"""The Celery app, and what its processes do as they start."""

from celery import Celery, signals
from django.db import close_old_connections

app = Celery("tallyrow")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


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
def report_alive(**_: object) -> None:
    from tallyrow.health import mark_worker_alive

    mark_worker_alive()
