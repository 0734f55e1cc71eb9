from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from orchards.api import answers
from orchards.api.base import FarmViewSet, csv_download
from orchards.api.schema import documented
from orchards.core.estimating.sampling import ADVISED_HAND_COUNTS, ADVISED_SURVEY
from orchards.core.readiness import Stages
from orchards.counting.standing import seasons_of
from orchards.harvest import figures
from orchards.harvest.hand_counts import BOUNDS, record_hand_count
from orchards.harvest.kept import estimate_of, map_of, tables_of
from orchards.harvest.measurements import describe_season
from orchards.harvest.working import Working, working_of
from orchards.models import Block, BlockSeason, Forecast, HandCount, Role

GIVEN: dict[str, Any] = {"required": False, "write_only": True}


class HandCountSerializer(serializers.Serializer[HandCount]):
    id = serializers.IntegerField(read_only=True)
    tree = serializers.CharField(max_length=200)
    fruit = serializers.IntegerField(required=False, **BOUNDS["fruit"])
    counted_on = serializers.DateField(required=False)
    quadrat_m2 = serializers.FloatField(**GIVEN, **BOUNDS["quadrat_m2"])
    section_m2 = serializers.FloatField(**GIVEN, **BOUNDS["section_m2"])
    panicles = serializers.IntegerField(**GIVEN, **BOUNDS["panicles"])
    on_panicles = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=1000), max_length=1000, **GIVEN
    )
    crop_kg = serializers.FloatField(**GIVEN, **BOUNDS["crop_kg"])
    weighed_fruit = serializers.IntegerField(**GIVEN, **BOUNDS["weighed_fruit"])
    weighed_g = serializers.FloatField(**GIVEN, **BOUNDS["weighed_g"])
    method = serializers.CharField(read_only=True)
    measurements = serializers.JSONField(read_only=True)

    def to_representation(self, instance: HandCount) -> dict[str, Any]:
        return super().to_representation(instance) | {"tree": instance.tree.label}


class AskedSerializer(serializers.Serializer[Any]):
    season = serializers.IntegerField(min_value=2000, max_value=2100, default=None)
    trees = serializers.IntegerField(min_value=1, max_value=500, default=None)


class SeasonSerializer(serializers.ModelSerializer[BlockSeason]):
    class Meta:
        model = BlockSeason
        fields = ["season", "bloom_on", "stays_low_percent", "stays_high_percent"]
        read_only_fields = ["season"]


class ForecastSerializer(serializers.ModelSerializer[Forecast]):
    class Meta:
        model = Forecast
        fields = ["season", "made_on", "kg", "low_kg", "high_kg", "picked_kg", "harvest_on", "working"]


class BlockHarvest(FarmViewSet):
    def get_queryset(self) -> QuerySet[Block]:
        return self.farm.blocks.all()

    @property
    def asked(self) -> dict[str, Any]:
        return self.checked(AskedSerializer, self.request.query_params)

    def worked(self) -> Working:
        return working_of(self.get_object(), self.asked["season"])

    @documented([HandCountSerializer])
    @action(detail=True, url_path="hand-counts")
    def hand_counts(self, request: Request, pk: int) -> Response:
        block = self.get_object()
        return self.listed(
            HandCount.objects.filter(tree__block=block).select_related("tree").order_by("id"), HandCountSerializer
        )

    @documented(HandCountSerializer, HandCountSerializer)
    @hand_counts.mapping.post
    def add_hand_count(self, request: Request, pk: int) -> Response:
        count, is_new = record_hand_count(block=self.get_object(), **self.checked(HandCountSerializer))
        return Response(HandCountSerializer(count).data, 201 if is_new else 200)

    @documented(answers.BlockEstimate, query=AskedSerializer)
    @action(detail=True)
    def estimate(self, request: Request, pk: int) -> Response:
        return Response(figures.block_figures(estimate_of(self.get_object(), self.asked["season"])))

    @documented(answers.Trees, query=AskedSerializer)
    @action(detail=True)
    def sample(self, request: Request, pk: int) -> Response:
        chosen = self.worked().to_count(self.asked["trees"] or ADVISED_HAND_COUNTS)
        return Response({"trees": [tree.label for tree in chosen]})

    @documented(answers.Trees, query=AskedSerializer)
    @action(detail=True)
    def survey(self, request: Request, pk: int) -> Response:
        chosen = self.worked().to_photograph(self.asked["trees"] or ADVISED_SURVEY)
        return Response({"trees": [tree.label for tree in chosen]})

    @documented([answers.TreeReadiness], query=AskedSerializer)
    @action(detail=True)
    def readiness(self, request: Request, pk: int) -> Response:
        [table] = tables_of([self.get_object()], self.asked["season"])
        names = "tree", "scanned_on", "half_ready_on", *Stages._fields
        trees = (dict(zip(names, row, strict=True)) for row in zip(*map(table.get, names), strict=True))
        return self.listed([tree for tree in trees if tree["green"] is not None])

    @documented(answers.Map, query=AskedSerializer)
    @action(detail=True)
    def map(self, request: Request, pk: int) -> HttpResponse:
        return HttpResponse(map_of([self.get_object()], self.asked["season"]), "application/json")

    @documented("text/csv", query=AskedSerializer)
    def trees_csv(self, request: Request, pk: int) -> HttpResponse:
        [table] = tables_of([self.get_object()], self.asked["season"])
        return csv_download(f"block-{pk}-trees.csv", [table, *zip(*table.values(), strict=True)])

    @documented([ForecastSerializer])
    @action(detail=True)
    def forecasts(self, request: Request, pk: int) -> Response:
        return self.listed(self.get_object().forecasts.all(), ForecastSerializer)


class Seasons(FarmViewSet):
    role_to_write = Role.AGRONOMIST

    def get_queryset(self) -> QuerySet[Block]:
        return self.farm.blocks.all()

    @documented(SeasonSerializer, SeasonSerializer, AskedSerializer)
    @action(detail=True, methods=["get", "patch"])
    def season(self, request: Request, pk: int) -> Response:
        block = self.get_object()
        season = self.checked(AskedSerializer, request.query_params)["season"] or seasons_of(block).latest
        if request.method == "PATCH":
            return Response(
                SeasonSerializer(describe_season(block=block, season=season, **self.checked(SeasonSerializer))).data
            )
        return Response(
            SeasonSerializer(block.seasons.filter(season=season).first() or BlockSeason(season=season)).data
        )
