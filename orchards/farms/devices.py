"""Vehicles' computers, and their tokens."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from orchards.errors import Refused
from orchards.farms.tokens import issue_token
from orchards.models import Device, Farm, Rig, Role, Token

CONTACT_NOTED_EVERY = timedelta(seconds=30)


@transaction.atomic
def add_device(*, farm: Farm, name: str, rig: Rig | None = None) -> tuple[str, Device]:
    """With its token, which can't be had again."""
    if farm.devices.filter(name=name).exists():
        raise Refused(_("The farm has a device of this name."), "name")
    device = Device.objects.create(farm=farm, name=name, rig=rig)
    return renew_token(device=device), device


@transaction.atomic
def renew_token(*, device: Device) -> str:
    revoke_tokens(device)
    return issue_token(farm=device.farm, name=device.name, role=Role.FIELD_WORKER, device=device)[0]


@transaction.atomic
def remove_device(*, device: Device) -> None:
    revoke_tokens(device)
    device.set_deleted(True)


def revoke_tokens(device: Device) -> None:
    Token.objects.filter(device=device).update(deleted_at=timezone.now())


def note_contact(*, device: Device, **waiting: int) -> None:
    now = timezone.now()
    if waiting or not device.last_contact_at or now - device.last_contact_at > CONTACT_NOTED_EVERY:
        device.change(last_contact_at=now, **waiting)
