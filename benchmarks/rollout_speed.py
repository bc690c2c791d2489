"""Taking in events, and a rollout's page, with 100,000 users."""

import os
import statistics
import tempfile
import time

from evalhub.workspace import open_workspace

USERS, BATCH = 100_000, 1000


def timed(work, *arguments):
    began, cpu = time.perf_counter(), time.process_time()
    work(*arguments)
    return time.perf_counter() - began, time.process_time() - cpu


def show(name, times):
    wall, cpu = (1000 * statistics.median(column) for column in zip(*times, strict=True))
    print(f"{name}: median {wall:.0f} ms ({cpu:.0f} ms of CPU)")


def main():
    open_workspace()
    from django.test import Client

    from evalhub.accounts.people import add_person
    from evalhub.decisions.rollouts import aliases, events, steering
    from scoring.providers import Config, Model, Provider
    from scoring.runs.models import Run

    config = Config(models={"chat": Model(provider=Provider(kind="openai"), snapshot="old")})
    run, plan = Run.objects.create(model="new", ready=True), steering.Plan([50], automatic=False)
    rollout = steering.start("chat", run, plan, config, override="A benchmark.", by="it")

    def event(user):
        arm = aliases.arm_of(user, rollout.salt, 50)
        metrics = {"success": True, "latency_ms": 800.0, "cost_usd": 0.01}
        return events.Report(id=user, alias="chat", user=user, rollout=1, arm=arm, metrics=metrics)

    batches = ([event(str(n + at)) for n in range(BATCH)] for at in range(0, USERS, BATCH))
    show(f"a batch of {BATCH:,} events", [timed(events.report, batch) for batch in batches][-10:])
    client = Client(headers={"host": "localhost"})
    client.force_login(add_person("lee", "lead", None))
    assert f"{steering.find(1).candidate_users:,} users" in client.get(rollout.address).text
    show("the rollout's page", [timed(client.get, rollout.address) for _ in range(9)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(EVALHUB_HOME=folder, DATABASE_URL="")
        main()
