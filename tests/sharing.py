"""What is slow to make is made by the first process that needs it, for them all."""

import fcntl
import os
import pickle

from django.conf import settings


def made_once(name, make):
    """`make` is given a folder that lasts until the tests end."""
    with (settings.SCRATCH / f"{name}.made").open("a+b") as kept:
        fcntl.flock(kept, fcntl.LOCK_EX)
        if not kept.seek(0, os.SEEK_END):
            (folder := settings.SCRATCH / name).mkdir(0o711, exist_ok=True)
            pickle.dump(make(folder), kept)
        kept.seek(0)
        return pickle.load(kept)
