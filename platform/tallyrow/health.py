"""`/healthz`: whether database, broker and a worker are ready."""

import socket
from contextlib import suppress

from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from redis import RedisError

from orchards.broker import broker
from orchards.models import Farm

ALIVE_FOR_S = 15
ANY_WORKER, WORKERS = "tallyrow:worker", "tallyrow:worker:"
THIS_WORKER = WORKERS + socket.gethostname()


def mark_worker_alive() -> None:
    with suppress(RedisError):
        for key in (ANY_WORKER, THIS_WORKER):
            broker.set(key, 1, ex=ALIVE_FOR_S)


def healthz(request: HttpRequest) -> JsonResponse:
    ready = {"database": False, "broker": False, "worker": False}
    with suppress(DatabaseError):
        Farm.objects.exists()
        ready["database"] = True
    with suppress(RedisError):
        ready |= {"worker": bool(broker.exists(ANY_WORKER)), "broker": True}
    response = JsonResponse(ready, status=200 if all(ready.values()) else 503)
    response._has_been_logged = True  # type: ignore[attr-defined]  # not being ready yet is no error
    return response
