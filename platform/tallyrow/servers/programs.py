"""PostgreSQL and Valkey, installed from conda-forge on the first start."""

import asyncio
import os
import shutil
from pathlib import Path

import click

from detection.errors import BadInput
from tallyrow.home import Home

PACKAGES = ["postgresql 17.*", "valkey-server >=8"]  # another major version of PostgreSQL can't open the data


def installed(home: Home) -> Path:
    """The folder of their commands."""
    marker = home.programs / "installed"
    if not marker.exists() or marker.read_text() != str(home.programs):  # programs hold their own path
        click.echo("Installing PostgreSQL and Valkey from conda-forge (first start only)...", err=True)
        shutil.rmtree(home.programs, ignore_errors=True)
        os.umask(0o022)  # the database's account must be able to run them; private folders set their own mode
        try:
            asyncio.run(install(home.programs, PACKAGES))
        except Exception as error:  # rattler's errors share no other base
            cause = " ".join(str(error).split())[:200]
            raise BadInput(
                f"The first start downloads PostgreSQL and Valkey from conda-forge, and that failed ({cause}). "
                "Connect to the internet once, or set DATABASE_URL and REDIS_URL to servers of your own."
            ) from error
        os.sync()
        marker.write_text(str(home.programs))
    return home.programs / "bin"


async def install(folder: Path, packages: list[str]) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, folder, show_progress=False, execute_link_scripts=False)
