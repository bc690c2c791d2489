"""A run whose calls are simulated. Each reply is on record first, so the run asks no server."""

import random

from evalhub.demo.rows import BY
from evalhub.workspace import home
from scoring.db import exclusive
from scoring.evalsets.drafts import publish
from scoring.evalsets.generating import add_probes
from scoring.probes.drawings import draw
from scoring.providers.calls import Finish, Reply, Usage
from scoring.providers.config import read_config
from scoring.providers.failures import Failure
from scoring.runs import launching
from scoring.runs.calls.asks import Ask, Pending
from scoring.runs.calls.ledger import Ledger, archived
from scoring.runs.calls.models import Call

SET, SNAPSHOT = "simulated calls", "sim-called"
CASES, CAP = 24, 8192
USD_IN, USD_OUT = 3, 15  # For a million tokens.
CONFIG = f"""
[providers.simulated-provider]
kind = "openai"
base_url = "http://127.0.0.1"

[models.simulated]
provider = "simulated-provider"
snapshot = "{SNAPSHOT}"
max_output_tokens = {CAP}
"""


@exclusive()
def fill() -> None:
    add_probes(CASES, seed=21, set_name=SET)
    publish(SET, by=BY)
    path = home() / "simulated-provider.toml"
    path.write_text(CONFIG, encoding="utf-8")
    plan = launching.plan(SET, "simulated", config=read_config(path))
    run, chance, attempts = launching.start(plan, by=BY), random.Random(1), []
    for number, ask in enumerate(plan.asks()):
        pending = Pending(ask, ask.key(plan.model))
        if number % 10 == 3:  # Not through the ledger, which would log a warning.
            busy = {"failure": Failure.RATE_LIMITED.value, "message": "Simulated rate limit."}
            Call.objects.create(key=pending.key, purpose=run.launch.purpose, **busy)
        attempts.append(archived(pending, _reply(ask, chance, cut_off=number == 7)))
    Ledger(plan.model, run.launch.purpose, False, None).record(attempts)


def _reply(ask: Ask, chance: random.Random, *, cut_off: bool) -> Reply:
    member, _ = ask.label
    case = member.case
    row = {"case": case.name, "prompt": case.prompt, "expect": case.expect, "tags": member.tags}
    text, reasoning = draw(row, skill=0.8, seed=1).reply, chance.randrange(200, 900)
    usage = Usage(len(case.prompt) // 4, CAP if cut_off else len(text) // 3 + reasoning, reasoning)
    wait = chance.lognormvariate(6.2, 0.4)
    return Reply(
        text[: len(text) // 2] if cut_off else text,
        Finish.TRUNCATED if cut_off else Finish.COMPLETE,
        SNAPSHOT,
        usage,
        cost_usd=(USD_IN * usage.input_tokens + USD_OUT * usage.output_tokens) / 1e6,
        latency_ms=wait + usage.output_tokens * chance.uniform(4, 7),
        first_token_ms=wait,
        sent={"model": SNAPSHOT, "max_completion_tokens": CAP},
    )
