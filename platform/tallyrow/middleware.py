"""Rules for every request."""

import logging
import re
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse

from detection import photos, videos
from detection.wording import _
from orchards import rates
from orchards.errors import TooOften
from tallyrow.metrics import count_request

Handler = Callable[[HttpRequest], HttpResponse]
POLICY = (
    "default-src 'self'; connect-src 'self' {tiles}; img-src 'self' data: blob: {tiles}; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
TAKES_VIDEO = re.compile("/api/v1/(runs/[0-9a-f-]{36}/files|uploads(/[0-9a-f-]{36})?)/")
WITH_A_FILE, MOST_WITH_NO_FILE = ("multipart/form-data", "application/offset+octet-stream"), 2_000_000
log = logging.getLogger("tallyrow.requests")
ENVELOPE_BYTES = 100_000  # the form fields around a file


def content_security_policy(handle: Handler) -> Handler:
    def with_policy(request: HttpRequest) -> HttpResponse:
        response = handle(request)
        tiles = request.farm.base_map_origin if hasattr(request, "farm") else ""
        response["Content-Security-Policy"] = POLICY.format(tiles=tiles).replace(" ;", ";")
        if tiles:  # tile servers ask who is calling
            response["Referrer-Policy"] = "strict-origin-when-cross-origin"
        return response

    return with_policy


def within_limits(handle: Handler) -> Handler:
    """Refuses before any of the body is read."""

    def limited(request: HttpRequest) -> HttpResponse:
        try:
            rates.REQUESTS.take(rates.address_of(request))
        except TooOften as error:
            return JsonResponse({"error": str(error), "field": None}, status=429, headers={"Retry-After": error.wait_s})
        size, limit = int(request.META.get("CONTENT_LENGTH") or 0), MOST_WITH_NO_FILE
        if request.content_type in WITH_A_FILE:
            limit = videos.MAX_BYTES if TAKES_VIDEO.fullmatch(request.path) else photos.MAX_BYTES
        if size > limit + ENVELOPE_BYTES:
            refusal = _(
                "The file has {size:,.0f} MB; the limit is {limit:,.0f} MB.", size=size / 1e6, limit=limit / 1e6
            )
            return JsonResponse({"error": refusal, "field": "file"}, status=413)
        return handle(request)

    return limited


def observe(handle: Handler) -> Handler:
    """Requests are logged and counted by their route, since an address can hold a secret."""

    def observed(request: HttpRequest) -> HttpResponse:
        start, response = time.monotonic(), handle(request)
        seconds, route = time.monotonic() - start, request.resolver_match.route if request.resolver_match else "other"
        count_request(route, response.status_code, seconds)
        caller = getattr(request, "member", None) or getattr(request, "auth", None)
        about = {"method": request.method, "route": route, "status": response.status_code, "ms": round(1000 * seconds)}
        log.info("%(method)s /%(route)s %(status)s", about, extra=about | {"farm": caller and caller.farm_id})
        return response

    return observed
