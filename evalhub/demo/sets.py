"""Simulated sets of text cases and scenes, with all that a set's pages can show."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.utils import timezone

from annotation.studies.imports import import_outputs
from annotation.studies.lifecycle import Plan, set_reviewers
from annotation.studies.models import Study
from annotation.triage.models import Failure
from annotation.triage.promotion import promote
from evalhub.accounts.models import Role
from evalhub.accounts.people import add_person
from evalhub.demo.rows import BY, case_row, output_row
from scoring.db import exclusive
from scoring.evalsets.collecting import accept
from scoring.evalsets.drafts import add_cases, publish
from scoring.evalsets.editing import hold_back_half
from scoring.evalsets.generating import add_probes
from scoring.evalsets.rotation import rotate
from scoring.formats.cases import CaseRow
from scoring.formats.outputs import OutputRow
from scoring.hashing import lot
from scoring.traffic.collect import collect
from scoring.traffic.options import Mapping, Options

TEXT, SCENES, COLLECTED = "simulated support desk", "simulated scenes", "simulated requests"
STUDY, LEAKY = "Simulated text answers", "sim-leaky"
# Each model's chance of a right answer on public cases, and on private ones.
MODELS = {"sim-large": (0.85, 0.85), "sim-medium": (0.65, 0.65), LEAKY: (0.97, 0.45)}
FIXED = {"sim-large": (1.0, 1.0), "sim-medium": (0.6, 0.6), LEAKY: (0.2, 0.2)}
DIFFICULTIES = ("easy", "easy", "easy", "medium", "medium", "hard")
CITIES = ("Oslo", "Lima", "Accra", "Hanoi", "Perth")

Question = tuple[CaseRow, str, str]  # With a right reply and a wrong one.


@exclusive()
def fill() -> None:
    questions = [_question(number) for number in range(120)]
    add_cases((case for case, _, _ in questions), set_name=TEXT)
    hold_back_half(TEXT, by=BY, seed=1)
    version = publish(TEXT, by=BY)
    private = set(version.members.filter(private=True).values_list("name", flat=True))
    _store(_outputs(questions, MODELS, private, samples=[1]), set_name=TEXT)

    newcomer = _question(120)
    _store(_outputs([newcomer], {"sim-medium": (0, 0)}, private, samples=[1]))
    failures = Failure.objects.filter(output__run__model="sim-medium", case__kind="text")
    kept = [*failures.order_by("pk")[:3], failures.latest("pk")]
    promote([failure.pk for failure in kept], set_name=TEXT, by=BY, note="Simulated decision.")
    publish(TEXT, by=BY)
    names = {failure.case.name for failure in kept}
    again = [question for question in (*questions, newcomer) if question[0].case in names]
    study = _store(_outputs(again, FIXED, private, samples=[2, 3, 4]), set_name=TEXT)
    set_reviewers(study, [add_person("sim-absent", Role.REVIEWER, None).rater])  # So it stalls.
    Study.objects.filter(pk=study.pk).update(created_at=timezone.now() - timedelta(days=5))

    add_probes(54, seed=11, set_name=SCENES, private_share=0.5)
    publish(SCENES, by=BY)
    rotate(SCENES, by=BY, seed=12)
    _collect()


def _collect() -> None:
    """From a log with repeats and made-up addresses, which are merged and masked."""
    wishes = {"orders": "cancel", "billing": "get an invoice for", "delivery": "redirect"}
    with TemporaryDirectory() as folder:
        log = Path(folder, "log.tsv")
        lines = (
            f"I want to {wish} order {n} to {CITIES[n % 5]}. Write to user{n}@example.com.\t{topic}"
            for n in range(20)
            for topic, wish in wishes.items()
        )
        log.write_text("\n".join(["request\tscenario", *lines]), encoding="utf-8")
        found = collect(log, Options(Mapping("request", scenario="scenario"), size=12))
    accept(found.cases, set_name=COLLECTED, whole=False, by=BY)
    publish(COLLECTED, by=BY)


def _question(number: int) -> Question:
    count, price, city = 2 + number % 7, 11 + number, CITIES[number % 5]
    expect: dict[str, Any]
    if number % 5 < 3:
        task, prompt = "billing", f"A customer has {count} seats at ${price}. What is the total?"
        expect = {"number": count * price}
        right, wrong = (f"The total is ${count * price + error}." for error in (0, price))
    elif number % 5 == 3:
        task, prompt = "extraction", f"As JSON, give the city and order: “#{price}, to {city}.”"
        expect = {"fields": {"city": city, "order": price}}
        right, wrong = (f'{{"city": "{city}", "order": {price + error}}}' for error in (0, 1))
    else:
        task, prompt = "tool use", f"Where is parcel {price}? Use track(parcel)."
        expect = {"tool_call": {"name": "track", "arguments": {"parcel": price}}}
        right, wrong = f"track(parcel={price})", "It should be with you soon."
    tags = {"task": task, "difficulty": DIFFICULTIES[number % 6], "input": "text", "language": "en"}
    name = f"sim-{task.replace(' ', '-')}-{number:03}"
    return case_row(name, prompt, expect, tags), right, wrong


def _outputs(
    questions: list[Question],
    models: dict[str, tuple[float, float]],
    private: set[str],
    *,
    samples: list[int],
) -> Iterator[OutputRow]:
    for case, right, wrong in questions:
        for model, chances in models.items():
            for sample in samples:
                is_right = lot(case.case, model, sample) < chances[case.case in private]
                yield output_row(case, model, right if is_right else wrong, sample=sample)


def _store(rows: Iterator[OutputRow], set_name: str | None = None) -> Study:
    plan = Plan(overlap=1, seed=4)
    return import_outputs(rows, source=BY, study_name=STUDY, plan=plan, set_name=set_name).study
