"""The folder that holds one installation's data."""

import fcntl
import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from detection.errors import BadInput

LONGEST_SOCKET_FOLDER = 85  # a Unix socket's whole path has 107 bytes at most


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def from_environment(cls) -> Self:
        # PostgreSQL won't run as root, and the account that runs it can't enter root's own folder.
        default = "/var/lib/tallyrow" if os.geteuid() == 0 else "~/.local/share/tallyrow"
        return cls(Path(os.environ.get("TALLYROW_HOME") or default).expanduser().resolve())

    @property
    def files(self) -> Path:
        return self.path / "files"

    @property
    def incoming(self) -> Path:
        """Large uploads wait here while they arrive."""
        return self.path / "incoming"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def database(self) -> Path:
        return self.path / "database"

    @property
    def backups(self) -> Path:
        """Those made before upgrades."""
        return self.path / "backups"

    @property
    def programs(self) -> Path:
        return (self.path / "programs").resolve()  # homes can share them by a link

    @property
    def sockets(self) -> Path:
        inside = self.path / "sockets"
        if len(bytes(inside)) <= LONGEST_SOCKET_FOLDER and not set(str(inside)) & set(',"?#%'):
            return inside
        return Path("/tmp") / f"tallyrow-{hashlib.sha256(bytes(self.path)).hexdigest()[:16]}"

    def create(self) -> None:
        """Others may pass through the home, as the database's account must, but can read none of its data."""
        try:
            self.path.mkdir(0o711, parents=True, exist_ok=True)
            for folder in (self.files, self.incoming, self.logs):
                folder.mkdir(0o700, exist_ok=True)
        except OSError as error:
            raise BadInput(f"TALLYROW_HOME can't be used: {error.filename}: {error.strerror}.") from error

    def secret_key(self) -> str:
        """Made once. Of several processes that start together, all get the first one's."""
        file = self.path / "secret-key"
        if not file.exists():
            with tempfile.NamedTemporaryFile("w", dir=self.path) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.fsync(draft.fileno())
                os.link(draft.name, file)
        return file.read_text()

    def replace_secret_key(self, key: bytes) -> None:
        with tempfile.NamedTemporaryFile(dir=self.path, delete=False) as draft:
            draft.write(key)
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(self.path / "secret-key")

    def lock(self, name: str) -> IO[bytes] | None:
        """An open file that holds the lock, or None if it is taken. The system frees it however its holders end."""
        file = os.fdopen(os.open(self.path / f"{name}.lock", os.O_CREAT | os.O_RDWR, 0o600), "r+b")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            return None
        return file
