"""What the demo holds, made with the same use cases that pages and commands call."""

from collections.abc import Iterator
from typing import Any

from annotation.studies.answer_imports import import_ratings
from annotation.studies.imports import import_outputs
from annotation.studies.lifecycle import Plan, open_study, set_reviewers, set_state
from annotation.studies.models import Study
from annotation.triage.promotion import promote
from annotation.triage.queue import Filter
from evalhub.accounts.demo import VISITOR
from evalhub.accounts.models import Role
from evalhub.accounts.people import add_person
from evalhub.demo.raters import Drawings, Eye, judge, review
from scoring.db import exclusive
from scoring.evalsets.drafts import publish
from scoring.evalsets.generating import add_probes
from scoring.formats.outputs import OutputRow
from scoring.probes.drawings import draw
from scoring.probes.generate import generate
from scoring.runs.models import Output

SET = "drawings"
BY = "the demo"
MODELS = {"sim-large": 0.85, "sim-medium": 0.6, "sim-small": 0.35}  # With each one's skill.
VAGUE = {"Visual plausibility": 0.34}  # Where the rubric leaves people room to differ.
PEOPLE = [Eye(f"sim-reviewer-{number}", 0.05, VAGUE) for number in (1, 2, 3)]
JUDGES = [
    Eye("sim-good-judge", 0.05, {"Visual plausibility": 0.2, "Geometric precision": 0.17}),
    Eye("sim-poor-judge", 0.6, leniency=0.8),
]


@exclusive()
def fill() -> None:
    visitor = add_person(VISITOR, Role.LEAD, None).rater
    people = {add_person(eye.name, Role.REVIEWER, None).rater: eye for eye in PEOPLE}
    eyes = {rater.pk: eye for rater, eye in people.items()}
    cases, fresh = list(generate(50, seed=1)), list(generate(8, seed=2))
    drawings = {
        (case["case"], model): draw(case, skill=skill, seed=number)
        for case in cases + fresh
        for number, (model, skill) in enumerate(MODELS.items())
    }
    add_probes(len(cases), seed=1, set_name=SET)
    publish(SET, by=BY)

    plan = Plan(cases=42, overlap=2, seed=1, reviewers=list(people))
    rows = _output_rows(cases, drawings)
    audited = import_outputs(
        rows, source=BY, study_name="Simulated spot check", plan=plan, set_name=SET
    ).study
    review(eyes, audited, drawings)
    for eye in JUDGES:
        import_ratings(judge(eye, audited, drawings), study_name=audited.name)

    plan = Plan(Study.Kind.VOTES, cases=30, overlap=1, seed=2, reviewers=list(people))
    votes = open_study("Simulated side by side", Output.objects.all(), plan)
    review(eyes, votes, drawings)
    set_state(votes, Study.State.CLOSED)

    first = Filter(reason="lowest").failures().order_by("pk").values_list("pk", flat=True)[:2]
    promote(list(first), set_name=SET, by=BY, note="Simulated decision.")

    rows, plan = _output_rows(fresh, drawings), Plan(overlap=1, seed=3)
    set_reviewers(
        import_outputs(rows, source=BY, study_name="Your turn", plan=plan).study, [visitor]
    )


def _output_rows(cases: list[dict[str, Any]], drawings: Drawings) -> Iterator[OutputRow]:
    unknown: dict[str, Any] = dict.fromkeys(("item", "sample", "latency_ms", "cost_usd"))
    for row, case in enumerate(cases):
        content = {key: case[key] for key in ("case", "prompt", "kind", "expect", "tags")}
        for model in MODELS:
            reply = drawings[case["case"], model].reply
            yield OutputRow(row=row, model=model, output=reply, **content, **unknown)
