"""One format for every error: {"error": a sentence, "field": the input at fault, or null}."""

import errno
import logging
from typing import Any

from django.db import DataError, InterfaceError, OperationalError
from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from psycopg.errors import DiskFull
from rest_framework.response import Response
from rest_framework.views import exception_handler

from orchards.errors import Conflict, Refused, TooOften

log = logging.getLogger(__name__)


def as_response(error: Exception, context: dict[str, Any]) -> Response | None:
    if failure := failure_of(error):
        status, message = failure
        headers = {"Retry-After": str(getattr(error, "wait_s", 2))} if status in (429, 503) else {}
        return Response({"error": message, "field": getattr(error, "field", None)}, status, headers=headers)
    if response := exception_handler(error, context):
        path, message = first_problem(response.data)
        field = ".".join(part for part in path if part not in ("detail", "non_field_errors"))
        response.data = {"error": message, "field": field or None}
    return response


def failure_of(error: Exception) -> tuple[int, str] | None:
    if isinstance(error, Refused):
        return {Conflict: 409, TooOften: 429}.get(type(error), 400), str(error)
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or isinstance(error.__cause__, DiskFull):
        return 507, _("The server's disk is full. Free some space, then send this again.")
    if isinstance(error, OperationalError | InterfaceError) or getattr(error, "errno", None) == errno.EIO:
        log.warning("The database or storage is away: %s", error)
        return 503, _("The server's database or storage is away. Send this again in a moment.")
    if isinstance(error, DataError | OverflowError):  # a NUL, or a number or date past what can be stored
        return 400, _("A value is out of range, or holds a character that text can't.")
    return (400, _("The JSON is nested too deeply.")) if isinstance(error, RecursionError) else None


def first_problem(problems: Any) -> tuple[list[str], str]:
    """Where it is, as in cameras, 0, facing; and what it is."""
    if isinstance(problems, str) or (
        all(isinstance(problem, str) for problem in problems) and isinstance(problems, list)
    ):
        return [], problems if isinstance(problems, str) else " ".join(problems)
    key, within = next(
        pair for pair in (problems.items() if isinstance(problems, dict) else enumerate(problems)) if pair[1]
    )
    path, message = first_problem(within)
    return [str(key), *path], message


@csrf_exempt
def no_such_address(request: HttpRequest, rest: str) -> JsonResponse:
    error = _("The API has no such address. Addresses end in a slash, and a run's id is a lower-case UUID.")
    return JsonResponse({"error": error, "field": None}, status=404)
