"""Handing a form to a service."""

from collections.abc import Callable

from django.forms import BaseForm

from orchards.errors import Refused


def saved(form: BaseForm, save: Callable[[], object]) -> bool:
    """False if the form is not valid or the service refuses, which then shows on the form."""
    if not form.is_valid():
        return False
    try:
        save()
    except Refused as error:
        form.add_error(error.field if error.field in form.fields else None, str(error))
    return not form.errors
