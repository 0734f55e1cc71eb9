"""Changing a cultivar."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from orchards.errors import Refused
from orchards.models import Cultivar
from orchards.register.revisions import revise


@transaction.atomic
def save_cultivar(*, cultivar: Cultivar, **changes: Any) -> None:
    if cultivar.id and changes.get("crop", cultivar.crop) != cultivar.crop:
        raise Refused(_("A cultivar's crop can't be changed. Add another cultivar."), "crop")
    if changes.get("weight_g", cultivar.weight_g) != cultivar.weight_g:
        cultivar.weight_is_farms_own = bool(changes["weight_g"])
    for field, value in changes.items():
        setattr(cultivar, field, value)
    if cultivar.farm.cultivars.filter(crop=cultivar.crop, name=cultivar.name).exclude(id=cultivar.id).exists():
        raise Refused(_("The farm has a cultivar of this name."), "name")
    if cultivar.overripe_from is not None and cultivar.overripe_from <= cultivar.ready_from:
        raise Refused(_("Fruit must be ready before it is over-ripe."), "overripe_from")
    cultivar.save()
    revise(cultivar.farm.blocks.filter(crop=cultivar.crop))
