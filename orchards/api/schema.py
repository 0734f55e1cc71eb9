"""The API's OpenAPI description."""

from functools import cache
from typing import Any, is_typeddict

from django.http import HttpRequest, JsonResponse
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema

from orchards.api import answers

PAGING = [OpenApiParameter(name, int) for name in ("limit", "offset")]


def documented(answer: Any, sends: Any = None, query: Any = None) -> Any:
    """`answer` is a serializer, a TypedDict, a page of either as [kind], a media type, or None for no content."""
    parameters = [query] if query else []
    if isinstance(answer, list) and is_typeddict(answer[0]):
        answer, parameters = resolve_type_hint(answers.Page) | {"items": answer[0]}, parameters + PAGING
        answer["properties"]["results"] = {"type": "array", "items": resolve_type_hint(answer.pop("items"))}
    elif isinstance(answer, list):
        answer = answer[0](many=True)
    elif is_typeddict(answer):
        answer = resolve_type_hint(answer)
    responses = {(200, answer): OpenApiTypes.BINARY} if isinstance(answer, str) else {200 if answer else 204: answer}
    return extend_schema(request=sends, responses=responses, parameters=parameters)


class Schema(AutoSchema):
    view: Any

    def get_auth(self) -> list[Any]:
        return [{"token": []}]

    def get_operation_id(self) -> str:
        return f"{self.view.basename or 'farm'}-{self.view.action}".replace("_", "-") + f"-{self.method.lower()}"

    def get_description(self) -> str:  # type: ignore[override]
        return getattr(self.view, self.view.action).__doc__ or ""

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            responses = operation["responses"]
            if self.method in ("POST", "PUT") and (made := responses.get("200") or responses.get("201")):
                responses |= {"200": made, "201": made}
            error = {"application/json": {"schema": resolve_type_hint(answers.Error)}}
            responses["4XX"] = {"description": "The cause, and the field at fault if there is one.", "content": error}
        return operation


@cache
def description() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)


def openapi(request: HttpRequest) -> JsonResponse:
    return JsonResponse(description())
