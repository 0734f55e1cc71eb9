"""Who runs the database and the broker."""

import os
import pwd
import subprocess
from pathlib import Path
from typing import Any

from detection.errors import BadInput

SYSTEM_ACCOUNT = "tallyrow"


def account() -> pwd.struct_passwd:
    """We do, unless we are root, which PostgreSQL refuses. Then it is an account that does nothing else."""
    if os.geteuid():
        return pwd.getpwuid(os.geteuid())
    try:
        return pwd.getpwnam(SYSTEM_ACCOUNT)
    except KeyError:
        command = ["useradd", "--system", "--no-create-home", "--shell", "/usr/sbin/nologin", SYSTEM_ACCOUNT]
        try:
            subprocess.run(command, check=True, capture_output=True, env={"PATH": "/usr/sbin:/sbin:/usr/bin:/bin"})
        except (OSError, subprocess.CalledProcessError) as error:
            raise BadInput(
                f"PostgreSQL won't run as root, and adding an account for it failed. Run: {' '.join(command)}"
            ) from error
        return pwd.getpwnam(SYSTEM_ACCOUNT)


def as_account() -> dict[str, Any]:
    """Arguments for `subprocess`."""
    user = account()
    return {"cwd": "/"} | ({} if os.geteuid() else {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []})


def make_private(folder: Path) -> None:
    """A folder that only the account can enter."""
    user = account()
    folder.mkdir(0o700, exist_ok=True)
    if folder.is_symlink() or folder.stat().st_uid not in (user.pw_uid, os.geteuid()):
        raise BadInput(f"{folder} belongs to another user. Start Tallyrow as the user who made it.")
    os.chown(folder, user.pw_uid, -1)
    folder.chmod(0o700)
    if subprocess.run(["test", "-w", folder], **as_account()).returncode:
        raise BadInput(
            f"The database runs as the user {user.pw_name!r}, who may not enter {folder.parent}. "
            "Set TALLYROW_HOME to a folder outside private ones, such as /var/lib/tallyrow."
        )
