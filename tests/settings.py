"""The product's own settings, on a throwaway home."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

for name in [name for name in os.environ if name.startswith("TALLYROW_") and name != "TALLYROW_TEST_DATA"]:
    del os.environ[name]
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of a hundred commands would compile the source again
for name in ("DATABASE_URL", "REDIS_URL"):  # tests never touch a developer's own servers
    os.environ.pop(name, None)
if "PYTEST_XDIST_WORKER" not in os.environ:  # the others inherit it
    os.environ["TESTS_SCRATCH"] = tempfile.mkdtemp(prefix="tallyrow-tests-")
    atexit.register(shutil.rmtree, os.environ["TESTS_SCRATCH"], ignore_errors=True)
SCRATCH = Path(os.environ["TESTS_SCRATCH"])
SCRATCH.chmod(0o755)  # the database may run as another user
os.environ["TALLYROW_HOME"] = str(SCRATCH / f"home-{os.getpid()}")

from tallyrow.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
