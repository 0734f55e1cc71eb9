"""`tallyrow doctor`"""

import json
import os

import click

from detection.errors import BadInput
from tallyrow.cli.options import json_option
from tallyrow.django_setup import set_up


@click.command()
@click.option("--quick", is_flag=True, help="Check stored files by their size, without reading them.")
@json_option
def doctor(quick: bool, as_json: bool) -> None:
    """Check the set-up, and every stored file against the database. It changes nothing."""
    set_up()
    from django.conf import settings

    from tallyrow import doctor
    from tallyrow.servers import database, schema
    from tallyrow.servers.parts import parts_of

    findings = list(doctor.of_this_machine())
    try:
        if not os.environ.get("DATABASE_URL") and not settings.HOME.database.exists():
            raise BadInput(f"{settings.HOME.path} holds no database. Is TALLYROW_HOME right? `tallyrow up` makes one.")
        with parts_of(settings.HOME) as parts:
            database.connect(parts)
            if not schema.is_migrated():
                raise BadInput("The tables are an earlier release's. Start `tallyrow up`, or run `tallyrow migrate`.")
            if not parts or os.environ.get("REDIS_URL"):
                findings += doctor.of_the_services()
            findings += [*doctor.of_the_database(), *doctor.of_the_files(quick=quick)]
    except (BadInput, OSError) as error:
        findings.append(doctor.Finding(True, str(error)))
    lines = (f"{'FAULT' if finding.is_fault else 'ok':5}  {finding.text}" for finding in findings)
    click.echo(json.dumps({"findings": [one._asdict() for one in findings]}) if as_json else "\n".join(lines))
    if faults := [finding.text for finding in findings if finding.is_fault]:
        raise BadInput(f"Faults found: {len(faults)}. The first: {faults[0]}")
