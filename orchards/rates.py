"""Limits on how often something may be done, shared by all web hosts."""

import hashlib
import ipaddress
from typing import Any, NamedTuple

from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext as _
from redis import RedisError

from orchards.broker import broker
from orchards.errors import TooOften


class Rate(NamedTuple):
    name: str
    most: int
    seconds: int
    is_a_lock: bool = False  # so it refuses while the broker, which keeps its count, is away

    def take(self, who: object) -> None:
        key = self._key(who)
        try:
            counting: Any = broker.pipeline()
            _made, taken, wait_s = counting.set(key, 0, self.seconds, nx=True).incr(key).ttl(key).execute()
        except RedisError as error:
            if self.is_a_lock:
                raise TooOften(_("The server's broker is away. Try again in a moment."), 5) from error
            return
        if taken > self.most:
            raise TooOften(_("That was too often. Try again in %(seconds)s seconds.") % {"seconds": wait_s}, wait_s)

    def give_back(self, who: object) -> None:
        if broker.decr(key := self._key(who)) <= 0:
            broker.delete(key)

    def _key(self, who: object) -> str:
        return f"tallyrow:rate:{self.name}:{hashlib.sha256(repr(who).encode()).hexdigest()}"


REQUESTS = Rate("requests", 30_000, 60)  # from an address
EXPORTS = Rate("exports", 120, 60)  # of a farm
# Failed sign-ins. The first stops one guesser without locking the account's owner out.
GUESSES = Rate("guesses", 10, 900, True)  # at an account from an address
GUESSES_AT_AN_ACCOUNT, GUESSES_FROM_AN_ADDRESS = Rate("account", 100, 900, True), Rate("address", 100, 900, True)


def address_of(request: HttpRequest) -> str:
    """A proxy of ours adds the address that it saw last. No one else is believed."""
    peer, forwarded = request.META.get("REMOTE_ADDR") or "::1", request.headers.get("X-Forwarded-For")
    if forwarded and settings.PUBLIC_URL and ipaddress.ip_address(peer).is_private:
        return forwarded.rpartition(",")[2].strip()
    return peer
