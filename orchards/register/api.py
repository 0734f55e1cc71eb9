import csv
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.translation import gettext as _
from natsort import natsorted
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from orchards.api.base import FarmViewSet, OfThisFarm
from orchards.core.spreadsheets import as_text
from orchards.counting.standing import standing
from orchards.models import Block, Cultivar, Role, Tree


class CultivarSerializer(serializers.ModelSerializer[Cultivar]):
    class Meta:
        model = Cultivar
        fields = ["id", "crop", "name", "weight_g", "ready_from", "overripe_from"]


class BlockSerializer(serializers.ModelSerializer[Block]):
    cultivar = OfThisFarm(queryset=Cultivar.objects.all(), required=False, allow_null=True)

    class Meta:
        model = Block
        fields = ["id", "name", "crop", "cultivar", "tree_count", "updated_at"]

    def validate_crop(self, crop: str) -> str:
        if isinstance(self.instance, Block) and crop != self.instance.crop:
            raise serializers.ValidationError(_("A block's crop can't be changed. Add another block."))
        return crop

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        crop = attrs.get("crop") or getattr(self.instance, "crop", Block().crop)
        if attrs.get("cultivar") and attrs["cultivar"].crop != crop:
            raise serializers.ValidationError({"cultivar": _("This cultivar is of another crop.")})
        return attrs


class TreeSerializer(serializers.ModelSerializer[Tree]):
    class Meta:
        model = Tree
        fields = ["label", "row", "position", "lat", "lon", "status"]


class Cultivars(mixins.ListModelMixin, FarmViewSet):
    serializer_class = CultivarSerializer

    def get_queryset(self) -> QuerySet[Cultivar]:
        return self.farm.cultivars.all()


class Blocks(
    mixins.CreateModelMixin, mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.UpdateModelMixin, FarmViewSet
):
    serializer_class = BlockSerializer
    role_to_write = Role.AGRONOMIST

    def get_queryset(self) -> QuerySet[Block]:
        return self.farm.blocks.all()

    def perform_create(self, serializer: Any) -> None:
        serializer.save(farm=self.farm)

    @action(detail=True)
    def trees(self, request: Request, pk: str) -> Response:
        return self.listed(self.get_object().trees.order_by("id"), TreeSerializer)

    def trees_csv(self, request: Request, pk: int) -> HttpResponse:
        return trees_csv(self.get_object())


def trees_csv(block: Block) -> HttpResponse:
    """Each tree with its current count. A tree that was not scanned has empty cells, not zeros."""
    response = HttpResponse("\ufeff", content_type="text/csv; charset=utf-8")  # the mark tells Excel the encoding
    response["Content-Disposition"] = f'attachment; filename="block-{block.id}-trees.csv"'
    table = csv.writer(response)
    table.writerow(
        [
            "tree",
            "row",
            "position",
            "latitude",
            "longitude",
            "camera_count",
            "green",
            "turning",
            "ready",
            "overripe",
            "scanned_on",
        ]
    )
    for entry in natsorted(standing(block).trees, key=lambda entry: entry.tree.label):
        tree, scan = entry.tree, entry.current
        counts = [scan.fruit, *entry.stages, block.farm.day_of(scan.captured_at)] if scan else [None] * 6
        table.writerow([as_text(tree.label), as_text(tree.row), tree.position, tree.lat, tree.lon, *counts])
    return response
