"""PostgreSQL: our own on a private socket, unless DATABASE_URL names another."""

import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from detection.errors import BadInput
from orchards.models import Block
from orchards.register.revisions import revise
from tallyrow.home import Home
from tallyrow.servers import programs
from tallyrow.servers.account import as_account, make_private
from tallyrow.servers.parts import Parts, parts_of, wait_for


def start(parts: Parts) -> None:
    """Start it if it is ours to start, and bring its tables up to date."""
    if not os.environ.get("DATABASE_URL"):
        start_embedded(parts)
    migrate()


def start_embedded(parts: Parts) -> None:
    home = parts.home
    make_private(home.database)
    make_private(home.sockets)
    commands, cluster = programs.installed(home), home.database / "17"
    if not cluster.exists():
        create_cluster(commands, cluster)
    # We hold the lock that every earlier server held, so these are stale, even if their process number is in use again.
    for stale in (cluster / "postmaster.pid", *home.sockets.glob(".s.PGSQL.*")):
        stale.unlink(missing_ok=True)
    options = [
        "-c",
        "listen_addresses=",
        "-c",
        f'unix_socket_directories="{home.sockets}"',
        "-c",
        "jit=off",
        "-p",
        "5432",
    ]
    command: list[str | Path] = [commands / "postgres", "-D", cluster, *options]
    parts.start("database", command, stop_signal=signal.SIGINT, to_log=True, env={"LC_ALL": "C"}, **as_account())
    parts.stopping.callback(connection.close)
    parts.wait_for("the database", answers)


def create_cluster(commands: Path, cluster: Path) -> None:
    """Under another name first, so that a start cut short leaves no half of one."""
    draft = cluster.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    options = ["--username=tallyrow", "--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--data-checksums"]
    options += ["--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
    done = subprocess.run(
        [commands / "initdb", draft, *options], capture_output=True, text=True, env={"TZ": "UTC"}, **as_account()
    )
    if done.returncode:
        raise BadInput(f"Creating the database failed: {' '.join(done.stderr.split())}")
    draft.rename(cluster)


def answers() -> bool:
    try:
        connection.ensure_connection()
    except OperationalError:
        return False
    return True


def migrate() -> None:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise BadInput(f"The database can't be reached: {str(error).splitlines()[0]}") from error
    if not is_migrated():
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def forget_kept_figures() -> None:
    """Another release may work them out differently. The workers then do so."""
    revise(Block.objects.all())


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


@contextmanager
def available() -> Iterator[None]:
    """For a short command: the database that `up` is running, or else one started for the while."""
    home: Home = settings.HOME
    with parts_of(home) as parts:
        if parts:
            start(parts)
        else:
            wait_for("`tallyrow up` to start the database", lambda: answers() and is_migrated())
        yield
