from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from orchards.api.base import FarmViewSet, OfThisFarm
from orchards.api.schema import documented
from orchards.farms import devices
from orchards.models import Device, Farm, Rig, Role


class FarmSerializer(serializers.ModelSerializer[Farm]):
    class Meta:
        model = Farm
        fields = [
            "id",
            "name",
            "time_zone",
            "season_start_month",
            "units",
            "language",
            "base_map",
            "base_map_credit",
            "simulated",
            "updated_at",
        ]
        read_only_fields = ["simulated"]


class ContactSerializer(serializers.Serializer[Any]):
    files_waiting = serializers.IntegerField(min_value=0, max_value=10**9, required=False, write_only=True)
    bytes_waiting = serializers.IntegerField(min_value=0, max_value=10**17, required=False, write_only=True)
    farm = serializers.IntegerField(read_only=True)


class TheFarm(FarmViewSet):
    serializer_class = FarmSerializer
    for_devices = ("contact",)

    def retrieve(self, request: Request) -> Response:
        return Response(FarmSerializer(self.farm).data)

    def partial_update(self, request: Request) -> Response:
        self.require_role(Role.OWNER)
        given = FarmSerializer(self.farm, request.data, partial=True)
        given.is_valid(raise_exception=True)
        self.farm.change(**given.validated_data)
        return self.retrieve(request)

    @documented(ContactSerializer, ContactSerializer)
    def contact(self, request: Request) -> Response:
        """A vehicle says what it has yet to send, and learns its farm's id."""
        waiting = self.checked(ContactSerializer)
        if self.device:
            devices.note_contact(device=self.device, **waiting)
        return Response({"farm": self.farm.id})


class DeviceSerializer(serializers.ModelSerializer[Device]):
    rig = OfThisFarm(queryset=Rig.objects.all(), required=False, allow_null=True)
    token = serializers.CharField(read_only=True, allow_null=True, help_text="Only when it is made.")

    class Meta:
        model = Device
        fields = ["id", "name", "rig", "token", "last_contact_at", "files_waiting", "bytes_waiting", "updated_at"]
        read_only_fields = ["last_contact_at", "files_waiting", "bytes_waiting"]


class Devices(mixins.ListModelMixin, mixins.DestroyModelMixin, FarmViewSet):
    serializer_class = DeviceSerializer
    role_to_write = Role.OWNER

    def get_queryset(self) -> QuerySet[Device]:
        return self.farm.devices.all()

    def create(self, request: Request) -> Response:
        secret, device = devices.add_device(farm=self.farm, **self.checked(DeviceSerializer))
        return Response({**DeviceSerializer(device).data, "token": secret}, 201)

    @documented(DeviceSerializer)
    @action(detail=True, methods=["post"])
    def token(self, request: Request, pk: int) -> Response:
        """A new token, in place of the device's last."""
        device = self.get_object()
        return Response({**DeviceSerializer(device).data, "token": devices.renew_token(device=device)})

    def perform_destroy(self, instance: Device) -> None:
        devices.remove_device(device=instance)
