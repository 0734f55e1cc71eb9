"""A farm's members: inviting them, changing their roles, and letting them back in. No mail is sent."""

from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from orchards.errors import Conflict, Refused
from orchards.farms.accounts import LINK_LASTS, create_account, invitations_with
from orchards.farms.tokens import digest, new_secret
from orchards.models import Farm, Invitation, Member, Role, Token


class ResetTokens(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        """A link ends if its account joins another farm, which whoever made it may not see."""
        return f"{super()._make_hash_value(user, timestamp)} {sorted(user.memberships.values_list('id'))}"


def invite(*, farm: Farm, role: int, name: str = "") -> tuple[str, Invitation]:
    """With the path of its link, which can't be had again."""
    secret, expires_at = new_secret(), timezone.now() + LINK_LASTS
    made = Invitation.objects.create(
        farm=farm, role=role, name=name, secret_sha256=digest(secret), expires_at=expires_at
    )
    return f"/join/{secret}/", made


@transaction.atomic
def accept(*, secret: str, user: User) -> Farm:
    """A new account is made. Someone who is a member already keeps their role, and the link is left for another."""
    invitation = invitations_with(secret).select_for_update().first()
    if not invitation or not invitation.farm:
        raise Conflict(_("This link has been used."))
    if not user.id:
        create_account(user=user)
    if Member.objects.get_or_create(farm=invitation.farm, user=user, defaults={"role": invitation.role})[1]:
        invitation.delete()
    return invitation.farm


@transaction.atomic
def set_role(*, member: Member, role: int | None) -> None:
    """With no role, they leave the farm. Their tokens can never do more than they can."""
    owners = Member.objects.filter(farm=member.farm_id, role=Role.OWNER).order_by("id").select_for_update()
    if role != Role.OWNER and list(owners) == [member]:
        raise Refused(_("A farm needs an owner. Make someone else one first."), "role")
    if role is None:
        member.delete()
    else:
        member.change(role=role)
        Token.objects.filter(member=member, role__gt=role).update(role=role)


def reset_path(user: User) -> str:
    return f"/reset/{urlsafe_base64_encode(str(user.id).encode())}/{ResetTokens().make_token(user)}/"


def reset_path_for(*, member: Member) -> str:
    """Whoever holds the link can become that person, so an owner can make one only within their own farm."""
    if member.user.memberships.exclude(farm=member.farm_id).exists():
        raise Refused(
            _("%(name)s belongs to other farms too. Ask whoever runs the server to run: tallyrow password %(name)s")
            % {"name": member.user.username}
        )
    return reset_path(member.user)
