"""The real settings, on a throwaway workspace, with a database file that threads can share."""

import atexit
import os
import shutil
import tempfile

# A team's real database, broker or bucket is never used by accident.
for name in [name for name in os.environ if name.startswith(("EVALHUB_", "CELERY_", "REDIS_URL"))]:
    del os.environ[name]
os.environ["EVALHUB_HOME"] = tempfile.mkdtemp(prefix="evalhub-tests-")
atexit.register(shutil.rmtree, os.environ["EVALHUB_HOME"], ignore_errors=True)
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")

from evalhub.settings import *  # noqa: F403
from evalhub.settings import DATABASES, WORKSPACE

if not os.environ.pop("DATABASE_URL"):
    DATABASES["default"]["TEST"] = {"NAME": str(WORKSPACE / "test.sqlite3")}
SECRET_KEY = "fixed, since generated cases depend on it"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # Quick, for tests alone.
