"""A run's work: call the model, store the outputs, reveal them and score them."""

import time

from django.db.models import F
from django.utils import timezone

from scoring.db import batches, exclusive
from scoring.errors import BadInput
from scoring.jobs.running import Cancelled, Progress
from scoring.providers import Finish
from scoring.runs.arrivals import BATCH_CHARACTERS, BATCH_ROWS, output_key
from scoring.runs.calls.engine import Result, Stop, Tally, call_all
from scoring.runs.checks import check_reply
from scoring.runs.models import FailedCall, Launch, Output, Reply, Run, encode_reply
from scoring.runs.plans import plan_of
from scoring.runs.scoring import queue_scoring, score, unscored
from scoring.runs.summary import summarise
from scoring.signals import outputs_checked
from scoring.svg.reply import Problem

CALLING_SHARE = 0.9  # Of the progress bar; scoring has the rest.
SAVE_EVERY_S = 0.25


def carry_out(progress: Progress, run_id: int) -> None:
    """A job's work. It goes on from wherever the run was left, and is BadInput if it must stop."""
    launch = Launch.objects.select_related("run").get(run=run_id)
    run = launch.run
    tally = Tally()
    if launch.missing and not launch.settled:
        Launch.objects.filter(run=run, job=launch.job_id).update(summary=None)
        try:
            tally = _call(launch, lambda share: progress(share * CALLING_SHARE))
        except Cancelled:
            _keep_summary(launch)
            raise
    _keep_summary(launch)
    run.refresh_from_db()
    all_tried = run.failed_calls.count() == launch.missing
    if tally.stop and not (tally.stop is Stop.UNAVAILABLE and all_tried and run.size):
        raise BadInput(tally.stopped)
    if not run.size:
        raise BadInput("Every call ended in an error.")
    _reveal(launch)
    try:
        rest = 1 - CALLING_SHARE
        score(unscored().filter(run=run), lambda share: progress(CALLING_SHARE + share * rest))
    except BaseException:
        queue_scoring()
        raise


def _keep_summary(launch: Launch) -> None:
    Launch.objects.filter(pk=launch.pk, job=launch.job_id).update(summary=summarise(launch))


def _call(launch: Launch, progress: Progress) -> Tally:
    plan, store = plan_of(launch), _Store(launch.run)
    done = set(launch.run.outputs.values_list("case_id", "sample"))

    def report(share: float) -> None:
        store.save_if_due()
        progress((len(done) + share * (launch.calls - len(done))) / launch.calls)

    try:
        return call_all(
            plan.model,
            plan.asks(done),
            purpose=launch.purpose,
            receive=store.add,
            progress=report,
            total=launch.calls - len(done),
            spending_cap=plan.spending_cap,
            fresh=plan.fresh,
            batch=plan.batch,
        )
    finally:
        store.save()


class _Store:
    """Writes results a few at a time. What a crash loses here is still in the cache."""

    def __init__(self, run: Run) -> None:
        self.run, self.saved_at = run, time.monotonic()
        self.results: list[Result] = []

    def add(self, results: list[Result]) -> None:
        self.results += results

    def save_if_due(self) -> None:
        size = sum(len(result.text or "") for result in self.results)
        full = len(self.results) >= BATCH_ROWS or size > BATCH_CHARACTERS
        if full or time.monotonic() - self.saved_at > SAVE_EVERY_S:
            self.save()

    def save(self) -> None:
        results, self.results, self.saved_at = self.results, [], time.monotonic()
        if not results:
            return
        # Parsing and hashing come first, so that the database's lock is held briefly.
        made = [self._output(result) for result in results if result.error is None]
        slots = [(result.label[0].case_id, result.label[1]) for result in results]
        with exclusive():
            run, cases = self.run, {case_id for case_id, _ in slots}
            # A worker that has just lost this run may have stored the same samples.
            stored = Output.objects.filter(case__in=cases, run=run)
            taken = set(stored.values_list("case_id", "sample"))
            made = [each for each in made if (each[0].case_id, each[0].sample) not in taken]
            Output.objects.bulk_create(output for output, _, _ in made)
            Reply.objects.bulk_create(Reply(output=output, body=body) for output, body, _ in made)
            earlier = run.failed_calls.filter(case__in=cases).values_list("pk", "case", "sample")
            FailedCall.objects.filter(
                pk__in=[pk for pk, *at in earlier if tuple(at) in slots]
            ).delete()
            FailedCall.objects.bulk_create(
                FailedCall(run=run, case_id=slot[0], sample=slot[1], call=result.call)
                for slot, result in zip(slots, results, strict=True)
                if result.error and slot not in taken
            )
            size = F("size") + len(made)
            errors = F("errors") - len(made) if run.ready else run.failed_calls.count()
            Run.objects.filter(pk=run.pk).update(
                size=size, errors=errors, written_at=timezone.now()
            )
            if run.ready:
                outputs_checked.send(Output, failed={o.pk: why for o, _, why in made if why})

    def _output(self, result: Result) -> tuple[Output, bytes, dict[str, str]]:
        (member, sample), text = result.label, result.text or ""
        case, body = member.case, encode_reply(text)
        checked, key = (
            check_reply(text, case.kind, case.expect),
            output_key(case, self.run.model, body),
        )
        # A cap can fall before any drawing begins, and the cure is still another cap.
        cut_off = checked.problem and result.finish is Finish.TRUNCATED
        output = Output(
            run=self.run,
            case=case,
            sample=sample,
            item=f"{key[:12]}-{self.run.pk}-{sample}",
            key=key,
            problem=Problem.CUT_OFF.value if cut_off else checked.problem,
            size=len(body),
            checks=checked.checks,
            tags=member.tags,
            latency_ms=result.call.latency_ms,
            cost_usd=result.call.cost_usd,
            call=result.call,
        )
        return output, body, checked.failed


def _reveal(launch: Launch) -> None:
    run = launch.run
    if run.ready:
        return
    failing = [
        pk for pk, checks in run.outputs.values_list("pk", "checks") if False in checks.values()
    ]
    failed = {}
    for some in batches(failing, 100):
        for output in Output.objects.filter(pk__in=some).select_related("case", "reply"):
            case = output.case
            failed[output.pk] = check_reply(output.reply.text, case.kind, case.expect).failed
    with exclusive():
        Run.objects.filter(pk=run.pk).update(ready=True, errors=launch.missing)
        outputs_checked.send(Output, failed=failed)
