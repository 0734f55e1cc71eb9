from typing import Any

from rest_framework import serializers
from rest_framework.reverse import reverse

from detection.crops import CROPS
from orchards.api.base import AnyCaseChoice, OfThisFarm
from orchards.counting import coverage
from orchards.models import Block, File, Rig, Run, Side
from orchards.runs import selectors


class OnBoardSerializer(serializers.Serializer[Any]):
    fruit = serializers.IntegerField(min_value=0, max_value=10**9)
    ready_share = serializers.FloatField(min_value=0, max_value=1, allow_null=True, default=None)
    frames = serializers.IntegerField(min_value=0, max_value=10**9, default=0)
    breaks = serializers.IntegerField(min_value=0, max_value=10**9, default=0)


class ClockJumpSerializer(serializers.Serializer[Any]):
    from_s = serializers.FloatField(min_value=0, max_value=4e9)
    to_s = serializers.FloatField(min_value=0, max_value=4e9)
    by_s = serializers.FloatField(min_value=-4e9, max_value=4e9)


class FromVehicleSerializer(serializers.Serializer[Any]):
    on_board = OnBoardSerializer(required=False)
    clock_jumps = serializers.ListField(child=ClockJumpSerializer(), max_length=100, required=False)


class RunSerializer(serializers.ModelSerializer[Run]):
    block = OfThisFarm(queryset=Block.objects.all(), required=False, allow_null=True)
    rig = OfThisFarm(queryset=Rig.objects.all(), required=False, allow_null=True)
    crop = serializers.ChoiceField(list(CROPS), required=False, write_only=True)
    captured_at = serializers.DateTimeField(required=False)

    class Meta:
        model = Run
        fields = ["id", "block", "device", "rig", "crop", "name", "captured_at", "state", "error", "updated_at"]
        read_only_fields = ["id", "device", "state", "error"]


class SaidOfPassSerializer(serializers.Serializer[Any]):
    row = serializers.CharField(max_length=64, allow_blank=True, required=False)
    first_tree = serializers.CharField(max_length=200, allow_blank=True, allow_null=True, required=False)
    last_tree = serializers.CharField(max_length=200, allow_blank=True, allow_null=True, required=False)
    clock_ahead_s = serializers.FloatField(min_value=-4e9, max_value=4e9, allow_null=True, required=False)


class PassSerializer(serializers.Serializer[Any]):
    def to_representation(self, instance: coverage.PassReport) -> dict[str, Any]:
        one, placing = instance.of_pass, instance.placing
        trees = {
            end: tree and tree.label for end, tree in (("first_tree", one.first_tree), ("last_tree", one.last_tree))
        }
        said = {
            "id": one.id,
            "name": one.name,
            "camera": one.camera,
            "row": one.row,
            "clock_ahead_s": one.clock_ahead_s,
        }
        return (
            said
            | trees
            | {"stretches": instance.stretches, "advice": instance.advice, "placing": placing and placing._asdict()}
        )


class FileDetailsSerializer(SaidOfPassSerializer):
    time = serializers.DateTimeField(required=False)
    modified_ms = serializers.IntegerField(min_value=-(10**15), max_value=10**15, required=False)
    sha256 = serializers.RegexField("^[0-9a-fA-F]{64}$", required=False)
    camera = serializers.CharField(max_length=64, allow_blank=True, default="")
    name = serializers.CharField(max_length=1000, required=False)
    tree = serializers.CharField(max_length=200, allow_blank=True, default="")
    side = AnyCaseChoice(Side.values, default=Side.BOTH)


class UploadSerializer(FileDetailsSerializer):
    file = serializers.FileField(allow_empty_file=True)


class FileSerializer(serializers.ModelSerializer[File]):
    url = serializers.SerializerMethodField()
    error = serializers.SerializerMethodField()

    class Meta:
        model = File
        fields = [
            "id",
            "name",
            "kind",
            "sha256",
            "size_bytes",
            "modified_ms",
            "url",
            "error",
            "is_cut_short",
            "updated_at",
        ]

    def get_url(self, file: File) -> str:
        return reverse("run-original", args=[file.run_id, file.id], request=self.context["request"])

    def get_error(self, file: File) -> str | None:
        return file.error or None


class ImageSerializer(FileSerializer):
    width = serializers.IntegerField(allow_null=True)
    height = serializers.IntegerField(allow_null=True)
    lat = serializers.FloatField(allow_null=True)
    lon = serializers.FloatField(allow_null=True)
    taken_at = serializers.DateTimeField(allow_null=True)
    tree = serializers.CharField(allow_null=True)
    side = serializers.CharField(allow_null=True)
    fruit = serializers.IntegerField(allow_null=True)
    frame = serializers.IntegerField(source="frame_id", allow_null=True)
    unusable = serializers.CharField(allow_null=True)

    class Meta(FileSerializer.Meta):
        fields = [
            *FileSerializer.Meta.fields,
            "width",
            "height",
            "lat",
            "lon",
            "taken_at",
            "tree",
            "side",
            "fruit",
            "frame",
            "unusable",
        ]


class TreeCountSerializer(serializers.Serializer[Any]):
    block = serializers.IntegerField()
    tree = serializers.CharField(source="label")
    fruit = serializers.IntegerField()
    all_round = serializers.BooleanField()
    photos = serializers.IntegerField()
    photos_used = serializers.IntegerField()
    stages = serializers.DictField(child=serializers.IntegerField(), source="stages._asdict")


class RunStateSerializer(RunSerializer):
    """With its progress, and the vehicle's own counts until the server has counted."""

    files = serializers.IntegerField(source="progress.files")
    counted = serializers.IntegerField(source="progress.counted")
    unreadable = serializers.IntegerField(source="progress.unreadable")
    unplaced = serializers.DictField(child=serializers.IntegerField())
    provisional = OnBoardSerializer(allow_null=True)

    class Meta(RunSerializer.Meta):
        fields = [*RunSerializer.Meta.fields, "files", "counted", "unreadable", "unplaced", "provisional"]

    def to_representation(self, instance: Any) -> dict[str, Any]:
        instance.progress, instance.unplaced = (
            selectors.progress(instance),
            coverage.unplaced(coverage.pass_reports(instance)),
        )
        instance.provisional = None if instance.was_done else instance.on_board
        return super().to_representation(instance)
