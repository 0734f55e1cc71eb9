"""Making farms and accounts."""

import secrets
from datetime import timedelta
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from detection.crops import CROPS
from orchards.errors import Conflict
from orchards.farms.tokens import digest, issue_token, new_secret
from orchards.models import Cultivar, Farm, Invitation, Member, Role

LINK_LASTS = timedelta(days=7)


class Credentials(NamedTuple):
    username: str
    password: str | None  # None for an account that already had one
    token: str


@transaction.atomic
def create_farm(*, farm: Farm, owner: User | None) -> Farm:
    farm.full_clean()
    farm.save()
    Cultivar.objects.bulk_create(
        Cultivar(farm=farm, crop=crop.name, **cultivar._asdict())
        for crop in CROPS.values()
        for cultivar in crop.cultivars
    )
    if owner:
        Member.objects.create(farm=farm, user=owner, role=Role.OWNER)
    return farm


@transaction.atomic
def create_demo_farm() -> Farm:
    """It belongs to the first account, now or once there is one."""
    return create_farm(farm=Farm(name="Demo farm", simulated=True), owner=User.objects.order_by("id").first())


@transaction.atomic
def create_farm_and_owner(*, farm: Farm, username: str) -> Credentials:
    user, password = User.objects.filter(username__iexact=username).first(), None
    if user is None:
        user, password = User(username=username), secrets.token_urlsafe(12)
        user.set_password(password)
        user.full_clean()
        create_account(user=user)
    create_farm(farm=farm, owner=user)
    token, _ = issue_token(farm=farm, name=user.username, role=Role.OWNER, member=farm.members.get())
    return Credentials(user.username, password, token)


@transaction.atomic
def create_account(*, user: User) -> None:
    is_first = not User.objects.exists()
    user.save()
    if is_first:
        Invitation.objects.filter(farm=None).delete()
        Member.objects.bulk_create(
            Member(farm=farm, user=user, role=Role.OWNER) for farm in Farm.objects.filter(simulated=True)
        )


@transaction.atomic
def invite_first_account() -> str | None:
    """The secret of a link that replaces any earlier one, or None if there is an account already."""
    if User.objects.exists():
        return None
    Invitation.objects.filter(farm=None).delete()
    secret = new_secret()
    Invitation.objects.create(secret_sha256=digest(secret), expires_at=timezone.now() + LINK_LASTS)
    return secret


def invitations_with(secret: str) -> QuerySet[Invitation]:
    return Invitation.objects.filter(secret_sha256=digest(secret), expires_at__gt=timezone.now())


@transaction.atomic
def accept_first_invitation(*, secret: str, user: User, farm: Farm) -> None:
    if not invitations_with(secret).filter(farm=None).delete()[0]:
        raise Conflict(_("This link has been used."))
    create_account(user=user)
    create_farm(farm=farm, owner=user)
