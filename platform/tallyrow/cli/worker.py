"""`tallyrow worker`"""

import os
import warnings

import click

from detection.batch import cores
from detection.errors import BadInput
from tallyrow.django_setup import set_up


@click.command()
@click.option("--processes", type=click.IntRange(1), envvar="TALLYROW_WORKERS", help="[default: one a core, up to 16]")
@click.option("--check", is_flag=True, help="Only say whether this machine's workers are alive.")
def worker(processes: int | None, check: bool) -> None:
    """Run only the workers, on the database and broker at DATABASE_URL and REDIS_URL."""
    set_up()
    from orchards.broker import broker
    from tallyrow import health
    from tallyrow.celery_app import app
    from tallyrow.servers.broker import why_unreachable
    from tallyrow.servers.database import require_this_release

    if check:
        if why_unreachable() or not broker.exists(health.THIS_WORKER):
            raise BadInput(f"No worker on this machine has reported to the broker in {health.ALIVE_FOR_S} s.")
        return
    require_this_release()
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    warnings.filterwarnings(
        "ignore", "You're running the worker with superuser", append=False
    )  # messages are only JSON
    options = [f"--concurrency={processes or min(cores(), 16)}", "--without-gossip", "--without-mingle"]
    app.start(["--quiet", "worker", *options, "--heartbeat-interval=2"])
