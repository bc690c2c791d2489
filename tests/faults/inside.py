"""What runs inside a workspace's own process: filling it, and taking stock of it."""

import time
from collections import Counter
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.models import Count
from django.test import Client

from annotation.studies.imports import import_outputs_file
from annotation.studies.lifecycle import Plan
from annotation.studies.models import Slot, Study
from evalhub.accounts.people import add_person
from evalhub.api import tokens
from scoring.evalsets.drafts import add_cases, publish
from scoring.evalsets.models import EvalSet, Version
from scoring.evalsets.versions import content_hash
from scoring.formats.cases import read_cases
from scoring.jobs.models import Job
from scoring.ratings.models import Rating
from scoring.runs.models import Reply, Run


def session(person):
    """Signs in without a password, since hashing is slow by design."""
    client = Client()
    client.force_login(person)
    return client.cookies[settings.SESSION_COOKIE_NAME].value


def fill(outputs, asked, overlap, reviewers):
    import_outputs_file(Path(outputs), study_name="suns", plan=Plan(overlap=overlap))
    add_cases(read_cases(Path(asked)), set_name="asked")
    publish("asked", by="test")
    people = [add_person(f"reviewer{number}", "reviewer", None) for number in range(reviewers)]
    lead = add_person("lee", "lead", None)
    _, secret = tokens.create(lead, "test", ["read", "write", "run"], by="test")
    return {person.username: session(person) for person in people}, secret


def keys():
    lead, reviewer = add_person("lee", "lead", None), add_person("ann", "reviewer", None)
    _, secret = tokens.create(lead, "test", ["write", "app"], by="test")
    return {"lead": session(lead), "reviewer": session(reviewer), "token": secret}


def _unfinished_jobs(seconds):
    """The jobs that are not done, once none is active or the time is up."""
    # Starting a run again replaces its job if that is still waiting.
    jobs = Job.objects.exclude(state="done").exclude(state="cancelled", work__endswith="carry_out")
    deadline = time.monotonic() + seconds
    while True:
        found = list(jobs.order_by("pk").values("work", "arguments", "state", "error"))
        if all(job["state"] == "failed" for job in found) or time.monotonic() > deadline:
            return found
        time.sleep(0.2)


def _sizes(run):
    return [run.size, run.outputs.count(), Reply.objects.filter(output__run=run).count()]


def _integrity():
    if connection.vendor != "sqlite":
        return "ok"  # PostgreSQL has no such check built in.
    with connection.cursor() as cursor:
        return cursor.execute("PRAGMA integrity_check").fetchone()[0]


def stock(patience=0):
    unfinished = _unfinished_jobs(patience)
    people = Counter(Rating.objects.values_list("item", flat=True))
    imported = Run.objects.visible().filter(model__startswith="round")
    rounds = EvalSet.objects.filter(name__startswith="round")
    published = Version.objects.filter(eval_set__in=rounds).exclude(number=None)
    slots = Slot.objects.values_list("item", "answers")
    return {
        "ratings": list(Rating.objects.values_list("rater__name", "comment", "scores")),
        "people_per_item": list(people.values()),
        "miscounted_slots": sum(people[item] != answers for item, answers in slots),
        "jobs": Job.objects.filter(state="done").count(),
        "unfinished_jobs": unfinished,
        "studies": list(Study.objects.values_list("name", flat=True)),
        "imports": {run.model: _sizes(run) for run in imported},
        "runs": {run.pk: _sizes(run) for run in Run.objects.exclude(launch=None)},
        "sets": {
            each.name: [version.n for version in each.versions.annotate(n=Count("members"))]
            for each in rounds
        },
        "hash_is_right": {v.eval_set.name: v.hash == content_hash(v) for v in published},
        "integrity": _integrity(),
    }
