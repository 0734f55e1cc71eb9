from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from orchards.api.base import FarmViewSet
from orchards.api.schema import documented
from orchards.counting.detectors import add_detector, choose_detector
from orchards.models import Detector, Role


class DetectorSerializer(serializers.ModelSerializer[Detector]):
    chosen = serializers.BooleanField()

    class Meta:
        model = Detector
        fields = ["id", "name", "crop", "method", "sha256", "chosen", "updated_at"]
        read_only_fields = ["name", "crop", "method", "sha256"]
        validators: list[Any] = []


class ModelSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()


class Detectors(mixins.ListModelMixin, FarmViewSet):
    """The farm's own models."""

    serializer_class = DetectorSerializer
    role_to_write = Role.AGRONOMIST

    def get_queryset(self) -> QuerySet[Detector]:
        return self.farm.detectors.order_by("id")

    @documented(DetectorSerializer, ModelSerializer)
    def create(self, request: Request) -> Response:
        upload = self.checked(ModelSerializer)["file"]
        return Response(
            DetectorSerializer(add_detector(farm=self.farm, name=upload.name, content=upload.read())).data, 201
        )

    def partial_update(self, request: Request, pk: int) -> Response:
        detector = self.get_object()
        choose_detector(detector=detector, **self.checked(DetectorSerializer))
        return Response(DetectorSerializer(detector).data)
