"""Time and memory of a backup and a restore at 100,000 outputs: `python -m benchmarks.backups`.

The data is simulated. With TEST_DATABASE_URL, it runs on that PostgreSQL server.
"""

import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

from tests.workspaces import Workspace

CASES, MODELS = 20_000, 5


def outputs():
    chance = random.Random(1).randrange
    for number in range(CASES * MODELS):
        case, model = divmod(number, MODELS)
        shapes = "".join(
            f'<circle cx="{chance(999)}" cy="{chance(999)}" r="{chance(99)}"/>' for _ in range(55)
        )
        drawing = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 999 999">{shapes}</svg>'
        yield {"prompt": f"Draw {case}.", "model": f"sim-{model}", "output": drawing}


def measure(workspace, *words):
    """In a small parent of its own, since a child's peak memory starts from its parent's."""
    start = time.monotonic()
    report = (
        "import os, sys; u = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)"
    )
    report += "; print(u[2].ru_utime + u[2].ru_stime, u[2].ru_maxrss); sys.exit(u[1] != 0)"
    command = workspace.command(*words)
    said = subprocess.check_output([command[0], "-c", report, *command], env=workspace.environment)
    cpu, peak = map(float, said.split())
    print(f"{words[0]}: {time.monotonic() - start:.1f} s, {cpu:.1f} s of CPU, {peak / 1000:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        source, target = Workspace(Path(scratch)), Workspace(Path(scratch) / "restored")
        source.run("import", "outputs", source.write("in.jsonl", outputs()), "--study", "simulated")
        file = Path(scratch) / "backup.zip"
        measure(source, "backup", file)
        measure(target, "restore", file)
        print(f"The file has {file.stat().st_size / 1e6:.0f} MB; {os.cpu_count()} cores.")
