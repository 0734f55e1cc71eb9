"""Celery's part: waking workers. A lost or doubled message changes no count."""

import logging

from celery import shared_task
from kombu.exceptions import OperationalError
from redis import RedisError

from orchards.broker import broker
from orchards.counting.leases import LONG_LEASE, release_abandoned
from orchards.counting.work import work_once
from orchards.deleting.purging import purge_some
from orchards.harvest.forecasts import freeze_one
from orchards.runs.parts import remove_expired

ENOUGH_WAITING = 4  # messages; a worker that finds work sends another
log = logging.getLogger(__name__)


@shared_task(time_limit=LONG_LEASE.total_seconds() - 60)
def work() -> None:
    if work_once() | freeze_one():  # both, so that one farm's large run holds up no other's forecast
        wake_workers()


@shared_task
def sweep() -> None:
    release_abandoned()
    remove_expired()
    wake_workers()


@shared_task
def purge() -> None:
    if purge_some():
        purge.delay()


def wake_workers() -> None:
    try:
        if broker.llen(work.app.conf.task_default_queue) < ENOUGH_WAITING:
            work.delay()
    except (OperationalError, RedisError) as error:
        log.warning("The broker is away (%s); the next sweep will start the work.", error)
