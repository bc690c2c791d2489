"""A team's evalhub.toml, a gated candidate, and users' events."""

from itertools import count, islice

from evalhub.api import tokens
from evalhub.decisions.gate.models import GateResult
from evalhub.decisions.rollouts import aliases, events, steering
from scoring.providers import load_config
from scoring.runs.models import Run

MODELS = """
[providers.local]
kind = "openai"
base_url = "{url}"

[models.chat]
provider = "local"
snapshot = "old-1"
temperature = 0.2

[models.next]
provider = "local"
snapshot = "new-2"
"""
ids = count()


def configure(folder, monkeypatch, more="", url="http://unused.invalid/v1"):
    (folder / "evalhub.toml").write_text(MODELS.format(url=url) + more)
    monkeypatch.setenv("EVALHUB_CONFIG", str(folder / "evalhub.toml"))


def candidate(*verdicts):
    run = Run.objects.create(model="new-2", alias="next", parameters={"top_p": 0.5}, ready=True)
    for verdict in verdicts:
        GateResult.objects.create(run=run, verdict=verdict, by="lee")
    return run


def start(**plan):
    return steering.start("chat", candidate("pass"), steering.Plan(**plan), load_config(), by="lee")


def users_in(rollout, arm, number, first=0):
    rollout.refresh_from_db()
    everyone = (f"user-{n}" for n in count(first))
    inside = (u for u in everyone if aliases.arm_of(u, rollout.salt, rollout.percent) == arm)
    return list(islice(inside, number))


def event(rollout, user, arm, **metrics):
    chosen = {"alias": "chat", "rollout": rollout.pk, "arm": arm}
    return {"id": f"e{next(ids)}", "user": user, **chosen, "metrics": metrics}


def report(*rows):
    return events.report([events.Report(**row) for row in rows])


def serve(rollout, users, *, control=0.9, candidate=0.9):
    """So many new users in each arm, of whom exactly those shares succeed."""
    first = next(ids) * 10**6
    report(
        *(
            event(rollout, user, arm, success=place < share * users)
            for arm, share in (("control", control), ("candidate", candidate))
            for place, user in enumerate(users_in(rollout, arm, users, first))
        )
    )
    rollout.refresh_from_db()


def bearer(person, *scopes):
    return {"Authorization": f"Bearer {tokens.create(person, 'test', scopes, by='lee')[1]}"}
