"""`/metrics`, for Prometheus. Requests are counted in the broker, so any web host answers for them all."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

from django.conf import settings
from django.db.models import Count, Min, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from redis import RedisError

from orchards.broker import broker
from orchards.models import File, Job, Run
from tallyrow.health import WORKERS

REQUESTS = "tallyrow:requests"
BOUNDS_S = 0.03, 0.1, 0.3, 1, 3, 10, float("inf")


def count_request(route: str, status: int, seconds: float) -> None:
    with suppress(RedisError), broker.pipeline(transaction=False) as counting:
        counting.hincrby(REQUESTS, f"status {status} {route}")
        counting.hincrby(REQUESTS, f"within {next(bound for bound in BOUNDS_S if seconds <= bound)} ")
        counting.hincrbyfloat(REQUESTS, "seconds  ", seconds)
        counting.execute()


def gauge(name: str, about: str, values: Any, labels: tuple[str, ...] = ()) -> Metric:
    made = GaugeMetricFamily(f"tallyrow_{name}", about, labels=labels)
    for *label_values, value in values if labels else [[values]]:
        made.add_metric(label_values, value)
    return made


class Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        jobs, now = Job.objects.filter(state__in=Job.UNFINISHED), timezone.now()
        oldest = jobs.aggregate(at=Min("created_at"))["at"] or now
        stored = File.objects.aggregate(files=Count("id"), bytes=Sum("size_bytes", default=0))
        yield gauge(
            "jobs", "Unfinished jobs.", jobs.values_list("kind", "state").annotate(Count("id")), ("kind", "state")
        )
        yield gauge("oldest_job_seconds", "The age of the oldest unfinished job.", (now - oldest).total_seconds())
        yield gauge("runs", "Runs.", Run.objects.order_by().values_list("state").annotate(Count("id")), ("state",))
        yield gauge("files", "Stored originals.", stored["files"])
        yield gauge("stored_bytes", "Their size.", stored["bytes"])
        yield gauge("free_bytes", "Free space in this host's home.", shutil.disk_usage(settings.HOME.path).free)
        with suppress(RedisError):
            yield gauge("worker_hosts", "Hosts whose workers are alive.", len(list(broker.scan_iter(f"{WORKERS}*"))))
            yield from requests(broker.hgetall(REQUESTS))


def requests(counted: Any) -> Iterator[Metric]:
    answered, values = (
        CounterMetricFamily("tallyrow_requests", "Requests.", labels=["status", "route"]),
        defaultdict[str, float](float),
    )
    for field, value in counted.items():
        kind, *labels = field.decode().split(" ", 2)
        values[f"{kind} {labels[0]}"] += float(value)
        if kind == "status":
            answered.add_metric(labels, float(value))
    yield answered
    within = accumulate(values[f"within {bound}"] for bound in BOUNDS_S)
    buckets = [(str(bound).replace("inf", "+Inf"), count) for bound, count in zip(BOUNDS_S, within, strict=True)]
    yield HistogramMetricFamily("tallyrow_request_seconds", "Time to answer.", buckets, values["seconds "])


def metrics(request: HttpRequest) -> HttpResponse:
    given = request.headers.get("Authorization", "")
    if not settings.METRICS_TOKEN or not constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}"):
        raise Http404
    return HttpResponse(generate_latest(Installation()), CONTENT_TYPE_LATEST)
