"""What people count, weigh and pick."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from detection.crops import CROPS
from frontend.forms.fields import DAY, CountField, CountsField, MeasureField, NumberField, typed
from frontend.words import words_of
from orchards.harvest.farm_api import CREW_FIELDS
from orchards.harvest.hand_counts import BOUNDS, NEEDS
from orchards.harvest.models import Measurement
from orchards.models import (
    Block,
    BlockSeason,
    ColourTally,
    Cultivar,
    Farm,
    HandCount,
    Pick,
    TagCount,
    WeightSample,
)


class HandCountForm(forms.Form):
    tree = forms.CharField(widget=forms.TextInput({"list": "trees-to-count", "size": 10, "autocomplete": "off"}))
    method = forms.ChoiceField(
        label=_("Counted"), choices=HandCount.Method.choices[:3], initial="whole", required=False
    )
    fruit = CountField(**BOUNDS["fruit"])
    quadrat_m2 = NumberField(label=_("Quadrat, m²"), **BOUNDS["quadrat_m2"])
    section_m2 = NumberField(label=_("Whole section, m²"), **BOUNDS["section_m2"])
    panicles = CountField(label=_("Bearing panicles"), **BOUNDS["panicles"])
    on_panicles = CountsField(label=_("Fruit on each of ten, chosen at random"))
    crop_kg = MeasureField(label=_("Whole crop"), **BOUNDS["crop_kg"])
    weighed_fruit = CountField(label=_("Fruit in a handful"), **BOUNDS["weighed_fruit"])
    weighed_g = NumberField(label=_("That handful, g"), **BOUNDS["weighed_g"])
    counted_on = forms.DateField(label=_("Counted on"), widget=DAY)

    def __init__(self, data: Any, block: Block, day: str | None) -> None:
        last = HandCount.objects.filter(tree__block=block).order_by("updated_at").last()
        areas = {name: value for name, value in (last.measurements if last else {}).items() if name.endswith("_m2")}
        super().__init__(
            data,
            initial={"counted_on": day or block.farm.today(), **areas, **({"method": last.method} if last else {})},
        )
        words, by_quadrat = words_of(block.crop), CROPS[block.crop].by_quadrat
        self.fields["tree"].label = words["W_tree"]
        self.fields["fruit"].label = (
            _("%(W_fruit)s in the quadrat") if by_quadrat else _("%(W_fruit)s on the whole %(w_tree)s")
        ) % words
        offered = [HandCount.Method.QUADRAT] if by_quadrat else list(HandCount.Method)[:3]
        self.needed = NEEDS[next((method for method in offered if method == self.data.get("method")), offered[0])]
        for name in {name for names in NEEDS.values() for name in names}:
            if methods := [method for method in offered if name in NEEDS[method]]:
                self.fields[name].widget.attrs["data-method"] = methods[0]
                self.fields[name].required, self.fields[name].disabled = (
                    name in self.needed,
                    bool(data) and name not in self.needed,
                )
            else:
                del self.fields[name]
        if by_quadrat:
            del self.fields["method"]
        self.use_required_attribute = False

    @property
    def given(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in ("tree", "counted_on", *self.needed)}

    def shown(self) -> "HandCountForm":
        """Fields of the other methods are skipped when checking, but can be typed in again."""
        for field in self.fields.values():
            field.disabled = False
        return self


class MeasurementForm(forms.ModelForm[Any]):
    def __init__(self, data: Any, block: Block, prefix: str) -> None:
        assert self._meta.model
        super().__init__(
            data, instance=self._meta.model(block=block), prefix=prefix, initial={"day": block.farm.today()}
        )
        if others := list(
            block.trees.exclude(cultivar=None)
            .exclude(cultivar=block.cultivar_id)
            .order_by()
            .values_list("cultivar", flat=True)
            .distinct()
        ):
            grown = Cultivar.objects.filter(id__in={block.cultivar_id, *others})
            self.fields["cultivar"] = forms.ModelChoiceField(
                grown, label=_("Cultivar"), required=False, empty_label=_("All")
            )
        else:
            del self.fields["cultivar"]


def form_of(kind: type[Measurement], *fields: str) -> Any:
    return forms.modelform_factory(kind, MeasurementForm, fields=["day", "cultivar", *fields], formfield_callback=typed)


MEASUREMENT_FORMS = {
    "weights": form_of(WeightSample, "fruit", "weight_g", "mature"),
    "tags": form_of(TagCount, "tagged_on", "before", "after"),
    "colours": form_of(ColourTally, "green", "turning", "ready"),
    "picks": form_of(Pick, "weight_kg", "is_last"),
}
SeasonForm: Any = forms.modelform_factory(
    BlockSeason, fields=["bloom_on", "stays_low_percent", "stays_high_percent"], formfield_callback=typed
)
CrewForm: Any = forms.modelform_factory(Farm, fields=CREW_FIELDS, formfield_callback=typed)


class CrewDayForm(forms.Form):
    day = forms.DateField(label=_("Day"), widget=DAY)
    pickers = CountField(label=_("Pickers that day"), min_value=0, max_value=5000, required=False)


class FixedPickForm(forms.Form):
    lot = forms.ChoiceField(label=_("Block"))
    day = forms.DateField(label=_("Day"), widget=DAY)
    weight_kg = MeasureField(label=_("To pick"), min_value=0, max_value=10_000_000, required=False)

    def __init__(self, data: Any, lots: list[tuple[str, str]], prefix: str | None = None) -> None:
        super().__init__(data, prefix=prefix)
        self.fields["lot"] = forms.ChoiceField(label=_("Block"), choices=lots)
