"""`tallyrow password`"""

import click

from detection.errors import BadInput
from tallyrow.django_setup import set_up


@click.command()
@click.argument("user")
def password(user: str) -> None:
    """Print a link with which USER chooses a new password. It works once, for three days."""
    set_up()
    from django.contrib.auth.models import User

    from orchards.farms.people import reset_path
    from tallyrow.servers import database
    from tallyrow.welcome import site

    with database.available():
        if not (account := User.objects.filter(username__iexact=user).first()):
            raise BadInput(f"No account is named {user!r}.")
        click.echo(site() + reset_path(account))
