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
SCRATCH = Path(tempfile.mkdtemp(prefix="tallyrow-tests-"))
SCRATCH.chmod(0o755)  # the database may run as another user
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)
os.environ["TALLYROW_HOME"] = str(SCRATCH / "home")

from tallyrow.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
