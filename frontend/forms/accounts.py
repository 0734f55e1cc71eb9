"""Signing in."""

from typing import Any

from django.contrib.auth.forms import AuthenticationForm
from django.forms import ValidationError

from orchards import rates
from orchards.errors import TooOften


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        """A try is counted first, so that many at once can't pass the limit, and given back if it is right."""
        assert self.request
        name, address = self.cleaned_data.get("username", "").casefold(), rates.address_of(self.request)
        tries = {
            rates.GUESSES: (name, address),
            rates.GUESSES_FROM_AN_ADDRESS: address,
            rates.GUESSES_AT_AN_ACCOUNT: name,
        }
        try:
            for rate, who in tries.items():
                rate.take(who)
        except TooOften as error:
            raise ValidationError(str(error), "too often") from error
        super().clean()
        for rate, who in tries.items() if self.get_user() else []:
            rate.give_back(who)
        return self.cleaned_data
