from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from detection.crops import CROPS
from orchards.api.base import AnyCaseChoice, FarmViewSet, OfThisFarm
from orchards.counting import coverage
from orchards.counting.standing import counts_of_run
from orchards.models import Block, File, Rig, Run, Side
from orchards.runs import intake, passes, selectors, services


class RunSerializer(serializers.ModelSerializer[Run]):
    block = OfThisFarm(queryset=Block.objects.all(), required=False, allow_null=True)
    rig = OfThisFarm(queryset=Rig.objects.all(), required=False, allow_null=True)
    crop = serializers.ChoiceField(list(CROPS), required=False, write_only=True)
    captured_at = serializers.DateTimeField(required=False)

    class Meta:
        model = Run
        fields = ["id", "block", "rig", "crop", "name", "captured_at", "state", "error", "updated_at"]
        read_only_fields = ["id", "state", "error"]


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


class UploadSerializer(SaidOfPassSerializer):
    camera = serializers.CharField(max_length=64, allow_blank=True, default="")
    file = serializers.FileField(allow_empty_file=True)
    name = serializers.CharField(max_length=1000, required=False)
    tree = serializers.CharField(max_length=200, allow_blank=True, default="")
    side = AnyCaseChoice(Side.values, default=Side.BOTH)


class FileSerializer(serializers.ModelSerializer[File]):
    url = serializers.SerializerMethodField()
    error = serializers.SerializerMethodField()

    class Meta:
        model = File
        fields = ["id", "name", "kind", "sha256", "size_bytes", "url", "error"]

    def get_url(self, file: File) -> str:
        return reverse("run-original", args=[file.run_id, file.id], request=self.context["request"])

    def get_error(self, file: File) -> str | None:
        return file.error or None


class ImageSerializer(FileSerializer):
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    lat = serializers.FloatField()
    lon = serializers.FloatField()
    taken_at = serializers.DateTimeField()
    tree = serializers.CharField()
    side = serializers.CharField()
    fruit = serializers.IntegerField()
    unusable = serializers.CharField()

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
            "unusable",
        ]


class TreeCountSerializer(serializers.Serializer[Any]):
    block = serializers.IntegerField(source="tree.block_id")
    tree = serializers.CharField(source="tree.label")
    fruit = serializers.IntegerField(source="current.fruit")
    all_round = serializers.BooleanField(source="current.all_round")
    photos = serializers.IntegerField()
    photos_used = serializers.IntegerField()
    stages = serializers.DictField(source="stages._asdict")


class Runs(mixins.ListModelMixin, FarmViewSet):
    serializer_class = RunSerializer
    lookup_value_converter = "uuid"

    def get_queryset(self) -> QuerySet[Run]:
        return self.farm.runs.select_related("block")

    def described(self, run: Run, status: int = 200) -> Response:
        figures = selectors.progress(run)._asdict() | {"unplaced": coverage.unplaced(coverage.pass_reports(run))}
        return Response({**self.get_serializer(run).data, **figures}, status)

    def retrieve(self, request: Request, pk: UUID) -> Response:
        return self.described(self.get_object())

    def update(self, request: Request, pk: UUID) -> Response:
        run, is_new = services.open_run(farm=self.farm, id=pk, **self.checked(RunSerializer))
        return self.described(run, 201 if is_new else 200)

    @action(detail=True, methods=["post"], parser_classes=[MultiPartParser])
    def files(self, request: Request, pk: UUID) -> Response:
        run, fields = self.get_object(), self.checked(UploadSerializer)
        upload = fields.pop("file")
        file, is_new = intake.add_file(run=run, content=upload.file, **{"name": upload.name} | fields)
        return Response(FileSerializer(file, context={"request": request}).data, 201 if is_new else 200)

    @action(detail=True, methods=["post"])
    def finish(self, request: Request, pk: UUID) -> Response:
        return self.described(services.finish_run(run=self.get_object()))

    @action(detail=True)
    def images(self, request: Request, pk: UUID) -> Response:
        return self.listed(selectors.images(self.get_object()), ImageSerializer)

    @action(detail=True, url_path="images/<int:file_id>/original")
    def original(self, request: Request, pk: UUID, file_id: int) -> FileResponse:
        return download(get_object_or_404(self.get_object().files, id=file_id))

    @action(detail=True, url_path="tree-counts")
    def tree_counts(self, request: Request, pk: UUID) -> Response:
        return self.listed(counts_of_run(self.get_object()), TreeCountSerializer)

    @action(detail=True)
    def passes(self, request: Request, pk: UUID) -> Response:
        return self.listed(coverage.pass_reports(self.get_object()), PassSerializer)

    @action(detail=True, methods=["patch"], url_path="passes/<int:pass_id>")
    def one_pass(self, request: Request, pk: UUID, pass_id: int) -> Response:
        of_pass = get_object_or_404(self.get_object().passes, id=pass_id)
        passes.correct_pass(of_pass=of_pass, **self.checked(SaidOfPassSerializer))
        return self.described(self.get_object())

    @action(detail=True)
    def coverage(self, request: Request, pk: UUID) -> Response:
        report = coverage.coverage(self.get_object())
        trees = [{"block": tree.block_id, "tree": tree.label, "seen": seen} for tree, seen in report.trees]
        return Response({"totals": report.totals, "unusable_frames": report.unusable, "trees": trees})


def download(file: File) -> FileResponse:
    """Never shown in the browser, since a user's file could be a page."""
    name = "".join(filter(str.isprintable, PurePosixPath(file.name).name))
    return FileResponse(
        file.original.open(), as_attachment=True, filename=name, content_type="application/octet-stream"
    )
