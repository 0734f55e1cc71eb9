"""Valkey on a private socket, unless REDIS_URL names another server."""

import os
from pathlib import Path

from redis import RedisError

from detection.errors import BadInput
from orchards.broker import broker
from tallyrow.servers import programs
from tallyrow.servers.account import as_account, make_private
from tallyrow.servers.parts import Parts


def start(parts: Parts) -> None:
    if os.environ.get("REDIS_URL"):
        if problem := why_unreachable():
            raise BadInput(f"The broker at REDIS_URL can't be reached: {problem}")
        return
    sockets = parts.home.sockets
    make_private(sockets)
    # It keeps nothing on disk: its messages only wake workers, and the database knows what is left to do.
    options: list[str | Path] = ["--port", "0", "--unixsocket", sockets / "broker", "--save", "", "--dir", sockets]
    command = [programs.installed(parts.home) / "valkey-server", *options]
    parts.start("broker", command, to_log=True, env={"LC_ALL": "C"}, **as_account())
    parts.wait_for("the broker", lambda: not why_unreachable())


def why_unreachable() -> str:
    try:
        broker.ping()
    except RedisError as error:
        return str(error)
    return ""
