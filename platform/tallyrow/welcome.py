"""The way in to a new installation, which has no password."""

import click
from django.conf import settings

from orchards.farms.accounts import invite_first_account


def site() -> str:
    """For a command that doesn't know where the server listens."""
    return settings.PUBLIC_URL or "http://127.0.0.1:8000"


def print_first_link(url: str) -> None:
    if secret := invite_first_account():
        # Not by `reverse`, which would load every page for this one line.
        click.echo(f"Make the first account with this link, which works once:\n\n    {url}/join/{secret}/\n")
