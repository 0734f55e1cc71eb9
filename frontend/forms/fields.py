"""Numbers as people type them, read as a table's cells are."""

import re
from typing import Any

from django import forms
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.functional import lazy
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from frontend import units
from orchards.core.tables import cells

AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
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
        if AMBIGUOUS.fullmatch(text):
            raise forms.ValidationError(_("Is that thousands or decimals? Write it as 1200, or as 1.2."))
        try:
            return cells.number(text) if text else None
        except ValueError as error:
            raise forms.ValidationError(_("Enter a number.")) from error


class MeasureField(NumberField):
    """Typed and shown in the farm's unit of `kind`, mass or area, which its label then names."""

    def __init__(self, *, label: Any, kind: str = "mass", **options: Any) -> None:
        self.kind = kind
        super().__init__(
            label=lazy(lambda: _("%(label)s, %(unit)s") % {"label": label, "unit": self.unit.name}, str)(), **options
        )

    @property
    def unit(self) -> units.Unit:
        return getattr(units.current(), self.kind)

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, int | float):
            return value
        shown = f"{value / self.unit.size:.4f}".rstrip("0").rstrip(".")
        return shown + "0" * bool(AMBIGUOUS.fullmatch(shown))

    def to_python(self, value: Any) -> Any:
        return (number := super().to_python(value)) and number * self.unit.size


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
        return CountsField(label=capfirst(field.verbose_name))
    if isinstance(field, models.DateField):
        return field.formfield(widget=DAY, **options)
    if "kg" in field.name.split("_"):
        return field.formfield(form_class=MeasureField, **options)
    if isinstance(field, models.FloatField | models.IntegerField):
        options["form_class"] = NumberField if isinstance(field, models.FloatField) else CountField
    return field.formfield(**options)
