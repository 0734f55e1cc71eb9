from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse, HttpResponse
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from detection.crops import CROPS, LYCHEE
from orchards.api import answers
from orchards.api.base import AnyCaseChoice, FarmViewSet
from orchards.api.schema import documented
from orchards.counting.standing import standing
from orchards.models import Correction, FrameResult, Role, Side, Tree
from orchards.review import selectors
from orchards.review.applying import in_force
from orchards.review.export import reviewed_zip
from orchards.review.services import correct
from orchards.runs.pictures import preview_response


class CorrectionSerializer(serializers.Serializer[Any]):
    kind = AnyCaseChoice(Correction.Kind.values)
    box = serializers.ListField(
        child=serializers.FloatField(min_value=-1e5, max_value=1e5), min_length=4, max_length=4, required=False
    )
    ripeness = serializers.FloatField(min_value=0, max_value=1, required=False)
    tree = serializers.CharField(max_length=200, required=False)
    side = AnyCaseChoice(Side.values, required=False)


class CropSerializer(serializers.Serializer[Any]):
    crop = serializers.ChoiceField(list(CROPS), default=LYCHEE.name)


class Frames(FarmViewSet):
    role_to_write = Role.AGRONOMIST
    lookup_field, lookup_url_kwarg = "frame", "pk"

    def get_queryset(self) -> QuerySet[FrameResult]:
        return selectors.results_on(self.farm)

    @documented(answers.Frame)
    def retrieve(self, request: Request, pk: int) -> Response:
        """A photo or a frame of a video, with its fruit as corrected."""
        result = self.get_object()
        history = in_force().filter(frame=pk).values_list("kind", "author__username", "created_at")
        tree, farm, run = result.frame.of_pass.tree, self.farm, result.frame.file.run
        season = farm.season_of(farm.day_of(run.captured_at))
        entry = tree and standing(tree.block, season, Tree.with_deleted.filter(id=tree.id)).entry(0)
        corrections = [{"kind": kind, "by": by, "at": at} for kind, by, at in history]
        return Response(
            selectors.described([result])[0] | {"tree_fruit": entry and entry.fruit, "corrections": corrections}
        )

    @documented(answers.Frame, CorrectionSerializer)
    @action(detail=True, methods=["post"])
    def corrections(self, request: Request, pk: int) -> Response:
        """`undo` takes back the frame's last correction."""
        correct(frame=self.get_object().frame, author=self.person, **self.checked(CorrectionSerializer))
        return self.retrieve(request, pk)

    @documented("image/jpeg")
    @action(detail=True)
    def preview(self, request: Request, pk: int) -> HttpResponse:
        return preview_response(self.get_object().frame)

    @documented("application/zip", query=CropSerializer)
    def reviewed(self, request: Request) -> FileResponse:
        """The reviewed photos, and their fruit as COCO labels."""
        self.require_role(Role.AGRONOMIST)
        return reviewed_zip(self.farm, **self.checked(CropSerializer, request.query_params))
