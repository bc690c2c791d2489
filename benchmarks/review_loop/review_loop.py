#!/usr/bin/env python3
"""Measure the human review loop of annotation apps the same way, on loopback."""

from __future__ import annotations

import argparse
import json
import math
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice, product
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import httpx
from common import DIMENSIONS, LEVELS, OVERLAP, App, AppError, Output, Reviewer, Scores, checked
from driver_evalhub import Evalhub
from driver_label_studio import LabelStudio
from driver_potato import Potato
from lxml import etree

APPS: dict[str, type[App]] = {"label-studio": LabelStudio, "potato": Potato, "evalhub": Evalhub}
WARM_UP = 5
SINGLE_RATINGS = 100
BROWSER_RATINGS = 30
RETRY_PAUSE = 0.1

Figures = dict[str, Any]


def is_drawing(text: str) -> bool:
    try:
        root = etree.fromstring(text.encode(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        return False
    return bool(root.tag == "{http://www.w3.org/2000/svg}svg" and "</svg>" in text)


def unique_copy(number: int, row: dict[str, str]) -> Output:
    head, end, tail = row["output"].rpartition("</svg>")
    drawing = f"{head}<!-- copy {number} -->{end}{tail}"
    return Output(f"{row['case']}-{number}", row["prompt"], row["model"], drawing)


def load_outputs(path: Path, count: int) -> list[Output]:
    with path.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    drawings = [row for row in rows if is_drawing(row["output"])]
    if not drawings:
        sys.exit(f"{path} holds no well-formed SVG")
    return [unique_copy(n, row) for n, row in enumerate(islice(cycle(drawings), count))]


def every_score() -> Iterator[Scores]:
    return cycle(product(LEVELS, repeat=len(DIMENSIONS)))


@dataclass
class Seat:
    """A reviewer, and what the app has told them."""

    reviewer: Reviewer
    scores: Iterator[Scores] = field(default_factory=every_score)
    acknowledged: list[Scores] = field(default_factory=list)
    errors: Counter[str] = field(default_factory=Counter)
    drawing: str | None = None

    def show(self, drawing: str | None) -> bool:
        self.drawing = drawing
        if drawing and not drawing.startswith("data:"):
            checked(self.reviewer.http.get(drawing))
        return drawing is not None

    def open(self) -> bool:
        return self.show(self.reviewer.open())

    def rate(self) -> bool:
        scores = next(self.scores)
        self.reviewer.save(scores)
        self.acknowledged.append(scores)
        following = self.reviewer.advance()
        if following == self.drawing:
            raise AppError("same item again")
        return self.show(following)

    def work(self, steps: int, deadline: float) -> bool:
        """Rate until nothing is offered (True) or a bound is hit; reload after an error."""
        step = self.open
        for _ in range(steps):
            if time.monotonic() > deadline:
                break
            try:
                if not step():
                    return True
                step = self.rate
            except (AppError, httpx.HTTPError) as error:
                self.errors[str(error) or type(error).__name__] += 1
                step = self.open
                time.sleep(RETRY_PAUSE)
        return False


def timed(action: Callable[..., object], *args: object) -> float:
    began = time.perf_counter()
    action(*args)
    return time.perf_counter() - began


def spread(name: str, samples_ms: Sequence[float]) -> Figures:
    ordered = sorted(samples_ms)
    ranks = {p: math.ceil(len(ordered) * p / 100) - 1 for p in (50, 95)}
    figures = {f"{name}_p{p}_ms": round(ordered[rank], 1) for p, rank in ranks.items()}
    return {**figures, f"{name}_samples": len(ordered)}


def measure_set_up(app: App, outputs: Sequence[Output]) -> Figures:
    importing = timed(app.import_before_start, outputs)
    first_start = timed(app.start)
    importing += timed(app.import_after_start, outputs)
    return {"set_up_s": round(importing + first_start, 2), "import_s": round(importing, 2)}


def measure_restart(app: App) -> Figures:
    app.stop()
    return {"start_to_first_page_s": round(timed(app.start), 2)}


def measure_single(seat: Seat, seconds: float) -> Figures:
    samples: list[float] = []
    deadline = time.monotonic() + seconds
    for _ in range(WARM_UP):
        seat.rate()
    while seat.drawing and len(samples) < SINGLE_RATINGS and time.monotonic() < deadline:
        samples.append(timed(seat.rate) * 1000)
    return spread("save_next", samples)


def measure_browser(app: App, seat: Seat, seconds: float, screenshot: Path | None) -> Figures:
    import in_browser

    plan = islice(seat.scores, BROWSER_RATINGS)
    run = in_browser.review(app, seat.reviewer, plan, seconds, screenshot)
    seat.acknowledged += run.submitted
    return {"first_page_bytes": run.first_page_bytes, **spread("key_to_drawing", run.waits_ms)}


def measure_concurrent(seats: Sequence[Seat], tasks: int, seconds: float) -> Figures:
    before = sum(len(seat.acknowledged) for seat in seats)
    began, cpu = time.monotonic(), time.process_time()
    with ThreadPool(len(seats)) as pool:
        finished = pool.map(lambda seat: seat.work(4 * tasks, began + seconds), seats, 1)
    elapsed = time.monotonic() - began
    ratings = sum(len(seat.acknowledged) for seat in seats) - before
    errors: Counter[str] = sum((seat.errors for seat in seats), Counter())
    return {
        "ratings_per_s": round(ratings / elapsed, 1),
        "concurrent_ratings": ratings,
        "concurrent_s": round(elapsed, 1),
        "queue_emptied": all(finished),
        "harness_cores": round((time.process_time() - cpu) / elapsed, 2),
        "http_errors": errors.total(),
        "http_error_kinds": dict(errors),
    }


def measure_export(app: App, seats: Sequence[Seat]) -> Figures:
    began = time.perf_counter()
    text = app.export()
    elapsed = time.perf_counter() - began
    ratings = app.read_export(text)
    stored = Counter((rating.rater, rating.scores) for rating in ratings)
    told = Counter((seat.reviewer.name, scores) for seat in seats for scores in seat.acknowledged)
    per_output = Counter(rating.item for rating in ratings)
    return {
        "export_s": round(elapsed, 2),
        "exported_ratings": len(ratings),
        "acknowledged_missing": (told - stored).total(),
        "stored_unacknowledged": (stored - told).total(),
        "outputs_over_overlap": sum(count > OVERLAP for count in per_output.values()),
    }


def phases(
    app: App, outputs: Sequence[Output], args: argparse.Namespace, screenshot: Path | None
) -> Iterator[Figures]:
    yield {"version": app.version(), "tasks": len(outputs), "reviewers": args.reviewers}
    yield measure_set_up(app, outputs)
    names = [f"reviewer{n + 1}" for n in range(args.reviewers)]
    for name in names:
        app.add_reviewer(name)
    yield measure_restart(app)
    seats = [Seat(app.sign_in(name)) for name in names]
    if not seats[0].open():
        raise AppError("no item was offered")
    yield {"idle_rss_mb": app.resident_mb()}
    yield measure_single(seats[0], args.seconds)
    if args.browser:
        yield measure_browser(app, seats[1], args.seconds, screenshot)
    yield measure_concurrent(seats, len(outputs), args.seconds)
    yield {"loaded_rss_mb": app.resident_mb()}
    yield measure_export(app, seats)


def measure(name: str, venv: Path, outputs: Sequence[Output], args: argparse.Namespace) -> Figures:
    figures: Figures = {"app": name}
    screenshot = args.screenshots / f"{name}.png" if args.screenshots else None
    with tempfile.TemporaryDirectory(prefix="review-loop-") as home:
        app = APPS[name](venv, Path(home))
        try:
            for phase in phases(app, outputs, args, screenshot):
                figures |= phase
        except Exception as error:
            traceback.print_exc()
            figures["failed"] = f"{type(error).__name__}: {error}"
        finally:
            app.stop()
    return figures


def table(results: Sequence[Figures]) -> str:
    names = dict.fromkeys(name for figures in results for name in figures)
    return "\n".join(
        f"{name:<26}" + "".join(f"{figures.get(name, '-')!s:>14}" for figures in results)
        for name in names
        if name not in ("http_error_kinds", "failed") and not name.endswith("_samples")
    )


def app_argument(text: str) -> tuple[str, Path]:
    name, _, venv = text.partition("=")
    if name not in APPS or not (Path(venv) / "bin" / "python").exists():
        raise argparse.ArgumentTypeError(f"expected {'|'.join(APPS)}=PATH_TO_VENV")
    return name, Path(venv).resolve()


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--app", type=app_argument, action="append", required=True, metavar="NAME=VENV")
    add("--outputs", type=Path, required=True, metavar="FILE", help="JSONL of SVG outputs")
    add("--tasks", type=int, default=1000, help="outputs to rate (default 1000)")
    add("--reviewers", type=int, default=10, help="concurrent reviewers (default 10)")
    add("--seconds", type=float, default=600, help="time limit of each loop (default 600)")
    add("--browser", action="store_true", help="also measure in Chromium")
    add("--screenshots", type=Path, metavar="DIR", help="with --browser, save each review page")
    add("--json", type=Path, metavar="FILE", help="write the results as a JSON list")
    args = parser.parse_args()
    if args.tasks < 150 or args.reviewers < OVERLAP:
        parser.error(f"needs at least 150 tasks and {OVERLAP} reviewers")
    return args


def main() -> int:
    args = arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    outputs = load_outputs(args.outputs, args.tasks)
    results = []
    for name, venv in args.app:
        results.append(measure(name, venv, outputs, args))
        print(json.dumps(results[-1]), flush=True)
        if args.json:
            args.json.write_text(json.dumps(results, indent=2) + "\n")
    print(f"\n{table(results)}")
    return int(any("failed" in figures for figures in results))


if __name__ == "__main__":
    sys.exit(main())
