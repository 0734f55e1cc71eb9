"""The `tallyrow` command. Each subcommand is a module here, imported only when it is called."""

import os
import sys
from importlib import import_module

import click

from detection.errors import BadInput
from tallyrow.memory import collect_seldom, keep_buffers

COMMANDS = {
    "up": "Start everything: database, broker, web server and workers.",
    "farm": "Add a farm and its owner.",
    "password": "Print a link with which someone chooses a new password.",
    "backup": "Write one archive of all that is stored.",
    "restore": "Restore such an archive into an empty home.",
    "doctor": "Check the set-up and the stored files.",
    "sync": "Send a folder from the vehicle, as one run.",
    "onboard": "Count on the vehicle, with a live page and no server.",
    "detect": "Find fruit in photos.",
    "count": "Count each fruit once in a video, or in overlapping photos.",
    "sample": "Choose the trees to count by hand.",
    "estimate": "Estimate fruit per block from camera and hand counts.",
    "evaluate": "Score a detector on labelled photos.",
    "train": "Fit a detector to your labelled photos.",
    "migrate": "Prepare a database that runs elsewhere.",
    "web": "Run only the web server.",
    "worker": "Run only the workers.",
    "manage": "Run one of Django's commands.",
}


class Commands(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"tallyrow.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="tallyrow")
def tallyrow() -> None:
    """Know what an orchard will yield, and when to pick it."""


def main() -> None:
    """Any failure that a user can mend ends in one line."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # work is shared out by photo, and idle BLAS threads spin
    keep_buffers()
    collect_seldom()
    try:
        tallyrow(prog_name="tallyrow", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        sys.exit(error.format_message())
    except click.ClickException as error:
        sys.exit(f"tallyrow: {error.format_message()}")
    except BadInput as error:
        sys.exit(f"tallyrow: {error}")
    except OSError as error:
        sys.exit(f"tallyrow: {error.filename}: {error.strerror}." if error.filename else f"tallyrow: {error}")
    except ModuleNotFoundError as error:  # as on a vehicle that was set up only to send
        sys.exit(f"tallyrow: This needs {error.name}. In Tallyrow's folder, run: pip install -c requirements.txt .")
    except click.Abort:
        sys.exit(130)
