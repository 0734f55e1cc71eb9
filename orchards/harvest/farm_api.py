from typing import Any

from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from orchards.api import answers
from orchards.api.base import FarmViewSet, OfThisFarm, csv_download
from orchards.api.schema import documented
from orchards.harvest import figures, plans
from orchards.harvest.api import AskedSerializer
from orchards.harvest.farm_total import farm_totals
from orchards.harvest.kept import blocks_of, farm_estimates, map_of
from orchards.harvest.outcomes import outcomes
from orchards.harvest.supply import weeks_of
from orchards.harvest.todos import todos
from orchards.models import Block, Cultivar, Farm, Role

CREW_FIELDS = ["pickers", "hours_a_day", "kg_a_picker_hour", "crate_kg", "days_between_rounds"]


class CrewSerializer(serializers.ModelSerializer[Farm]):
    class Meta:
        model = Farm
        fields = CREW_FIELDS


class CrewDaySerializer(serializers.Serializer[Any]):
    day = serializers.DateField()
    pickers = serializers.IntegerField(min_value=0, max_value=5000, allow_null=True)


class FixedPickSerializer(serializers.Serializer[Any]):
    block = OfThisFarm(queryset=Block.objects.all())
    cultivar = OfThisFarm(queryset=Cultivar.objects.all(), required=False, allow_null=True)
    day = serializers.DateField()
    weight_kg = serializers.FloatField(min_value=0, max_value=1e7, allow_null=True)


class FarmHarvest(FarmViewSet):
    role_to_write = Role.AGRONOMIST

    @documented(answers.FarmEstimate, query=AskedSerializer)
    def estimate(self, request: Request) -> Response:
        season = self.checked(AskedSerializer, request.query_params)["season"]
        return Response(
            {"crops": [figures.farm_figures(total) for total in farm_totals(farm_estimates(self.farm, season))]}
        )

    @documented(answers.Map, query=AskedSerializer)
    def map(self, request: Request) -> HttpResponse:
        season = self.checked(AskedSerializer, request.query_params)["season"]
        return HttpResponse(map_of(blocks_of(self.farm), season), "application/json")

    @documented([answers.Outcome])
    def seasons(self, request: Request) -> Response:
        return self.listed(list(map(figures.outcome_figures, outcomes(self.farm, list(self.farm.blocks.all())))))

    @documented([answers.Todo])
    def todos(self, request: Request) -> Response:
        """What needs doing, the most pressing first."""
        found = todos(self.farm, farm_estimates(self.farm))
        return self.listed([{name: getattr(one, name) for name in answers.Todo.__annotations__} for one in found])

    @documented([answers.Week])
    def supply(self, request: Request) -> Response:
        """Picked and planned, by week."""
        weeks = weeks_of(found := farm_estimates(self.farm), plans.calendar(self.farm, found), self.farm.today())
        return self.listed(
            [
                {"monday": monday, "picked_kg": week.picked_kg} | figures.ranged(week.planned, "planned_kg", "_kg", 1)
                for monday, week in weeks.items()
            ]
        )

    @documented(answers.Plan)
    def plan(self, request: Request) -> Response:
        return Response(
            {"crew": CrewSerializer(self.farm).data}
            | figures.plan_figures(plans.calendar(self.farm, farm_estimates(self.farm)))
        )

    @documented("text/csv")
    def plan_csv(self, request: Request) -> HttpResponse:
        return csv_download("picking-plan.csv", plans.as_rows(plans.calendar(self.farm, farm_estimates(self.farm))))

    @documented(answers.Plan, CrewSerializer)
    def crew(self, request: Request) -> Response:
        self.farm.change(**self.checked(CrewSerializer))
        return self.plan(request)

    @documented(answers.Plan, CrewDaySerializer)
    def crew_day(self, request: Request) -> Response:
        plans.set_crew(farm=self.farm, **self.checked(CrewDaySerializer))
        return self.plan(request)

    @documented(answers.Plan, FixedPickSerializer)
    def fixed_pick(self, request: Request) -> Response:
        plans.fix_pick(**self.checked(FixedPickSerializer))
        return self.plan(request)
