import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from orchards.farms.models import time_zones
from orchards.harvest.hand_counts import MOST_FRUIT
from orchards.models import Block, Cultivar, Farm, Token

DAY = forms.DateInput({"type": "date"}, "%Y-%m-%d")
GROUPED = re.compile(r"\d{1,3}([,. '\u00a0\u202f]\d{3})+")


class CountField(forms.IntegerField):
    """Fruit is whole, so 1,200, 1.200 and 1 200 can only mean twelve hundred."""

    widget = forms.TextInput({"inputmode": "numeric", "size": 8, "autocomplete": "off"})

    def to_python(self, value: Any) -> int | None:
        text = str(value or "").strip()
        return super().to_python(re.sub(r"\D", "", text) if GROUPED.fullmatch(text) else text)


class FarmForm(forms.ModelForm[Farm]):
    time_zone = forms.ChoiceField(
        label=_("Time zone"), initial="UTC", choices=lambda: [(zone, zone) for zone in time_zones()]
    )

    class Meta:
        model = Farm
        fields = ["name", "time_zone", "season_start_month"]


class BlockForm(forms.ModelForm[Block]):
    class Meta:
        model = Block
        fields = ["name", "tree_count", "cultivar"]
        field_classes = {"tree_count": CountField}

    def __init__(self, data: Any, instance: Block) -> None:
        super().__init__(data, instance=instance)
        cultivars: Any = self.fields["cultivar"]
        cultivars.queryset, cultivars.empty_label = instance.farm.cultivars.filter(crop=instance.crop), _("Not known")


class CultivarForm(forms.ModelForm[Cultivar]):
    class Meta:
        model = Cultivar
        fields = ["name", "weight_g", "ready_from", "overripe_from"]
        help_texts = {
            "weight_g": _("Of one mature fruit. Weigh 100 and divide."),
            "ready_from": _("The skin colour at which you pick, from 0 for green to 1 for fully red."),
            "overripe_from": _("Only for a cultivar that is past its best before it is fully red."),
        }

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if (
            self.instance.farm.cultivars.filter(crop=self.instance.crop, name=name)
            .exclude(id=self.instance.id)
            .exists()
        ):
            raise forms.ValidationError(_("The farm has a cultivar of this name."))
        return name


class HandCountForm(forms.Form):
    tree = forms.CharField(
        label=_("Tree"), widget=forms.TextInput({"list": "trees-to-count", "size": 10, "autocomplete": "off"})
    )
    fruit = CountField(label=_("Fruit on the whole tree"), min_value=0, max_value=MOST_FRUIT)
    counted_on = forms.DateField(label=_("Counted on"), widget=DAY)


class RunDayForm(forms.Form):
    day = forms.DateField(label=_("Day of the photos"), widget=DAY)


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name", "role"]


class ModelForm(forms.Form):
    file = forms.FileField(label=_("Model file"))
