"""`tallyrow farm`"""

import json

import click

from detection.errors import BadInput
from tallyrow.cli.options import json_option
from tallyrow.django_setup import set_up


@click.group()
def farm() -> None:
    """Farms on this installation."""


@farm.command()
@click.argument("name")
@click.option("--owner", required=True, help="The owner's user name. A new one gets an account.")
@click.option("--time-zone", default="UTC", help="Such as Asia/Shanghai; photos' times are read in it.")
@click.option("--season-start", default=1, type=click.IntRange(1, 12), help="The month in which a season starts.")
@json_option
def create(name: str, owner: str, time_zone: str, season_start: int, as_json: bool) -> None:
    """Add a farm and its owner, and print the owner's password and API token."""
    set_up()
    from django.core.exceptions import ValidationError

    from orchards.farms.accounts import create_farm_and_owner
    from orchards.models import Farm
    from tallyrow.servers import database

    with database.available():
        try:
            made = create_farm_and_owner(
                farm=Farm(name=name.strip(), time_zone=time_zone, season_start_month=season_start), username=owner
            )
        except ValidationError as error:
            raise BadInput(
                "; ".join(f"{field}: {' '.join(problems)}" for field, problems in error.message_dict.items())
            ) from error
    if as_json:
        click.echo(json.dumps(made._asdict()))
    else:
        click.echo(f"User name: {made.username}\nPassword:  {made.password or '(as before)'}\nAPI token: {made.token}")
        click.echo("They are shown only this once.")
