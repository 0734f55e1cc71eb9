"""Correcting a run."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from frontend.forms.fields import DAY
from orchards.models import (
    Camera,
    Pass,
    Rig,
    Run,
)
from orchards.runs.rigs import CAMERA_FIELDS, MOST_CAMERAS


class RunDayForm(forms.Form):
    day = forms.DateField(label=_("Day of the photos"), widget=DAY)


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


CameraForms: Any = forms.inlineformset_factory(Rig, Camera, fields=list(CAMERA_FIELDS), extra=2, max_num=MOST_CAMERAS)
