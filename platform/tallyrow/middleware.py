"""Rules for every request."""

import re
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse

from detection import photos, videos
from detection.wording import _

Handler = Callable[[HttpRequest], HttpResponse]
POLICY = (
    "default-src 'self'; connect-src 'self' {tiles}; img-src 'self' data: blob: {tiles}; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
TAKES_VIDEO = re.compile("/api/v1/(runs/[0-9a-f-]{36}/files|uploads(/[0-9a-f-]{36})?)/")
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


def limit_request_size(handle: Handler) -> Handler:
    """Refuses before any of the body is read."""

    def within_limit(request: HttpRequest) -> HttpResponse:
        size = int(request.META.get("CONTENT_LENGTH") or 0)
        limit = videos.MAX_BYTES if TAKES_VIDEO.fullmatch(request.path) else photos.MAX_BYTES
        if size > limit + ENVELOPE_BYTES:
            error = _("The file has {size:,.0f} MB; the limit is {limit:,.0f} MB.", size=size / 1e6, limit=limit / 1e6)
            return JsonResponse({"error": error, "field": "file"}, status=413)
        return handle(request)

    return within_limit
