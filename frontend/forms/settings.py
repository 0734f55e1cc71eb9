"""A farm, its blocks and its settings."""

from functools import partial
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from detection.crops import CROPS
from frontend.forms.fields import CountField, MeasureField
from frontend.words import words_of
from orchards.farms.models import time_zones
from orchards.models import (
    Block,
    Cultivar,
    Device,
    Farm,
    Invitation,
    Role,
    Token,
)


class FarmForm(forms.ModelForm[Farm]):
    time_zone = forms.ChoiceField(
        label=_("Time zone"), initial="UTC", choices=lambda: [(zone, zone) for zone in time_zones()]
    )

    class Meta:
        model = Farm
        fields = ["name", "time_zone", "season_start_month", "units"]


class FarmDetailsForm(FarmForm):
    class Meta(FarmForm.Meta):
        fields = [*FarmForm.Meta.fields, "language", "base_map", "base_map_credit"]
        widgets = {
            "base_map": forms.TextInput({"list": "base-maps"}),
            "base_map_credit": forms.TextInput({"list": "credits"}),
        }


class InvitationForm(forms.ModelForm[Invitation]):
    class Meta:
        model = Invitation
        fields = ["name", "role"]


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=int)


class BlockForm(forms.ModelForm[Block]):
    """For a new block, its crop; for one that has a crop, its cultivar."""

    class Meta:
        model = Block
        fields = ["name", "crop", "tree_count", "cultivar", "stated_area_ha", "calibration_group"]
        field_classes = {"tree_count": CountField, "stated_area_ha": partial(MeasureField, kind="area")}
        labels = {"tree_count": _("Bearing trees, or row sections")}
        help_texts = {
            "stated_area_ha": _("If the block has no outline."),
            "calibration_group": _("Blocks with the same name here share hand counts. They should have like trees."),
            "tree_count": _(
                "How many has the block? Without this or a register, figures cover only those photographed."
            ),
        }

    def __init__(self, data: Any, instance: Block) -> None:
        super().__init__(data, instance=instance)
        cultivars: Any = self.fields["cultivar"]
        cultivars.queryset, cultivars.empty_label = instance.farm.cultivars.filter(crop=instance.crop), _("Not known")
        del self.fields["crop" if instance.id else "cultivar"]
        if instance.id:
            self.fields["tree_count"].label = words_of(instance.crop)["W_bearing_trees"]


class CultivarForm(forms.ModelForm[Cultivar]):
    hundred_g = forms.FloatField(min_value=1, max_value=20_000, required=False, help_text=_("As they are when picked."))
    field_order = ["name", "hundred_g"]

    class Meta:
        model = Cultivar
        fields = ["name", "ready_from", "overripe_from", "days_from_bloom", "days_from_colour_break", "days_holding"]
        help_texts = {
            "ready_from": _("The skin colour at which you pick, from 0 for green to 1 for fully red."),
            "overripe_from": _("Only for a cultivar that is past its best before it is fully red."),
            "days_from_bloom": _("If empty, 80 to 112."),
            "days_from_colour_break": _("If empty, 10 to 15."),
            "days_holding": _("If empty, until its over-ripe colour, or else 7."),
        }

    def __init__(self, data: Any, instance: Cultivar) -> None:
        super().__init__(
            data, instance=instance, initial={"hundred_g": instance.weight_g and round(100 * instance.weight_g, 1)}
        )
        self.fields["hundred_g"].label = _("Weight of 100 %(w_fruit)s, g") % words_of(instance.crop)
        if not CROPS[instance.crop].is_fruit:
            self.fields = {name: self.fields[name] for name in self.field_order or []}

    @property
    def changes(self) -> dict[str, Any]:
        hundred_g = self.cleaned_data["hundred_g"]
        return {"weight_g": hundred_g and hundred_g / 100} if "hundred_g" in self.changed_data else {}


class DeviceForm(forms.ModelForm[Device]):
    class Meta:
        model = Device
        fields = ["name", "rig"]

    def __init__(self, data: Any, farm: Farm) -> None:
        super().__init__(data)
        self.fields["rig"] = forms.ModelChoiceField(farm.rigs, label=_("Rig"), required=False, empty_label=_("None"))


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name", "role"]


class ModelForm(forms.Form):
    file = forms.FileField(label=_("Model file"))
