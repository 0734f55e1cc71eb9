"""Narrowing a list by the query of its address."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.filters import BaseFilterBackend
from rest_framework.request import Request

ID = serializers.IntegerField(min_value=0, max_value=2**62)
CHANGED_SINCE = "changed_since"


def value_of(request: Request, name: str, field: Any) -> Any:
    try:
        return field.run_validation(request.query_params[name])
    except serializers.ValidationError as error:
        raise serializers.ValidationError({name: error.detail}) from error


def changed_since(request: Request, rows: QuerySet[Any]) -> QuerySet[Any]:
    if CHANGED_SINCE not in request.query_params:
        return rows
    return rows.filter(updated_at__gte=value_of(request, CHANGED_SINCE, serializers.DateTimeField()))


class Filters(BaseFilterBackend):
    """A list takes `changed_since`, and each of its view's `filters`."""

    def filter_queryset(self, request: Request, queryset: Any, view: Any) -> Any:
        if view.action != "list":
            return queryset
        asked = view.filters.keys() & request.query_params.keys()
        return changed_since(request, queryset).filter(
            **{name: value_of(request, name, view.filters[name]) for name in asked}
        )

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        named = {name: {"type": "integer" if field is ID else "string"} for name, field in view.filters.items()}
        schemas = {CHANGED_SINCE: {"type": "string", "format": "date-time"}} | (named if view.action == "list" else {})
        return [{"name": name, "in": "query", "required": False, "schema": schema} for name, schema in schemas.items()]
