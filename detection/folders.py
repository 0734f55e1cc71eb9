"""Finding the photos among a user's files."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePath

from natsort import natsorted, ns

from detection.errors import BadInput

PHOTO_SUFFIXES = {
    ".jpg",
    ".jpeg",
    ".jpe",
    ".jfif",
    ".mpo",
    ".png",
    ".heic",
    ".heif",
    ".hif",
    ".webp",
    ".tif",
    ".tiff",
    ".bmp",
}
VIDEO_SUFFIXES = {".mp4", ".mov", ".m4v"}
LITTER = {"thumbs.db", "desktop.ini", "__macosx", "@eadir"}


def is_litter(name: PurePath) -> bool:
    """What operating systems and file servers leave beside photos."""
    return any(part.startswith(".") or part.lower() in LITTER for part in name.parts)


def printable(name: PurePath) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def files_in(paths: Iterable[Path]) -> dict[Path, PurePath]:
    """Each file once, in natural order, with a name that no other has: its path within the folder given."""
    files: dict[Path, PurePath] = {}
    for path in paths:
        if not path.exists():
            raise BadInput(f"{path} doesn't exist.")
        root, found = (path, path.rglob("*")) if path.is_dir() else (path.parent, [path])
        for file in natsorted(found, alg=ns.PATH | ns.IGNORECASE):
            if file.is_file() and not is_litter(file.relative_to(root)):
                files.setdefault(root.resolve() / file.relative_to(root), file.relative_to(root))
    if len(set(files.values())) < len(files):  # two cards may both hold IMG_0001.JPG
        shared = next(parent for parent in next(iter(files)).parents if all(f.is_relative_to(parent) for f in files))
        return {file: file.relative_to(shared) for file in files}
    return files
