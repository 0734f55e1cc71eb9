import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from detection.crops import CROPS
from frontend.words import words_of
from orchards.farms.models import time_zones
from orchards.harvest.hand_counts import LEAST_M2, MOST_FRUIT, MOST_M2
from orchards.models import Block, Camera, Cultivar, Farm, HandCount, Pass, Rig, Run, Token
from orchards.runs.rigs import CAMERA_FIELDS, MOST_CAMERAS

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
    """For a new block, its crop; for one that has a crop, its cultivar."""

    class Meta:
        model = Block
        fields = ["name", "crop", "tree_count", "cultivar"]
        field_classes = {"tree_count": CountField}
        labels = {"tree_count": _("Bearing trees, or row sections")}
        help_texts = {
            "tree_count": _(
                "How many has the block? Without this or a register, figures cover only those photographed."
            )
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
        fields = ["name", "ready_from", "overripe_from"]
        help_texts = {
            "ready_from": _("The skin colour at which you pick, from 0 for green to 1 for fully red."),
            "overripe_from": _("Only for a cultivar that is past its best before it is fully red."),
        }

    def __init__(self, data: Any, instance: Cultivar) -> None:
        super().__init__(
            data, instance=instance, initial={"hundred_g": instance.weight_g and round(100 * instance.weight_g, 1)}
        )
        self.fields["hundred_g"].label = _("Weight of 100 %(w_fruit)s, g") % words_of(instance.crop)
        if not CROPS[instance.crop].is_fruit:
            del self.fields["ready_from"], self.fields["overripe_from"]

    def save(self, commit: bool = True) -> Cultivar:
        if "hundred_g" in self.changed_data:
            hundred_g = self.cleaned_data["hundred_g"]
            self.instance.weight_g, self.instance.weight_is_farms_own = hundred_g and hundred_g / 100, bool(hundred_g)
        return super().save(commit)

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
    tree = forms.CharField(widget=forms.TextInput({"list": "trees-to-count", "size": 10, "autocomplete": "off"}))
    fruit = CountField(min_value=0, max_value=MOST_FRUIT)
    quadrat_m2 = forms.FloatField(label=_("Quadrat, m²"), min_value=LEAST_M2, max_value=MOST_M2)
    section_m2 = forms.FloatField(label=_("Whole section, m²"), min_value=LEAST_M2, max_value=MOST_M2)
    counted_on = forms.DateField(label=_("Counted on"), widget=DAY)

    def __init__(self, data: Any, block: Block) -> None:
        last = HandCount.objects.filter(tree__block=block).order_by("updated_at").last()
        super().__init__(data, initial={"counted_on": block.farm.today(), **(last.measurements if last else {})})
        words, by_quadrat = words_of(block.crop), CROPS[block.crop].by_quadrat
        self.fields["tree"].label = words["W_tree"]
        self.fields["fruit"].label = (
            _("%(W_fruit)s in the quadrat") if by_quadrat else _("%(W_fruit)s on the whole %(w_tree)s")
        ) % words
        if not by_quadrat:
            del self.fields["quadrat_m2"], self.fields["section_m2"]


class RunDayForm(forms.Form):
    day = forms.DateField(label=_("Day of the photos"), widget=DAY)


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name", "role"]


class ModelForm(forms.Form):
    file = forms.FileField(label=_("Model file"))


class TrackForm(forms.Form):
    file = forms.FileField(label=_("GPX or NMEA track, or frames.csv"))


class RunRigForm(forms.Form):
    def __init__(self, data: Any, run: Run) -> None:
        super().__init__(data, initial={"rig": run.rig_id})
        self.fields["rig"] = forms.ModelChoiceField(
            run.farm.rigs, label=_("Rig"), required=False, empty_label=_("None")
        )


class PassForm(forms.Form):
    clock_ahead_s = Pass._meta.get_field("clock_ahead_s").formfield(min_value=-4e9, max_value=4e9)
    row = forms.CharField(
        label=_("Row"), required=False, help_text=_("If it is of one row, and the GPS can't tell which.")
    )
    first_tree = forms.CharField(
        label=_("First tree"), required=False, help_text=_("To place it by order along that tree's row, with no GPS.")
    )
    last_tree = forms.CharField(label=_("Last tree"), required=False, help_text=_("If it is not the row's far end."))

    def __init__(self, data: Any, of_pass: Pass) -> None:
        first, last = (tree and tree.label for tree in (of_pass.first_tree, of_pass.last_tree))
        said = {"clock_ahead_s": of_pass.clock_ahead_s, "row": of_pass.row, "first_tree": first, "last_tree": last}
        super().__init__(data, initial=said)


class RigForm(forms.ModelForm[Rig]):
    class Meta:
        model = Rig
        fields = ["name"]


CameraForms: Any = forms.inlineformset_factory(Rig, Camera, fields=CAMERA_FIELDS, extra=2, max_num=MOST_CAMERAS)
