"""How near `evalhub run` comes to the ideal rate on SQLite, and what a repeat costs.

    python -m benchmarks.calls

The rate is taken at the server, from its first call's arrival to its last answer. The cases are
text, so no drawing is scored.
"""

import json
import math
import resource
import sys
import tempfile
import time
from pathlib import Path

from tests.model_server import Call, ModelServer
from tests.workspaces import Workspace

CALLS, DELAY_S, CAP = 2000, 0.5, 64
TARGET = 0.9
CONFIG = """
[providers.local]
kind = "{kind}"
base_url = "{url}"
max_concurrency = {cap}

[models.fast]
provider = "local"
snapshot = "simulated"
"""


def measure(kind: str, folder: Path) -> bool:
    arrivals: list[float] = []

    def reply(call: Call) -> str:
        arrivals.append(time.monotonic())
        return "The capital of France is Paris."

    workspace = Workspace(folder, DATABASE_URL="")
    cases = [
        {"case": f"c{n}", "prompt": f"Question {n}", "expect": {"exact": "Paris"}}
        for n in range(CALLS)
    ]
    workspace.run("import", "cases", workspace.write("cases.jsonl", cases), "--set", "core")
    workspace.run("set", "publish", "core")

    def run() -> str:
        started, before = time.monotonic(), _cpu_s()
        done = workspace.run("run", "--set", "core", "--model", "fast", "--json")
        assert json.loads(done.stdout)[0]["outputs"] == CALLS
        return f"{time.monotonic() - started:.1f} s in all, {_cpu_s() - before:.1f} s of CPU"

    with ModelServer(reply, delay=DELAY_S) as server:
        config = folder / "evalhub.toml"
        config.write_text(CONFIG.format(kind=kind, url=server.url, cap=CAP))
        first = run()
        made, seconds = len(arrivals), arrivals[-1] + DELAY_S - arrivals[0]
        # Under another name, so that the cache answers, and not the finished run.
        config.write_text(config.read_text().replace("[models.fast]", "[models.again]"))
        started = time.monotonic()
        [repeat] = workspace.json("run", "--set", "core", "--model", "again")
        cached, repeat_s = repeat["from_cache"], time.monotonic() - started
    share = CALLS * DELAY_S / CAP / seconds
    best = CALLS / CAP / math.ceil(CALLS / CAP)
    print(f"{kind}: {made:,} calls in {seconds:.1f} s, at most {server.peak} at once")
    print(f"  {share:.1%} of the ideal rate (whole rounds allow {best:.1%})")
    print(f"  the command, with its start-up: {first}")
    print(f"  a repeat: {len(arrivals) - made} calls, {cached:,} cached, {repeat_s:.1f} s")
    return share >= TARGET and len(arrivals) == CALLS and server.peak <= CAP


def _cpu_s() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main() -> None:
    met = []
    for kind in sys.argv[1:] or ("openai", "anthropic"):
        with tempfile.TemporaryDirectory() as folder:
            met.append(measure(kind, Path(folder)))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
