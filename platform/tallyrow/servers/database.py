"""PostgreSQL: our own on a private socket, unless DATABASE_URL names another."""

import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import OperationalError, connection

from detection.errors import BadInput
from tallyrow.home import Home
from tallyrow.servers import programs
from tallyrow.servers.account import as_account, make_private
from tallyrow.servers.parts import Parts, parts_of, wait_for
from tallyrow.servers.schema import is_migrated, migrate


def start(parts: Parts) -> None:
    """Start it if it is ours to start, and bring its tables up to date."""
    connect(parts)
    migrate()


def connect(parts: Parts | None) -> None:
    if parts and not os.environ.get("DATABASE_URL"):
        start_embedded(parts)
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise BadInput(f"The database can't be reached: {str(error).splitlines()[0]}") from error


def require_this_release() -> None:
    """For a server, which outlives a database that is away."""
    if answers() and not is_migrated():
        raise BadInput("The database's tables are missing, or are an earlier release's. Run `tallyrow migrate`.")
    connection.close()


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
        "listen_addresses=",
        f'unix_socket_directories="{home.sockets}"',
        "port=5432",
        "jit=off",
        "max_connections=200",
    ]
    options += ["log_min_error_statement=panic", "log_error_verbosity=terse"]  # statements hold secrets
    command: list[str | Path] = [commands / "postgres", "-D", cluster, *(f"--{option}" for option in options)]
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


@contextmanager
def available() -> Iterator[None]:
    """For a short command: the database that `up` is running, or else one started for the while."""
    home: Home = settings.HOME
    with parts_of(home) as parts:
        if parts:
            start(parts)
        else:
            if os.environ.get("DATABASE_URL"):  # which `up` does not start, so there is nothing to wait for
                connect(None)
            wait_for("`tallyrow up` to start the database", lambda: answers() and is_migrated())
        yield
