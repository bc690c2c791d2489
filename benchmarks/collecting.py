"""Time and peak memory of collecting from a generated chat log, each size in a new process.

A third of the rows ask after an order, a third hold an e-mail address and a phone number, and
all but the orders are distinct.

python benchmarks/collecting.py [ROWS...]
"""

import json
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from scoring.traffic.collect import collect
from scoring.traffic.options import Mapping, Options

WORDS = ["draw", "explain", "red", "fox", "bridge", "under", "the", "a", "small", "map", "with"]


def write_log(path, rows):
    chance = random.Random(0)
    with path.open("w") as log:
        for row in range(rows):
            words = " ".join(chance.choices(WORDS, k=20))
            contact = f"{words}. I am user{row}@example.com, 415-555-{row % 10_000:04}."
            text = (f"Where is my order {row}?", words, contact)[row % 3]
            record = {"messages": [{"role": "user", "content": text}], "reply": words}
            print(json.dumps(record | {"scenario": f"s{int(chance.expovariate(0.3))}"}), file=log)


def measure(path):
    start = time.perf_counter()
    found = collect(path, Options(Mapping("messages", "reply", scenario="scenario"), size=1000))
    usage = resource.getrusage(resource.RUSAGE_SELF)
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return (
        f"{found.rows:,} rows ({path.stat().st_size / 1e6:.0f} MB), {found.distinct:,} distinct: "
        f"{time.perf_counter() - start:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, "
        f"peak {peak:.0f} MB"
    )


if __name__ == "__main__":
    for rows in map(int, sys.argv[1:] or (100_000, 1_000_000)):
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as process:
            write_log(Path(folder, "log.jsonl"), rows)
            print(process.submit(measure, Path(folder, "log.jsonl")).result(), flush=True)
