"""What the scorecard costs beside a bare render, and how it scales with cores.

"Bare" is one call of resvg_py.svg_to_bytes on the SVG, already cut out of its reply, to a PNG of
512 px on white. The scorecard starts from the whole reply, and makes that PNG too. Both run in
this process, in turns, and only on drawings that the bare call can draw.

python benchmarks/scorecard_speed.py OUTPUTS... [--only cost|cores] [--repeat N]
"""

import argparse
import os
import statistics
import time
from pathlib import Path

import resvg_py

from scoring.formats.outputs import read_outputs
from scoring.probes.drawings import draw
from scoring.probes.generate import generate
from scoring.svg.reply import read_reply
from scoring.svg.scorecard.batch import Task, score_all
from scoring.svg.scorecard.score import score


def bare(source):
    return resvg_py.svg_to_bytes(source, width=512, height=512, dpi=96, background="white")


def cpu_seconds(function, *arguments):
    start = time.thread_time()
    function(*arguments)
    return time.thread_time() - start


def timings(tasks):
    for task in tasks:
        source = read_reply(task.reply).source
        try:
            yield source, cpu_seconds(bare, source), cpu_seconds(score, task.reply, task.expect)
        except ValueError:
            continue


def report(name, timed):
    if not timed:
        return
    plain, whole = (1000 * statistics.fmean(each[i] for each in timed) for i in (1, 2))
    median = statistics.median(each[2] / each[1] for each in timed)
    print(
        f"{name}: {len(timed)} drawings, bare {plain:.1f} ms, scorecard {whole:.1f} ms: "
        f"{whole / plain:.2f}x (median drawing {median:.2f}x, "
        f"slowest {max(each[2] for each in timed):.1f} s)"
    )


def cost(tasks):
    list(timings(tasks[:20]))  # Warm both up.
    timed = list(timings(tasks))
    report("All", timed)
    report("Without filters", [each for each in timed if "<filter" not in each[0]])
    probes = [Task(draw(case, seed=1).reply, case["expect"]) for case in generate(60, 1)]
    report("Probes, with every expectation", list(timings(probes)))


def cores(tasks):
    """Through `score_all`, with the workers' start. This needs a quiet machine."""
    walls = []
    for workers in (1, 2):
        start, cpu = time.perf_counter(), sum(os.times()[:4])
        count = sum(1 for _ in score_all(tasks, workers=workers))
        walls.append(time.perf_counter() - start)
        cpu = sum(os.times()[:4]) - cpu
        print(f"{workers} worker(s): {count} outputs in {walls[-1]:.1f} s, {cpu:.1f} s of CPU")
    print(f"Two cores: {walls[0] / walls[1]:.2f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outputs", nargs="+", type=Path)
    parser.add_argument("--only", choices=["cost", "cores"])
    parser.add_argument("--repeat", type=int, default=1)
    options = parser.parse_args()
    rows = (row for path in options.outputs for row in read_outputs(path, need_prompts=False))
    tasks = [Task(row.output, row.expect) for row in rows] * options.repeat
    if options.only != "cores":
        cost(tasks)
    if options.only != "cost":
        cores(tasks)


if __name__ == "__main__":
    main()
