"""Numbers as people type them, read as a table's cells are."""

import re
from typing import Any

from django import forms
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext as _

from orchards.core.tables import cells

DAY = forms.DateInput({"type": "date"}, "%Y-%m-%d")


class CountField(forms.IntegerField):
    widget = forms.TextInput({"inputmode": "numeric", "size": 8, "autocomplete": "off"})

    def to_python(self, value: Any) -> int | None:
        text = str(value if value is not None else "").strip()
        return super().to_python(round(cells.count(text)) if cells.GROUPED.fullmatch(text) and len(text) < 12 else text)


class NumberField(forms.FloatField):
    widget = forms.TextInput({"inputmode": "decimal", "size": 8, "autocomplete": "off"})

    def to_python(self, value: Any) -> Any:
        text = str(value if value is not None else "").strip()
        if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
            raise forms.ValidationError(_("Is that thousands or decimals? Write it as 1200, or as 1.2."))
        try:
            return cells.number(text) if text else None
        except ValueError as error:
            raise forms.ValidationError(_("Enter a number.")) from error


class CountsField(forms.CharField):
    widget = forms.TextInput({"placeholder": "12 8 15 …", "size": 24, "autocomplete": "off"})

    def to_python(self, value: Any) -> Any:
        counts = re.findall(r"[^\s,;，、]+", str(value or ""))
        if len(counts) > 1000 or not all(count.isdecimal() and len(count) <= 3 for count in counts):
            raise forms.ValidationError(_("Enter whole numbers under 1,000, with spaces between them."))
        return list(map(int, counts))


def typed(field: "models.Field[Any, Any]", **options: Any) -> Any:
    """The form field for a model's."""
    if isinstance(field, ArrayField):
        return CountsField(label=field.verbose_name.capitalize())
    if isinstance(field, models.DateField):
        return field.formfield(widget=DAY, **options)
    if isinstance(field, models.FloatField | models.IntegerField):
        options["form_class"] = NumberField if isinstance(field, models.FloatField) else CountField
    return field.formfield(**options)
