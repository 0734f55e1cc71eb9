from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from rest_framework import mixins, serializers

from orchards.api.base import FarmViewSet
from orchards.models import Camera, Rig, Role
from orchards.runs.rigs import CAMERA_FIELDS, MOST_CAMERAS, save_rig


class CameraSerializer(serializers.ModelSerializer[Camera]):
    class Meta:
        model = Camera
        fields = CAMERA_FIELDS


class RigSerializer(serializers.ModelSerializer[Rig]):
    cameras = CameraSerializer(many=True)

    class Meta:
        model = Rig
        fields = ["id", "name", "cameras", "updated_at"]

    def validate_cameras(self, cameras: list[dict[str, Any]]) -> list[dict[str, Any]]:
        names = {camera["name"].casefold() for camera in cameras if {"name", "facing"} <= camera.keys()}
        if not len(cameras) == len(names) <= MOST_CAMERAS:
            raise serializers.ValidationError(_("Give up to 16 cameras, each with a facing and a name of its own."))
        return cameras

    def create(self, validated_data: dict[str, Any]) -> Rig:
        return self.update(Rig(farm=self.context["view"].farm), validated_data)

    def update(self, instance: Rig, validated_data: dict[str, Any]) -> Rig:
        instance.name = validated_data.get("name", instance.name)
        return save_rig(rig=instance, cameras=validated_data.get("cameras"))


class Rigs(
    mixins.CreateModelMixin, mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.UpdateModelMixin, FarmViewSet
):
    serializer_class = RigSerializer
    role_to_write = Role.AGRONOMIST

    def get_queryset(self) -> QuerySet[Rig]:
        return self.farm.rigs.prefetch_related("cameras")
