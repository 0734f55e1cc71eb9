"""The way in to a new installation, which has no password."""

import click
from django.urls import reverse

from orchards.farms.accounts import invite_first_account


def print_first_link(url: str) -> None:
    if secret := invite_first_account():
        click.echo(
            f"Make the first account with this link, which works once:\n\n    {url}{reverse('join', args=[secret])}\n"
        )
