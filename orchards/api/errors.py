"""One format for every error: {"error": a sentence, "field": the input at fault, or null}."""

import errno
from typing import Any

from django.db import DataError
from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from rest_framework.response import Response
from rest_framework.views import exception_handler

from orchards.errors import Conflict, Refused


def as_response(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refused):
        return Response({"error": str(error), "field": error.field}, 409 if isinstance(error, Conflict) else 400)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Response(
            {"error": _("The server's disk is full. Free some space, then send this again."), "field": None}, 507
        )
    if isinstance(error, DataError | OverflowError):  # a NUL, or a number or date past what can be stored
        return Response(
            {"error": _("A value is out of range, or holds a character that text can't."), "field": None}, 400
        )
    if response := exception_handler(error, context):
        path, message = first_problem(response.data)
        field = ".".join(part for part in path if part not in ("detail", "non_field_errors"))
        response.data = {"error": message, "field": field or None}
    return response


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
