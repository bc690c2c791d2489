"""Starting one of our modules in a fresh interpreter, which inherits no connection or lock."""

import os
import subprocess
import sys
from collections.abc import Mapping
from typing import Any


def start(
    module: str, *arguments: str, environment: Mapping[str, str] = {}, **options: Any
) -> "subprocess.Popen[bytes]":
    """With pipes to and from it. It finds modules where this process does."""
    paths = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, **environment, **paths},
        **options,
    )
