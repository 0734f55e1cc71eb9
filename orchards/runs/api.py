from pathlib import PurePosixPath
from uuid import UUID

import orjson
from django.db.models import Exists, OuterRef, QuerySet
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from orchards.api import answers
from orchards.api.base import FarmViewSet
from orchards.api.filters import ID
from orchards.api.schema import documented
from orchards.counting import coverage
from orchards.counting.recounting import recount
from orchards.counting.steps import blocks_in
from orchards.models import File, Role, Run, Tree, TreeCount
from orchards.review.selectors import to_review
from orchards.runs import intake, passes, selectors, services
from orchards.runs.serializers import (
    FileDetailsSerializer,
    FileSerializer,
    FromVehicleSerializer,
    ImageSerializer,
    PassSerializer,
    RunSerializer,
    RunStateSerializer,
    SaidOfPassSerializer,
    TreeCountSerializer,
    UploadSerializer,
)


class Runs(mixins.ListModelMixin, FarmViewSet):
    serializer_class = RunSerializer
    lookup_value_converter = "uuid"
    for_devices = "retrieve", "update", "files", "add_file", "vehicle", "finish"
    filters = {"block": ID, "device": ID, "state": serializers.ChoiceField(Run.State.values)}

    def get_queryset(self) -> QuerySet[Run]:
        return self.runs

    def described(self, run: Run, status: int = 200) -> Response:
        return Response(RunStateSerializer(run, context=self.get_serializer_context()).data, status)

    @documented(RunStateSerializer)
    def retrieve(self, request: Request, pk: UUID) -> Response:
        return self.described(self.get_object())

    @documented(RunStateSerializer, RunSerializer)
    def update(self, request: Request, pk: UUID) -> Response:
        run, is_new = services.open_run(farm=self.farm, id=pk, device=self.device, **self.checked(RunSerializer))
        return self.described(run, 201 if is_new else 200)

    @documented(None)
    def destroy(self, request: Request, pk: UUID) -> Response:
        self.require_role(Role.AGRONOMIST)
        services.delete_run(run=self.get_object())
        return Response(status=204)

    @documented(RunStateSerializer, FromVehicleSerializer)
    @action(detail=True, methods=["put"])
    def vehicle(self, request: Request, pk: UUID) -> Response:
        (run := self.get_object()).change(**self.checked(FromVehicleSerializer))
        return self.described(run)

    @documented([FileSerializer])
    @action(detail=True, parser_classes=[MultiPartParser])
    def files(self, request: Request, pk: UUID) -> Response:
        files = self.get_object().files.order_by("id")
        sha256 = self.checked(FileDetailsSerializer, request.query_params).get("sha256")
        return self.listed(files.filter(sha256=sha256) if sha256 else files, FileSerializer)

    @documented(FileSerializer, UploadSerializer)
    @files.mapping.post
    def add_file(self, request: Request, pk: UUID) -> Response:
        run, fields = self.get_object(), self.checked(UploadSerializer)
        upload = fields.pop("file")
        file, is_new = intake.add_file(run=run, content=upload.file, **{"name": upload.name} | fields)
        return Response(FileSerializer(file, context={"request": request}).data, 201 if is_new else 200)

    @documented(RunStateSerializer)
    @action(detail=True, methods=["post"])
    def finish(self, request: Request, pk: UUID) -> Response:
        return self.described(services.finish_run(run=self.get_object()))

    @documented(RunStateSerializer)
    @action(detail=True, methods=["post"])
    def recount(self, request: Request, pk: UUID) -> Response:
        """With the detector that the farm now uses. Corrections are kept."""
        self.require_role(Role.AGRONOMIST)
        return self.described(recount(run=self.get_object()))

    @documented([answers.ToReview])
    @action(detail=True)
    def review(self, request: Request, pk: UUID) -> Response:
        """The frames that are yet to be reviewed, the least certain first."""
        return self.listed(to_review(self.get_object()).values("frame", "doubt"))

    @documented([ImageSerializer])
    @action(detail=True)
    def images(self, request: Request, pk: UUID) -> Response:
        return self.listed(selectors.images(self.get_object()), ImageSerializer)

    @documented("application/octet-stream")
    @action(detail=True, url_path="images/<int:file_id>/original")
    def original(self, request: Request, pk: UUID, file_id: int) -> FileResponse:
        return download(get_object_or_404(self.get_object().files, id=file_id))

    @documented([TreeCountSerializer])
    @action(detail=True, url_path="tree-counts")
    def tree_counts(self, request: Request, pk: UUID) -> Response:
        run = self.get_object()
        counted = Exists(TreeCount.objects.filter(analysis=run.analyses.get(active=True), tree=OuterRef("id")))
        trees = Tree.objects.filter(counted, block__in=blocks_in(run)).order_by("block_id", "natural_label", "id")
        shown = Tree.objects.filter(id__in=self.paginate_queryset(trees.values_list("id", flat=True)) or [])
        page = [one.entry(tree) for one in coverage.standings_of(run, shown) for tree in range(len(one.trees))]
        return self.get_paginated_response(TreeCountSerializer(page, many=True).data)

    @documented([answers.Pass])
    @action(detail=True)
    def passes(self, request: Request, pk: UUID) -> Response:
        return self.listed(coverage.pass_reports(self.get_object()), PassSerializer)

    @documented(RunStateSerializer, SaidOfPassSerializer)
    @action(detail=True, methods=["patch"], url_path="passes/<int:pass_id>")
    def one_pass(self, request: Request, pk: UUID, pass_id: int) -> Response:
        of_pass = get_object_or_404(self.get_object().passes, id=pass_id)
        passes.correct_pass(of_pass=of_pass, **self.checked(SaidOfPassSerializer))
        return self.described(self.get_object())

    @documented(answers.Coverage)
    @action(detail=True)
    def coverage(self, request: Request, pk: UUID) -> Response:
        report, kinds = coverage.coverage(run := self.get_object()), coverage.Seen.values
        trees = [
            {"block": one.block.id, "tree": label, "seen": kinds[seen]}
            for one in coverage.standings_of(run)
            for label, seen in zip(one.trees.labels, coverage.seen_of(one).tolist(), strict=True)
            if kinds[seen] != coverage.Seen.NOT_BEARING
        ]
        return Response({"totals": report.totals, "unusable_frames": report.unusable, "trees": trees})

    @documented(answers.Map)
    @action(detail=True)
    def map(self, request: Request, pk: UUID) -> HttpResponse:
        """Its route, and how it saw each tree."""
        return HttpResponse(orjson.dumps(coverage.map_of(self.get_object())), "application/json")


def download(file: File) -> FileResponse:
    """Never shown in the browser, since a user's file could be a page."""
    name = "".join(filter(str.isprintable, PurePosixPath(file.name).name))
    return FileResponse(
        file.original.open(), as_attachment=True, filename=name, content_type="application/octet-stream"
    )
