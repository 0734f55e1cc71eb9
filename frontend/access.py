"""Every farm page goes through here, so a page of someone else's farm is simply not found."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone

from frontend import units
from orchards.farms.language import speak_as
from orchards.models import Farm, Member, Role

View = Callable[..., HttpResponseBase]


class FarmRequest(HttpRequest):
    member: Member
    farm: Farm


def farm_page(*, to_see: Role = Role.VIEWER, to_change: Role = Role.AGRONOMIST) -> Callable[[View], View]:
    """Takes `farm_id` from the address, and sets `request.farm` and `request.member`."""

    def guard(view: View) -> View:
        @login_required
        @wraps(view)
        def guarded(request: Any, farm_id: int, **arguments: Any) -> HttpResponseBase:
            request.member = get_object_or_404(Member.objects.select_related("farm"), user=request.user, farm=farm_id)
            request.farm = request.member.farm
            if request.member.role < (to_see if request.method in ("GET", "HEAD") else max(to_see, to_change)):
                raise PermissionDenied
            speak_as(request.farm, request.COOKIES)
            with timezone.override(request.farm.zone), units.using(request.farm.units):
                return view(request, **arguments)

        return guarded

    return guard
