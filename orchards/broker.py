"""The broker, for the little that all hosts share and can afford to lose."""

from functools import cache

from django.conf import settings
from redis import Redis


@cache
def broker() -> Redis:
    return Redis.from_url(settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2, retry=None)
