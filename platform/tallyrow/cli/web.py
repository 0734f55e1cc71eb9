"""`tallyrow web`"""

import os
import socket
from typing import Any

import click
from django.conf import settings
from gunicorn.app.base import BaseApplication

from detection.batch import cores
from tallyrow.cli.options import host_option, port_option
from tallyrow.django_setup import set_up
from tallyrow.servers.address import Address, is_on_network


class Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, listener: socket.socket) -> None:
        self.options = {
            "bind": f"fd://{listener.detach()}",
            "worker_class": "gthread",
            "workers": min(cores(), 4),
            "threads": 8,
            "preload_app": True,
            "graceful_timeout": 3,
            "timeout": 120,
            "logconfig_dict": settings.LOGGING,
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        import cv2
        from django.core.handlers.wsgi import WSGIHandler

        import tallyrow.urls  # noqa: F401  (once, before the fork)
        from tallyrow.servers import database

        database.require_this_release()
        cv2.setNumThreads(0)
        return WSGIHandler()


@click.command()
@host_option
@port_option
@click.option("--socket", "descriptor", type=int, hidden=True, help="A listening socket inherited from `up`.")
def web(host: str, port: int, descriptor: int | None) -> None:
    """Run only the web server, on the database and broker at DATABASE_URL and REDIS_URL."""
    listener = Address(host, port).listen() if descriptor is None else socket.socket(fileno=descriptor)
    if is_on_network(listener):
        os.environ["TALLYROW_ON_NETWORK"] = "1"
    set_up()
    Gunicorn(listener).run()
