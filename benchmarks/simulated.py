"""Files of any size for the benchmarks: generated drawings, and simulated raters' scores."""

import csv
import json
import random
from pathlib import Path

from scoring.probes.drawings import draw
from scoring.probes.generate import generate
from scoring.runs.checks import check_reply

MODELS = {f"sim-model-{number}": 0.3 + 0.13 * number for number in range(5)}
SCENES = 60  # Drawn once each, then repeated under new case names.
PEOPLE = [f"sim-reviewer-{number}" for number in range(10)]
JUDGE = "sim-judge"
REFERENCE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="4"/></svg>'
ROUTING = """
[routing]
default = "live"

[[routing.rules]]
complexity_under = 0.3
use = "drawer"
"""


def write_files(folder: Path, outputs: int, ratings: int) -> tuple[Path, Path]:
    """So many outputs, and so many five-dimension ratings: two people and a judge an output."""
    scenes = [
        (case, [draw(case, skill=skill, seed=1) for skill in MODELS.values()])
        for case in generate(SCENES, seed=7)
    ]
    drawable = {
        d.reply for _, ds in scenes for d in ds if not check_reply(d.reply, "svg", {}).problem
    }
    chance = random.Random(7)
    outputs_path, ratings_path = folder / "outputs.jsonl", folder / "ratings.csv"
    with outputs_path.open("w") as outputs_file, ratings_path.open("w", newline="") as ratings_file:
        table = csv.writer(ratings_file)
        table.writerow(["case", "model", "rater", "rater_kind", "dimension", "score"])
        for number in range(outputs // len(MODELS)):
            case, drawings = scenes[number % SCENES]
            name = f"case-{number}"
            tags = {key: case["tags"][key] for key in ("difficulty", "light")}
            for model, drawing in zip(MODELS, drawings, strict=True):
                row = {"case": name, "prompt": case["prompt"], "model": model, "tags": tags}
                row |= {"latency_ms": chance.randint(900, 9000), "output": drawing.reply}
                row |= {"expect": {"reference": REFERENCE}}
                outputs_file.write(json.dumps(row) + "\n")
                if drawing.reply not in drawable:
                    continue
                for rater in [*chance.sample(PEOPLE, 2), JUDGE][: max(ratings, 0)]:
                    ratings -= 1
                    kind = "judge" if rater == JUDGE else "human"
                    for dimension, level in drawing.quality.items():
                        score = level if chance.random() < 0.8 else chance.randint(1, 3)
                        table.writerow([name, model, rater, kind, dimension, score])
    _write_votes(folder / "votes.csv", outputs // len(MODELS), chance)
    return outputs_path, ratings_path


def _write_votes(path: Path, cases: int, chance: random.Random) -> None:
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["case", "model_a", "model_b", "rater", "rater_kind", "winner"])
        for number in range(cases):
            a, b = chance.sample(list(MODELS), 2)
            winner = "a" if chance.random() < MODELS[a] / (MODELS[a] + MODELS[b]) else "b"
            table.writerow([f"case-{number}", a, b, chance.choice(PEOPLE), "human", winner])


def write_small_files(folder: Path, outputs: int) -> None:
    """A few rows of each kind, for the last cases of `write_files`; and rules for routing."""
    *_, a, b = MODELS
    cases = [f"case-{number}" for number in range(outputs // len(MODELS))[-20:]]
    judged = [{"case": case, "rater": "sim-harsh-judge", "rater_kind": "judge"} for case in cases]
    lowest = {"model": a, "dimension": "Structural correctness", "score": 1}
    scenes = list(generate(10, seed=8))
    asked = [{"prompt": scene["prompt"]} for scene in scenes]
    files = {
        "small-outputs": [
            row | {"model": "sim-late", "output": draw(scene, skill=1, seed=1).reply}
            for row, scene in zip(asked, scenes, strict=True)
        ],
        "small-ratings": [row | lowest for row in judged],
        "small-votes": [row | {"model_a": a, "model_b": b, "winner": "a"} for row in judged],
        "log": asked,
    }
    for name, rows in files.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "routing.toml").write_text(ROUTING)
