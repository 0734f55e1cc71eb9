"""Files on a local disk, kept through a power cut."""

import errno
import os
import shutil
import tempfile
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage


class DurableStorage(FileSystemStorage):
    """A saved file is whole and on the disk, or absent. Names are hashes, so saving twice is harmless."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: "File[bytes]") -> str:
        require_room(Path(self.location), content.size)
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines(content.chunks(1 << 22))
                file.flush()
                os.fsync(descriptor)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
        for folder in path.parents[: len(Path(name).parts)]:
            sync_folder(folder)
        return name


def require_room(folder: Path, size_bytes: int) -> None:
    if shutil.disk_usage(folder).free - size_bytes < settings.KEEP_FREE_BYTES:
        raise OSError(errno.ENOSPC, f"Under {settings.KEEP_FREE_BYTES / 1e6:.0f} MB would be left free", str(folder))


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
