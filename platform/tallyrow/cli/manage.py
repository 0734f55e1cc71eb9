"""`tallyrow manage`"""

import click
from django.core.management import execute_from_command_line

from tallyrow.django_setup import set_up


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run one of Django's commands on this installation's database."""
    set_up()
    from tallyrow.servers import database

    with database.available():
        execute_from_command_line(["tallyrow manage", *arguments])
