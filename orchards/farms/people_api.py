from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from orchards.api import answers
from orchards.api.base import FarmViewSet
from orchards.api.schema import documented
from orchards.farms import people
from orchards.farms.tokens import issue_token
from orchards.models import Invitation, Member, Role, Token


class RoleField(serializers.ChoiceField):
    def __init__(self) -> None:
        super().__init__([name.lower() for name in Role.names])

    def to_internal_value(self, data: Any) -> Any:
        return Role[super().to_internal_value(data).upper()]

    def to_representation(self, value: Any) -> str:
        return Role(value).name.lower()


class MemberSerializer(serializers.ModelSerializer[Member]):
    username = serializers.CharField(source="user.username", read_only=True)
    role = RoleField()

    class Meta:
        model = Member
        fields = ["id", "username", "role", "updated_at"]


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    role = RoleField()
    link = serializers.CharField(read_only=True, allow_null=True, help_text="Only when it is made.")

    class Meta:
        model = Invitation
        fields = ["id", "name", "role", "link", "expires_at"]
        read_only_fields = ["expires_at"]


class TokenSerializer(serializers.ModelSerializer[Token]):
    role = RoleField()
    token = serializers.CharField(read_only=True, allow_null=True, help_text="Only when it is made.")

    class Meta:
        model = Token
        fields = ["id", "name", "role", "token", "updated_at"]


class ForOwners(mixins.ListModelMixin, mixins.DestroyModelMixin, FarmViewSet):
    role_to_read = role_to_write = Role.OWNER


class Members(ForOwners):
    serializer_class = MemberSerializer

    def get_queryset(self) -> QuerySet[Member]:
        return self.farm.members.select_related("user").order_by("id")

    def partial_update(self, request: Request, pk: int) -> Response:
        people.set_role(member=(member := self.get_object()), **self.checked(MemberSerializer))
        return Response(MemberSerializer(member).data)

    def perform_destroy(self, instance: Member) -> None:
        people.set_role(member=instance, role=None)

    @documented(answers.Link)
    @action(detail=True, methods=["post"], url_path="password-link")
    def password_link(self, request: Request, pk: int) -> Response:
        """A link with which they choose a new password."""
        return Response({"link": request.build_absolute_uri(people.reset_path_for(member=self.get_object()))})


class Invitations(ForOwners):
    serializer_class = InvitationSerializer

    def get_queryset(self) -> QuerySet[Invitation]:
        return self.farm.invitations.order_by("id")

    def create(self, request: Request) -> Response:
        path, invitation = people.invite(farm=self.farm, **self.checked(InvitationSerializer))
        return Response({**InvitationSerializer(invitation).data, "link": request.build_absolute_uri(path)}, 201)


class Tokens(ForOwners):
    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet[Token]:
        return self.farm.tokens.filter(device=None).order_by("id")

    def create(self, request: Request) -> Response:
        secret, token = issue_token(farm=self.farm, member=self.member, **self.checked(TokenSerializer))
        return Response({**TokenSerializer(token).data, "token": secret}, 201)

    def perform_destroy(self, instance: Token) -> None:
        instance.set_deleted(True)
