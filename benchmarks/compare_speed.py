"""How long the decision pages and the gate take on a large study of simulated text outputs.

python benchmarks/compare_speed.py [--outputs N]
"""

import argparse
import os
import random
import tempfile
import time

from evalhub.workspace import open_workspace

MODELS = 5
RATED_CASES = 200


def fill(cases):
    from annotation.studies.imports import import_outputs, import_ratings
    from annotation.studies.lifecycle import Plan
    from scoring.formats.outputs import OutputRow
    from scoring.formats.ratings import RatingRow

    chance = random.Random(1)

    def output(case, model):
        reply = "yes" if chance.random() < 0.99 - model / 100 else "no"
        asked = (f"q{case}", f"Say yes, {case}.", f"m{model}", reply, "text", None, None)
        tags, spent = {"topic": f"t{case % 6}"}, (chance.uniform(200, 900), chance.random() / 100)
        return OutputRow(0, *asked, {"exact": "yes"}, tags, *spent)

    rows = (output(case, model) for case in range(cases) for model in range(MODELS))
    plan = Plan(cases=RATED_CASES, seed=1)
    study = import_outputs(rows, source="simulated", study_name="large", plan=plan).study
    sampled = study.slots.values_list("item__name", flat=True)
    dimensions = [each.name for each in study.rubric.spec.dimensions]
    ratings = [
        RatingRow(0, item, None, None, "simulated", "human", dimension, chance.randint(1, 3))
        for item in sampled
        for dimension in dimensions
    ]
    import_ratings(ratings, study_name=study.name)


def measure():
    from django.test import Client

    from evalhub.accounts.people import add_person
    from evalhub.decisions.gate.running import gate_run
    from scoring.runs.models import Run

    client, (first, second, *_) = Client(SERVER_NAME="127.0.0.1"), Run.objects.order_by("pk")
    client.force_login(add_person("lead", "lead", None))

    def opening(address):
        return lambda: client.get(address).status_code

    work = {
        "gate of two runs": lambda: gate_run(second, baseline=first, by="lead").verdict,
        "candidates": opening("/decisions/"),
        "one candidate": opening(f"/decisions/candidates/{second.pk}/"),
        "compare": opening("/decisions/compare/"),
    }
    for name, do in work.items():
        times = []
        for _ in range(3):
            began = time.process_time()
            result = do()
            times.append(time.process_time() - began)
        print(f"{name} ({result}): {1000 * times[0]:,.0f} ms of CPU, then {1000 * min(times):,.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outputs", type=int, default=100_000)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(EVALHUB_HOME=folder, DATABASE_URL="")
        open_workspace()
        fill(parser.parse_args().outputs // MODELS)
        measure()
