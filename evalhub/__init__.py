"""The ways in: pages and commands, with settings and accounts."""

import os

# The arrays are small, so NumPy's threads would cost more than they save.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
