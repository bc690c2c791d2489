"""What the pages take their reader to have: files of their own, and a model server."""

import csv
import json
import re

from scoring.probes.drawings import draw
from tests.docs.pages import ROOT
from tests.judging import answer, pngs
from tests.making import BROKEN, DIMENSIONS, grid, svg

# The config that the API's page says its server has.
SERVERS_CONFIG = """
[providers.local]
kind = "openai"
base_url = "{url}"

[models.fast]
provider = "local"
snapshot = "fast-1"
"""


def lay_out(workspace):
    folder = workspace.folder
    for name in ("benchmarks", "examples", "manage.py"):
        (folder / name).symlink_to(ROOT / name)

    drawable = grid(50)
    broken = [row | {"output": BROKEN} for row in grid(5, first=50)]
    workspace.write("outputs.jsonl", drawable + broken)
    raters = {"ann": "human", "bob": "human", "seer": "judge"}
    ratings = [
        (row["case"], row["model"], rater, kind, dimension, 2 + number % 3 // 2)
        for number, row in enumerate(drawable)
        for rater, kind in raters.items()
        for dimension in DIMENSIONS
    ]
    write_csv(folder / "ratings.csv", "case model rater rater_kind dimension score", ratings)
    votes = [(f"c{n}", "alpha-1", "beta-2", "ann", "human", "aab"[n % 3]) for n in range(30)]
    write_csv(folder / "votes.csv", "case model_a model_b rater rater_kind winner", votes)

    workspace.write("cases.jsonl", [{"prompt": f"Draw {n} kites."} for n in range(3)])
    sums = [{"question": f"What is {n} + {n}?", "answer": f"#### {2 * n}"} for n in range(20)]
    workspace.write("maths.jsonl", sums)
    workspace.write("log.jsonl", [request(n) for n in range(12)])
    (folder / "prompt.txt").write_text("Rate strictly, and go by the words of each level.")
    (folder / "export.json").write_text(json.dumps([label_studio_task(n) for n in range(3)]))


def write_csv(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])


def request(number):
    message = {"role": "user", "content": f"I am E-123456, and want {number} refunds."}
    return {"intent": ("billing", "returns")[number % 2], "request": {"messages": [message]}}


def label_studio_task(number):
    score = {"from_name": "Legibility", "type": "number", "value": {"number": number % 2}}
    return {
        "id": number,
        "data": {"prompt": f"Draw icon {number}.", "model": "alpha-1", "output": svg()},
        "annotations": [{"id": number, "completed_by": 1, "result": [score]}],
    }


def flawless_model(folder):
    """It judges, adds up, and draws the probes that a page has put in cases.jsonl."""

    def reply(call):
        if pngs(call):
            return answer(2)
        if terms := re.search(r"(\d+) \+ (\d+)", call.text):
            return f"The answer is {int(terms[1]) + int(terms[2])}."
        for case in map(json.loads, (folder / "cases.jsonl").read_text().splitlines()):
            if "expect" in case and case["prompt"] in call.text:
                return draw(case, seed=1, flaws=[]).reply
        return svg()

    return reply
