from typing import Any

from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from orchards.api import answers
from orchards.api.base import FarmViewSet
from orchards.api.schema import documented
from orchards.deleting.services import KINDS, deleted_on, restorable, restore
from orchards.models import Role


class RestoreSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(list(KINDS))
    id = serializers.CharField(max_length=36)


class DeletedThings(FarmViewSet):
    role_to_read = role_to_write = Role.AGRONOMIST

    @documented([answers.Deleted])
    def deleted(self, request: Request) -> Response:
        """What can still be brought back."""
        return self.listed([one._asdict() for one in deleted_on(self.farm)])

    @documented(None, RestoreSerializer)
    def restore(self, request: Request) -> Response:
        asked = self.checked(RestoreSerializer)
        restore(farm=self.farm, row=get_object_or_404(restorable(self.farm, asked["kind"]), id=asked["id"]))
        return Response(status=204)
