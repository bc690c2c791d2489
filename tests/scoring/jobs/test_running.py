import sys
import threading
import types
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.conf import settings
from django.db import connection
from django.utils import timezone

from scoring.errors import BadInput
from scoring.jobs import crew, leases, running
from scoring.jobs.models import Job
from tests.workspaces import eventually

pytestmark = pytest.mark.django_db
PAST, FUTURE = (timezone.now() + timedelta(days=days) for days in (-1, 1))


@pytest.fixture
def queue(monkeypatch):
    """Queues a function as work of the given kind."""
    monkeypatch.setitem(sys.modules, "works", works := types.ModuleType("works"))
    monkeypatch.setattr(running, "REPORT_EVERY_S", 0)

    def queue(work=lambda progress: {"made": 1}, kind="some", **fields):
        setattr(works, kind, work)
        return Job.objects.create(work=f"works.{kind}", **fields)

    return queue


def after_running(job):
    running.run_waiting()
    job.refresh_from_db()
    return job


def test_a_refusal_is_shown_and_a_fault_is_not(queue):
    def refuse(progress):
        raise BadInput("No such set.")

    assert after_running(queue(refuse)).error == "No such set."
    assert after_running(queue(lambda progress: 1 / 0)).error.startswith("An unexpected error")


def test_a_refusal_that_quotes_what_no_database_holds_is_still_shown(queue):
    def refuse(progress):
        raise BadInput("No set \0\ud800.")

    assert after_running(queue(refuse)).error == "No set \ufffd\ufffd."


def test_a_cancelled_job_ends_at_its_next_report(queue):
    def work(progress):
        progress(0.25)
        running.cancel(job)
        progress(0.5)

    job = queue(work)

    assert (after_running(job).state, job.progress) == ("cancelled", 0.25)


def test_a_killed_workers_job_is_free_before_its_lease_lapses(queue):
    with leases.holding(Job.objects.all()):
        (settings.WORKSPACE / "leases" / "killed").touch()
    job = queue(state="running", holder="killed", lease_until=FUTURE)

    assert after_running(job).result == {"made": 1}


def test_a_living_worker_keeps_its_job_through_a_long_step(queue):
    with leases.holding(Job.objects.all()) as holder:
        queue(state="running", holder=holder, lease_until=PAST)
        assert not running.waiting().exists()


def test_a_worker_on_another_machine_keeps_its_job_until_its_lease_lapses(queue):
    queue(state="running", holder="far", lease_until=FUTURE)
    lapsed = queue(state="running", holder="gone", lease_until=PAST)

    assert list(running.waiting()) == [lapsed]


@pytest.mark.django_db(transaction=True)
def test_a_lease_is_renewed_without_any_report(queue, monkeypatch):
    monkeypatch.setattr(leases, "RENEW_EVERY_S", 0.01)
    with leases.holding(Job.objects.all()) as holder:
        queue(state="running", holder=holder, lease_until=PAST)
        assert eventually(Job.objects.filter(lease_until__gt=timezone.now()).exists, 10)


def test_work_that_keeps_killing_its_worker_is_given_up_unless_it_gains(queue):
    hopeless = after_running(queue(attempts=3))
    gaining = after_running(queue(lambda progress: progress(0.6), attempts=2, progress=0.5))

    assert (hopeless.state, gaining.attempts) == ("failed", 1)


def test_cancelling_an_outer_job_cancels_the_one_that_it_waits_for(queue):
    def inner(progress):
        running.cancel(outer)
        progress(0.5)

    outer = queue(lambda progress: running.run_here(lambda: queue(inner, "inner"), progress))
    running.run_waiting()

    assert list(Job.objects.values_list("state", flat=True)) == ["cancelled"] * 2


@pytest.mark.django_db(transaction=True)
def test_long_work_of_one_kind_holds_up_no_other_kind(queue, monkeypatch):
    monkeypatch.setattr(crew, "MOST_OF_A_KIND", 1)
    team, release = crew.Crew(), threading.Event()
    long, second = (queue(lambda progress: release.wait(30) and {}, "long") for _ in "12")
    short = queue(background=True)

    def do_next():
        team.do_next()
        connection.close()

    with ThreadPoolExecutor() as threads:
        threads.submit(do_next)
        eventually(Job.objects.filter(state="running").exists)
        team.do_next()
        states = dict(Job.objects.values_list("pk", "state"))
        release.set()

    assert states == {long.pk: "running", second.pk: "queued", short.pk: "done"}
