"""Scoring stored outputs in the background, and again whenever the scorer's version changes."""

import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from scoring.db import exclusive, insert_rows
from scoring.jobs.models import Job
from scoring.jobs.running import Progress, enqueue, work_name
from scoring.runs.checks import failed_checks
from scoring.runs.models import Launch, Output, Scorecard, ScorecardDetail, decode_reply
from scoring.signals import outputs_checked
from scoring.svg.scorecard import card as cards

READ_AHEAD = 100
SAVE_EVERY_S = 1


def unscored() -> QuerySet[Output]:
    drawings = Output.objects.filter(run__ready=True, case__kind="svg")
    return drawings.exclude(scorecard__scorer_version=cards.SCORER_VERSION)


def queue_scoring() -> None:
    """A running job may have passed the new outputs by, so only a queued one will do."""
    queued = Job.objects.filter(work=work_name(score_outputs), state=Job.State.QUEUED)
    if not queued.exists() and unscored().exists():
        enqueue(score_outputs, background=True)


def score_outputs(progress: Progress) -> None:
    """Score all but the outputs of runs that are at work: those score their own."""
    at_work = Launch.objects.filter(job__state=Job.State.RUNNING).values("run")
    score(unscored().exclude(run__in=at_work), progress, workers=1, niceness=19)


def score(
    outputs: QuerySet[Output], progress: Progress, *, workers: int | None = None, niceness: int = 10
) -> None:
    from scoring.svg.scorecard.batch import Task, score_all
    from scoring.svg.scorecard.process import Caps

    ids: deque[int] = deque()
    if not (total := outputs.count()):
        return

    def tasks() -> Iterator[Task]:
        rows = outputs.order_by("pk").values_list("pk", "reply__body", "case__expect")
        last = 0
        while batch := list(rows.filter(pk__gt=last)[:READ_AHEAD]):
            for last, body, expect in batch:
                ids.append(last)
                yield Task(decode_reply(body), expect)

    scored: dict[int, cards.Scorecard] = {}
    saved_at = time.monotonic()
    # Only the drawing process is made to give way: this one holds the database's lock at times.
    caps = Caps(niceness=niceness)
    with closing(
        score_all(tasks(), workers=workers, renderer=settings.SVG_RENDERER, caps=caps)
    ) as results:
        for count, card in enumerate(results, 1):
            scored[ids.popleft()] = card
            if time.monotonic() - saved_at > SAVE_EVERY_S or len(scored) == READ_AHEAD:
                store_scorecards(scored)
                scored, saved_at = {}, time.monotonic()
                progress(min(1, count / total))
    store_scorecards(scored)


def score_now(
    output: Output, *, portability: bool = False, against: Output | None = None
) -> cards.Scorecard:
    """One output's scorecard, perhaps with another output standing in for the case's reference."""
    from scoring.svg.scorecard.batch import Task, score_all

    expect = output.case.expect | ({"reference": against.reply.text} if against else {})
    options: dict[str, Any] = {"portability": portability, "renderer": settings.SVG_RENDERER}
    [card] = score_all([Task(output.reply.text, expect)], workers=1, **options)
    if against is None:
        store_scorecards({output.pk: card})
    return card


def store_scorecards(scored: dict[int, cards.Scorecard]) -> None:
    version = {"scorer_version": cards.SCORER_VERSION}
    lines = [
        {"output_id": pk, **version, **{key: card.lines[key].passed for key in cards.LINES}}
        for pk, card in scored.items()
    ]
    details = [{"output_id": pk, "card": card.as_json()} for pk, card in scored.items()]
    failed = {pk: failed_checks(card) for pk, card in scored.items()}
    by_results = defaultdict(list)  # Few differ, so a batch takes few updates.
    for pk, card in scored.items():
        by_results[tuple(item for item in card.checks.items() if item[1] is not None)].append(pk)
    with exclusive():
        for model, rows in ((Scorecard, lines), (ScorecardDetail, details)):
            model._default_manager.filter(output__in=list(scored)).delete()
            insert_rows(model, rows)
        for results, ids in by_results.items():
            Output.objects.filter(pk__in=ids).update(checks=dict(results))
        outputs_checked.send(Output, failed=failed)
