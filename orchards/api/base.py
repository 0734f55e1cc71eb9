"""What every endpoint is built on."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import serializers, viewsets
from rest_framework.exceptions import PermissionDenied
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response

from orchards.api.filters import Filters, changed_since
from orchards.core.spreadsheets import as_csv
from orchards.farms.language import speak_as
from orchards.models import Device, Farm, Member, Role, Run, Token


class Pages(LimitOffsetPagination):
    default_limit, max_limit = 1000, 10_000


class AnyAccept(DefaultContentNegotiation):
    """A client that asks for a CSV file or a photo by its type still gets it, or an error in JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class FarmViewSet(viewsets.GenericViewSet[Any]):
    """Every queryset starts from `self.farm`, so another farm's id is simply not found."""

    role_to_read, role_to_write = Role.VIEWER, Role.FIELD_WORKER
    for_devices: tuple[str, ...] = ()  # the actions that a device's token may call
    filters: dict[str, serializers.Field[Any, Any, Any, Any]] = {}
    filter_backends = [Filters]
    lookup_value_converter = "int"
    pagination_class = Pages
    content_negotiation_class = AnyAccept

    @property
    def farm(self) -> Farm:
        assert isinstance(self.request.auth, Token | Member)
        return self.request.auth.farm

    @property
    def device(self) -> Device | None:
        return self.request.auth.device if isinstance(self.request.auth, Token) else None

    @property
    def member(self) -> Member | None:
        """Who is signed in, or whose token it is."""
        assert isinstance(self.request.auth, Token | Member)
        return self.request.auth.member if isinstance(self.request.auth, Token) else self.request.auth

    @property
    def person(self) -> User | None:
        return self.member.user if self.member else None

    @property
    def runs(self) -> QuerySet[Run]:
        """A device has only its own."""
        return self.farm.runs.filter(device=self.device) if self.device else self.farm.runs.all()

    def require_role(self, role: Role) -> None:
        assert isinstance(self.request.auth, Token | Member)
        if self.request.auth.role < role:
            raise PermissionDenied(_("This needs the role of %(role)s or above.") % {"role": role.label})

    def dispatch(self, *args: Any, **kwargs: Any) -> Any:
        with timezone.override(None):
            return super().dispatch(*args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        timezone.activate(self.farm.zone)
        speak_as(self.farm, request.COOKIES)

    def checked(self, serializer: type[serializers.Serializer[Any]], data: Any = None) -> dict[str, Any]:
        given = serializer(data=self.request.data if data is None else data, context=self.get_serializer_context())
        given.is_valid(raise_exception=True)
        return dict(given.validated_data)

    def listed(self, items: Any, serializer: type[serializers.Serializer[Any]] | None = None) -> Response:
        page = self.paginate_queryset(changed_since(self.request, items) if isinstance(items, QuerySet) else items)
        return self.get_paginated_response(
            serializer(page, many=True, context=self.get_serializer_context()).data if serializer else page
        )


def csv_download(name: str, rows: Iterable[Iterable[Any]]) -> HttpResponse:
    disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HttpResponse(as_csv(rows), "text/csv; charset=utf-8", headers=disposition)


class OfThisFarm(serializers.PrimaryKeyRelatedField[Any]):
    def get_queryset(self) -> QuerySet[Any]:
        rows: Any = super().get_queryset()
        return rows.filter(farm=self.context["view"].farm)


class AnyCaseChoice(serializers.ChoiceField):
    def to_internal_value(self, data: Any) -> str:
        return str(super().to_internal_value(str(data).strip().lower()))
