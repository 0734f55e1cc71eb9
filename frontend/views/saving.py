"""Handing a form to a service."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest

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


def valid(form: BaseForm) -> dict[str, Any]:
    """Its values, for a form that is not shown again."""
    if not form.is_valid():
        raise Refused(" ".join(str(error) for errors in form.errors.values() for error in errors))
    return form.cleaned_data


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    """On the next page."""
    try:
        yield
    except Refused as error:
        messages.error(request, str(error))
