"""`tallyrow up`"""

import signal
import sys
import time
from contextlib import suppress

import click
import requests

from detection.errors import BadInput
from tallyrow.cli.options import host_option, port_option
from tallyrow.django_setup import set_up
from tallyrow.home import Home
from tallyrow.servers.address import Address
from tallyrow.servers.parts import Parts, parts_of

OURSELVES = [sys.executable, "-P", "-m", "tallyrow"]


@click.command()
@click.option("--demo", is_flag=True, help="Add a simulated farm to look around in.")
@host_option
@port_option
def up(demo: bool, host: str, port: int) -> None:
    """Start the database, broker, web server and workers, and stay until Ctrl-C. Data lives in TALLYROW_HOME."""
    home = Home.from_environment()
    home.create()
    for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if stop_signal != signal.SIGHUP or signal.getsignal(stop_signal) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop_signal, stop)
    with suppress(KeyboardInterrupt), parts_of(home) as parts:
        if parts is None:
            raise BadInput(f"Tallyrow is already running on {home.path}. Stop it first, or set another TALLYROW_HOME.")
        run(parts, Address(host, port), demo)


def stop(*_: object) -> None:
    """The first signal starts an orderly stop, which a second must not cut short."""
    for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop_signal, signal.SIG_IGN)
    raise KeyboardInterrupt


def run(parts: Parts, address: Address, with_demo: bool) -> None:
    listener = parts.stopping.enter_context(address.listen())  # callers wait here while the web server restarts
    set_up()
    from orchards.harvest import kept
    from tallyrow import demo, welcome
    from tallyrow.servers import broker, database

    for abandoned in parts.home.incoming.iterdir():
        abandoned.unlink()
    database.start(parts)
    kept.have_workers_catch_up()
    broker.start(parts)
    # Left to finish its job, an orphaned worker would wait for a database that is gone, and hold up the next start.
    parts.start("worker", [*OURSELVES, "worker"], orphan_signal=signal.SIGKILL)
    parts.start("web server", [*OURSELVES, "web", "--socket", str(listener.fileno())], keep_open=[listener.fileno()])
    parts.wait_for("the web server and a worker", lambda: is_healthy(address.local_url))
    demo_farm = demo.farm() if with_demo else None
    click.echo(f"Tallyrow is running at {address.public_url}, with its data in {parts.home.path}. Ctrl-C stops it.")
    welcome.print_first_link(address.public_url)
    if demo_farm:
        demo.fill(demo_farm, address.local_url)
        click.echo("The simulated demo farm is ready.")
    while True:
        parts.revive()
        time.sleep(0.2)


def is_healthy(url: str) -> bool:
    with suppress(requests.RequestException), requests.Session() as session:
        session.trust_env = False  # a proxy can't reach our loopback
        return session.get(f"{url}/healthz", timeout=2).ok
    return False
