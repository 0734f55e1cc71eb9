"""The broker, for the little that all hosts share and can afford to lose. It connects when it is first used."""

from django.conf import settings
from redis import Redis

broker = Redis.from_url(settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2, retry=None)
