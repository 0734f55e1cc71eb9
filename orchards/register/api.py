from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from shapely.geometry import mapping

from orchards.api import answers
from orchards.api.base import FarmViewSet, OfThisFarm
from orchards.api.schema import documented
from orchards.core.earth import usual_spacing_m
from orchards.deleting.services import delete_block
from orchards.models import Block, Cultivar, Role, Tree
from orchards.register import importing
from orchards.register.blocks import save_block
from orchards.register.cultivars import save_cultivar


class CultivarSerializer(serializers.ModelSerializer[Cultivar]):
    class Meta:
        model = Cultivar
        fields = [
            "id",
            "crop",
            "name",
            "weight_g",
            "ready_from",
            "overripe_from",
            "days_from_bloom",
            "days_from_colour_break",
            "days_holding",
            "updated_at",
        ]


class BlockSerializer(serializers.ModelSerializer[Block]):
    cultivar = OfThisFarm(queryset=Cultivar.objects.all(), required=False, allow_null=True)
    area_ha = serializers.FloatField(
        source="stated_area_ha", min_value=0.001, max_value=10_000, required=False, allow_null=True
    )

    class Meta:
        model = Block
        fields = [
            "id",
            "name",
            "crop",
            "cultivar",
            "tree_count",
            "area_ha",
            "calibration_group",
            "boundary",
            "row_direction_deg",
            "row_spacing_m",
            "tree_spacing_m",
            "updated_at",
        ]
        read_only_fields = ["boundary", "row_direction_deg", "row_spacing_m", "tree_spacing_m"]

    def to_representation(self, instance: Block) -> dict[str, Any]:
        return super().to_representation(instance) | {"area_ha": instance.area_ha}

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
        fields = ["id", "label", "row", "position", "lat", "lon", "status", "cultivar", "updated_at"]


class RegisterSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
    crs = serializers.CharField(max_length=100, allow_blank=True, default="")
    remove_absent = serializers.BooleanField(default=False)
    preview = serializers.BooleanField(default=False)


class LayoutSerializer(serializers.Serializer[Any]):
    corners = serializers.ListField(
        child=serializers.ListField(
            child=serializers.FloatField(min_value=-180, max_value=180), min_length=2, max_length=2
        ),
        min_length=3,
        max_length=2000,
    )
    row_direction_deg = serializers.FloatField(min_value=0, max_value=360)
    row_spacing_m = serializers.FloatField(min_value=0.5, max_value=50)
    tree_spacing_m = serializers.FloatField(min_value=0.5, max_value=50)
    preview = serializers.BooleanField(default=False)

    def validate_corners(self, corners: list[list[float]]) -> list[list[float]]:
        if not all(abs(lat) <= 90 and abs(lon) <= 180 for lat, lon in corners):
            raise serializers.ValidationError(_("A corner is out of range. Give latitude first, then longitude."))
        return corners


def described(changes: importing.Changes, preview: bool) -> dict[str, Any]:
    counts = {"trees": len(changes.trees), "added": len(changes.added), "changed": len(changes.changed)}
    others = {
        "absent": [tree.label for tree in changes.absent],
        "new_cultivars": [one.name for one in changes.new_cultivars],
    }
    if not preview:
        return counts | others
    listed = [[tree.label, tree.row, tree.position, tree.lat, tree.lon, tree.status] for tree in changes.trees]
    spacing_m = usual_spacing_m(np.array([(tree.lat, tree.lon) for tree in changes.trees if tree.lat is not None]))
    return (
        counts
        | others
        | {"preview": listed, "spacing_m": spacing_m, "boundary": changes.boundary and mapping(changes.boundary)}
    )


class Cultivars(
    mixins.CreateModelMixin, mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.UpdateModelMixin, FarmViewSet
):
    serializer_class = CultivarSerializer
    role_to_write = Role.AGRONOMIST
    filters = {"crop": serializers.CharField()}

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = Cultivar(farm=self.farm)
        self.perform_update(serializer)

    def perform_update(self, serializer: Any) -> None:
        save_cultivar(cultivar=serializer.instance, **serializer.validated_data)

    def get_queryset(self) -> QuerySet[Cultivar]:
        return self.farm.cultivars.all()


class Blocks(
    mixins.DestroyModelMixin,
    mixins.CreateModelMixin,
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    FarmViewSet,
):
    serializer_class = BlockSerializer
    for_devices = "list", "retrieve"
    filters = {"crop": serializers.CharField(), "name": serializers.CharField()}
    role_to_write = Role.AGRONOMIST

    def get_queryset(self) -> QuerySet[Block]:
        return self.farm.blocks.all()

    def perform_create(self, serializer: Any) -> None:
        serializer.save(farm=self.farm)

    def perform_update(self, serializer: Any) -> None:
        save_block(block=serializer.instance, **serializer.validated_data)

    def perform_destroy(self, instance: Block) -> None:
        delete_block(block=instance)

    @documented([TreeSerializer])
    @action(detail=True)
    def trees(self, request: Request, pk: str) -> Response:
        return self.listed(self.get_object().trees.order_by("id"), TreeSerializer)

    @documented(answers.Imported, RegisterSerializer)
    @action(detail=True, methods=["post"])
    def register(self, request: Request, pk: str) -> Response:
        block, asked = self.get_object(), self.checked(RegisterSerializer)
        register = importing.register_in(
            block=block, name=asked["file"].name, content=asked["file"].read(), crs=asked["crs"]
        )
        if asked["preview"]:
            return Response(described(importing.changes_to(block, register), True))
        changes = importing.import_register(block=block, register=register, remove_absent=asked["remove_absent"])
        return Response(described(changes, False))

    @documented(answers.Imported, LayoutSerializer)
    @action(detail=True, methods=["post"])
    def layout(self, request: Request, pk: str) -> Response:
        block, asked = self.get_object(), self.checked(LayoutSerializer)
        return Response(described(importing.lay_out_block(block=block, **asked), asked["preview"]))
