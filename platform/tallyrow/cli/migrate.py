"""`tallyrow migrate`"""

import click

from tallyrow.django_setup import set_up


@click.command()
def migrate() -> None:
    """Bring the database's tables up to date, and print the link for the first account. `up` does both itself."""
    set_up()
    from orchards.harvest import kept
    from tallyrow import welcome
    from tallyrow.servers import database

    with database.available():
        kept.have_workers_catch_up()
        welcome.print_first_link(welcome.site())
