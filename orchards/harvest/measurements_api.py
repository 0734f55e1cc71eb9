from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers

from orchards.api.base import FarmViewSet, OfThisFarm
from orchards.api.filters import ID
from orchards.harvest import measurements
from orchards.harvest.api import HandCountSerializer
from orchards.harvest.hand_counts import remove_hand_count
from orchards.harvest.models import Measurement
from orchards.models import Block, ColourTally, Cultivar, HandCount, Pick, TagCount, WeightSample


class MeasurementSerializer(serializers.ModelSerializer[Any]):
    block = OfThisFarm(queryset=Block.objects.all())
    cultivar = OfThisFarm(queryset=Cultivar.objects.all(), required=False, allow_null=True)
    day = serializers.DateField(required=False)

    def create(self, validated_data: dict[str, Any]) -> Measurement:
        kind: Any = self.Meta.model
        return measurements.record(entry=kind(**{"day": validated_data["block"].farm.today()} | validated_data))


def viewset_of(kind: type[Measurement]) -> type[FarmViewSet]:
    class Serializer(MeasurementSerializer):
        class Meta:
            model = kind
            ref_name = kind.__name__
            exclude = ["created_at", "deleted_at"]

    class Measurements(mixins.CreateModelMixin, mixins.ListModelMixin, mixins.DestroyModelMixin, FarmViewSet):
        serializer_class = Serializer
        filters = {"block": ID, "day": serializers.DateField()}

        def get_queryset(self) -> QuerySet[Any]:
            return kind.objects.filter(block__farm=self.farm, block__deleted_at=None)

        def perform_destroy(self, instance: Measurement) -> None:
            measurements.remove(entry=instance)

    return Measurements


MEASUREMENTS: dict[str, type[Measurement]] = {
    "weights": WeightSample,
    "colours": ColourTally,
    "tags": TagCount,
    "picks": Pick,
}


class HandCounts(mixins.DestroyModelMixin, FarmViewSet):
    serializer_class = HandCountSerializer

    def get_queryset(self) -> QuerySet[HandCount]:
        return HandCount.objects.filter(tree__block__farm=self.farm)

    def perform_destroy(self, instance: HandCount) -> None:
        remove_hand_count(count=instance)
