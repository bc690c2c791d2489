"""The demo's people and studies, made with the same use cases that pages and commands call."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from annotation.audit import rulings
from annotation.studies.answer_imports import import_ratings, import_votes
from annotation.studies.imports import import_outputs
from annotation.studies.lifecycle import Plan, open_study, set_reviewers, set_state
from annotation.studies.models import Study
from annotation.triage.promotion import promote
from annotation.triage.queue import Filter
from evalhub.accounts.demo import VISITOR
from evalhub.accounts.models import Role
from evalhub.accounts.people import add_person
from evalhub.api import tokens
from evalhub.demo.raters import Drawings, Eye, judge, review, vote
from evalhub.demo.rows import BY, case_row, output_row
from scoring.db import exclusive
from scoring.evalsets.drafts import publish
from scoring.evalsets.generating import add_probes
from scoring.formats.outputs import OutputRow
from scoring.probes.drawings import draw
from scoring.probes.generate import generate
from scoring.ratings.models import Rater
from scoring.runs.models import Output

SET = "drawings"
PILOT, REVISED = "Simulated pilot", "Simulated pilot, revised"
AUDITED, VOTED = "Simulated spot check", "Simulated side by side"
MODELS = {"sim-large": 0.85, "sim-medium": 0.6, "sim-small": 0.35}  # With each one's skill.
VAGUE = {"Visual plausibility": 0.34}  # Where the rubric leaves people room to differ.
MENDED = "Detail richness"  # Vague too, until the pilot's rubric is revised.
PEOPLE = [Eye(f"sim-reviewer-{number}", 0.05, VAGUE) for number in (1, 2, 3)]
CARELESS = Eye("sim-careless", 0.9)
JUDGES = [
    Eye("sim-good-judge", 0.05, {"Visual plausibility": 0.2, "Geometric precision": 0.17}),
    Eye("sim-poor-judge", 0.6, leniency=0.8),
]


@exclusive()
def fill() -> None:
    visitor = add_person(VISITOR, Role.LEAD, None)
    tokens.create(visitor, "Simulated CI", ["read", "release"], by=BY)  # Its secret is not kept.
    people = {add_person(eye.name, Role.REVIEWER, None).rater: eye for eye in PEOPLE}
    cases, fresh = list(generate(50, seed=1)), list(generate(8, seed=2))
    drawings = {
        (case["case"], model): draw(case, skill=skill, seed=number)
        for case in cases + fresh
        for number, (model, skill) in enumerate(MODELS.items())
    }
    add_probes(len(cases), seed=1, set_name=SET)
    publish(SET, by=BY)
    _pilot(_output_rows(cases, drawings), people, drawings)

    plan = Plan(cases=42, overlap=2, seed=1, reviewers=list(people))
    audited = open_study(AUDITED, Output.objects.all(), plan)
    review(people, audited, drawings)
    for eye in JUDGES:
        import_ratings(judge(eye, audited, drawings), study_name=AUDITED)

    plan = Plan(Study.Kind.VOTES, cases=30, overlap=1, seed=2, reviewers=list(people))
    voted = open_study(VOTED, Output.objects.all(), plan)
    review(people, voted, drawings)
    for eye in JUDGES:
        import_votes(vote(eye, voted, drawings), study_name=VOTED)
    set_state(voted, Study.State.CLOSED)

    first = Filter(reason="lowest").failures().order_by("pk").values_list("pk", flat=True)[:2]
    promote(list(first), set_name=SET, by=BY, note="Simulated decision.")

    rows, plan = _output_rows(fresh, drawings), Plan(overlap=1, seed=3)
    yours = import_outputs(rows, source=BY, study_name="Your turn", plan=plan).study
    set_reviewers(yours, [visitor.rater])


def _pilot(rows: Iterator[OutputRow], people: dict[Rater, Eye], drawings: Drawings) -> None:
    """From a poor kappa, by way of a reviewer set aside and some rulings, to a revised rubric."""
    careless = add_person(CARELESS.name, Role.REVIEWER, None).rater
    unguided = {r: replace(eye, slips_on=VAGUE | {MENDED: 0.4}) for r, eye in people.items()}
    plan = Plan(cases=10, overlap=2, seed=5, reviewers=[*people, careless])
    pilot = import_outputs(rows, source=BY, study_name=PILOT, plan=plan, set_name=SET).study
    review(unguided | {careless: CARELESS}, pilot, drawings)
    rulings.set_aside(pilot, careless, reason="Simulated: scores at random.", by=BY)
    set_reviewers(pilot, list(people))
    review(unguided, pilot, drawings)

    rated = pilot.population.items.filter(ratings__isnull=False).distinct().order_by("pk")
    for place, item in enumerate(rated[:4]):
        levels = list(drawings[item.case_name, item.model].quality.values())
        use: dict[str, Any] = {"gold": place > 0, "examples": [] if place else [MENDED]}
        rulings.rule(item, levels, note="Simulated ruling.", by=BY, **use)
    spec = rulings.with_proposed_examples(pilot.rubric)
    summary = "Count which of shading, texture and a setting it has"
    clearer = (replace(d, summary=summary) if d.name == MENDED else d for d in spec.dimensions)
    revised, _ = rulings.revise(
        pilot, replace(spec, dimensions=tuple(clearer)), name=REVISED, by=BY
    )
    review(people, revised, drawings)
    for study in (pilot, revised):
        set_state(study, Study.State.CLOSED)


def _output_rows(cases: list[dict[str, Any]], drawings: Drawings) -> Iterator[OutputRow]:
    for case in cases:
        row = case_row(*(case[key] for key in ("case", "prompt", "expect", "tags", "kind")))
        for model in MODELS:
            yield output_row(row, model, drawings[row.case, model].reply)
