"""The API's reference, drawn from its OpenAPI description with no script."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from orchards.api.schema import description


def api_docs(request: HttpRequest) -> HttpResponse:
    calls = [
        {
            "method": method.upper(),
            "path": path.removeprefix("/api/v1/"),
            "about": operation.get("description", ""),
            "query": [one["name"] for one in operation.get("parameters", []) if one["in"] == "query"],
            "sends": fields_of(operation.get("requestBody", {})),
            "answers": fields_of(operation["responses"].get("200", {})),
        }
        for path, operations in description()["paths"].items()
        for method, operation in operations.items()
    ]
    return render(request, "frontend/api_docs.html", {"calls": calls})


def fields_of(body: dict[str, Any]) -> list[tuple[str, str, bool]]:
    """Each one's name, its type, and whether it is always there."""
    return [
        field for content in list(body.get("content", {}).values())[:1] for field in flattened(content["schema"], "")
    ]


def flattened(schema: dict[str, Any], prefix: str) -> list[tuple[str, str, bool]]:
    schema, fields = resolved(schema), []
    for name, field in schema.get("properties", {}).items():
        field = resolved(field)
        kind = " | ".join(map(str, field.get("enum", []))) or field.get("format") or field.get("type", "any")
        fields.append(
            (prefix + name, kind + " or null" * field.get("nullable", False), name in schema.get("required", []))
        )
        fields += flattened(field.get("items", field), f"{prefix}{name}.")
    return fields


def resolved(schema: dict[str, Any]) -> dict[str, Any]:
    inner = (schema.get("allOf") or [schema])[0]
    return schema | (
        description()["components"]["schemas"][inner["$ref"].rpartition("/")[2]] if "$ref" in inner else inner
    )
