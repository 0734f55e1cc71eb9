from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from orchards.api.base import FarmViewSet
from orchards.counting.standing import standing
from orchards.harvest.estimates import Estimate
from orchards.harvest.hand_counts import LEAST_M2, MOST_FRUIT, MOST_M2, record_hand_count
from orchards.models import Block, HandCount


class HandCountSerializer(serializers.Serializer[HandCount]):
    id = serializers.IntegerField(read_only=True)
    tree = serializers.CharField(max_length=200)
    fruit = serializers.IntegerField(min_value=0, max_value=MOST_FRUIT)
    counted_on = serializers.DateField(required=False)
    quadrat_m2 = serializers.FloatField(min_value=LEAST_M2, max_value=MOST_M2, required=False, write_only=True)
    section_m2 = serializers.FloatField(min_value=LEAST_M2, max_value=MOST_M2, required=False, write_only=True)
    measurements = serializers.JSONField(read_only=True)

    def to_representation(self, instance: HandCount) -> dict[str, Any]:
        return super().to_representation(instance) | {"tree": instance.tree.label}


class SeasonSerializer(serializers.Serializer[Any]):
    season = serializers.IntegerField(min_value=2000, max_value=9000, required=False)


class BlockHarvest(FarmViewSet):
    def get_queryset(self) -> QuerySet[Block]:
        return self.farm.blocks.all()

    @action(detail=True, methods=["get", "post"], url_path="hand-counts")
    def hand_counts(self, request: Request, pk: int) -> Response:
        block = self.get_object()
        if request.method == "POST":
            count, is_new = record_hand_count(block=block, **self.checked(HandCountSerializer))
            return Response(HandCountSerializer(count).data, 201 if is_new else 200)
        return self.listed(
            HandCount.objects.filter(tree__block=block).select_related("tree").order_by("id"), HandCountSerializer
        )

    @action(detail=True)
    def estimate(self, request: Request, pk: int) -> Response:
        asked = self.checked(SeasonSerializer, request.query_params)
        return Response(described(Estimate(standing(self.get_object(), **asked))))


def described(estimate: Estimate) -> dict[str, Any]:
    total = estimate.total
    fruit = {"fruit": total and total.fruit, "low": total and total.low, "high": total and total.high}
    kg = {"seen_kg": estimate.seen_kg, "kg": estimate.kg, "low_kg": estimate.low_kg, "high_kg": estimate.high_kg}
    return {
        "basis": estimate.basis,
        "season": estimate.standing.season,
        "scanned_on": estimate.scanned_on,
        "seen": estimate.seen,
        "trees": estimate.trees,
        "trees_scanned": estimate.trees_scanned,
        "whole_block": estimate.is_whole_block,
        **{name: value and round(value) for name, value in fruit.items()},
        **{name: value and round(value, 3) for name, value in kg.items()},
        "factor": total and total.factor,
        "weight_g": round(estimate.weight_g, 3),
        "hand_counts": len(estimate.sample),
        "unused_hand_counts": [
            {"id": pair.hand.id, "reason": pair.unused.label} for pair in estimate.hand_counts if pair.unused
        ],
        "trees_to_count": [entry.tree.label for entry in estimate.trees_to_count],
        "stages": estimate.standing.stages._asdict(),
    }
