"""Who is calling, and for which farm. Either way in, `request.auth` has a farm and a role."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.utils.translation import gettext as _
from rest_framework.authentication import SessionAuthentication, TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotFound, PermissionDenied
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from orchards.farms.devices import note_contact
from orchards.farms.tokens import token_for
from orchards.models import Member, Token


class BearerToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[AnonymousUser, Token]:
        if token := token_for(key):
            if token.device:
                note_contact(device=token.device)
            return AnonymousUser(), token
        raise AuthenticationFailed(_("The token is wrong or has been revoked."))


class BrowserSession(SessionAuthentication):
    """Our own pages call the API too. A person may belong to several farms, so they name one in `X-Farm`."""

    def authenticate(self, request: Request) -> tuple[Any, Member] | None:
        farm = request.headers.get("X-Farm", "")
        if not (farm.isdecimal() and len(farm) < 18) or not (signed_in := super().authenticate(request)):
            return None
        if member := Member.objects.select_related("farm").filter(user=signed_in[0], farm=int(farm)).first():
            return signed_in[0], member
        raise NotFound


class HasRole(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        if not isinstance(request.auth, Token | Member):
            return False
        if isinstance(request.auth, Token) and request.auth.device and view.action not in view.for_devices:
            raise PermissionDenied(_("A device's token can only send runs."))
        view.require_role(view.role_to_read if request.method in SAFE_METHODS else view.role_to_write)
        return True
