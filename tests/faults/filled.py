"""A workspace with one of everything, in which every name and text is markup and a formula."""

import json
import re
from contextlib import contextmanager
from io import BytesIO
from xml.sax.saxutils import escape, quoteattr

import pytest
from django.core.management import call_command
from django.test import Client

from annotation.audit import judging, rulings
from annotation.audit.scopes import Scope
from annotation.studies.lifecycle import Plan, configure, open_study, set_reviewers, set_state
from annotation.studies.models import Assignment, Study
from annotation.triage.models import Failure
from annotation.triage.promotion import promote
from evalhub.accounts import people
from evalhub.accounts.models import Invitation
from evalhub.api import tokens
from evalhub.decisions.alerts.models import Alert
from evalhub.decisions.alerts.policy import Policy
from evalhub.decisions.alerts.raising import raise_alert
from evalhub.decisions.alerts.runs import check
from evalhub.decisions.gate.baselines import pin
from evalhub.decisions.gate.running import gate_run
from evalhub.decisions.rollouts import steering
from scoring.evalsets import drafts
from scoring.formats.cases import CaseRow
from scoring.formats.rubrics import parse_rubric
from scoring.jobs.models import Job
from scoring.jobs.running import run_waiting
from scoring.judges.models import Question, Specimen
from scoring.providers import load_config
from scoring.ratings.rubrics import save_rubric
from scoring.runs import launching
from scoring.runs.models import Output
from tests import making
from tests.model_server import Answer, ModelServer

CONFIG = """
[providers.local]
kind = "openai"
base_url = "{url}"
[models.fast]
provider = "local"
snapshot = {snapshot}
[models.live]
provider = "local"
snapshot = "old-1"
[routing]
default = "live"
[judges.eye]
model = "live"
"""


def odd(what):
    """Read as anything but text, it makes an element or an attribute `planted`, or a formula."""
    return f"""=1+1 {what}" planted='1' ' planted="1"></textarea></title><planted>&lt;{{{{7*7}}}}"""


def drawing(radius=20):
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100" onload="planted()">'
        f"<script>planted()</script><g id={quoteattr(odd('part'))}>"
        f'<circle cx="50" cy="50" r="{radius}"/><rect width="20" height="20" fill="red"/>'
        f"<text>{escape(odd('label'))}</text></g></svg>"
    )


def reply(call):
    if call.body["model"] == "old-1":
        said = {"reason": odd("reason"), "score": 2}
        return json.dumps(dict.fromkeys([odd("dimension"), *making.DIMENSIONS[1:]], said))
    return Answer(odd("error"), status=400) if odd("prompt 0") in call.text else drawing(30)


@contextmanager
def filled(folder, blocker):
    """Gives the ids of what it made. Calls to a model use threads, so it all is committed."""
    with blocker.unblock(), pytest.MonkeyPatch.context() as patch, ModelServer(reply) as models:
        config = CONFIG.format(url=models.url, snapshot=json.dumps(odd("snapshot")))
        (folder / "evalhub.toml").write_text(config)
        patch.setenv("EVALHUB_CONFIG", str(folder))
        try:
            ids = _people()
            for step in (_set, _study, _run, _judge, _decisions, _uploads, _second_study):
                ids |= step(ids)
            yield ids
        finally:
            call_command("flush", interactive=False, verbosity=0)


def _people():
    lead = people.add_person("lee", "lead", None)
    ann, bob = (people.add_person(name, "reviewer", None) for name in ("ann", "bob"))
    secret = people.invite("reviewer", by="lee").split("/")[-2]
    key, _ = tokens.create(lead, odd("token"), ["read"], by="lee")
    ids = {"secret": secret, "invitation": Invitation.objects.get().pk, "key": key.pk}
    return ids | {"lead": lead, "reviewer": ann, "other": bob, "person": bob.pk}


def _set(ids):
    expect = {"basis": odd("basis"), "reference": drawing(), "parts": [{"name": odd("part")}]}
    tags = {odd("tag"): odd("value")}
    rows = [
        CaseRow(n, odd(f"case {n}"), odd(f"prompt {n}"), "svg", expect, tags, False, None, [])
        for n in range(3)
    ]
    drafts.add_cases(rows, set_name=odd("set"))
    version = drafts.publish(odd("set"), by="lee")
    return {"set": version.eval_set_id, "version": version.pk, "member": version.members.first().pk}


def _study(ids):
    levels = [{"score": n, "label": odd(f"level {n}"), "description": odd("")} for n in (1, 2, 3)]
    names = [odd("dimension"), *making.DIMENSIONS[1:]]
    dimensions = [{"name": name, "summary": odd("summary"), "levels": levels} for name in names]
    rubric = save_rubric(parse_rubric({"name": odd("rubric"), "dimensions": dimensions}))
    rows = [
        {"case": odd(f"case {n}"), "prompt": "", "model": odd(model), "output": drawing(10 + n)}
        for n in range(3)
        for model in ("alpha", "beta")
    ]
    rows[-1]["output"] = odd("prose")
    study = making.import_outputs(rows, odd("study"), odd("set"), overlap=2, seed=1, rubric=rubric)
    making.review(ids["reviewer"], (3,) * 5, limit=4, comment=odd("comment"))
    rated = making.review(ids["other"], (1,) * 5, comment=odd("comment"), flagged=True)
    [item] = [each for each in rated if not each.ratings.filter(rater=ids["reviewer"].rater_id)]
    for kind in ("human", "judge"):
        given = [
            making.RatingRow(2, None, row["case"], row["model"], odd(kind), kind, name, 1 + n % 3)
            for n, row in enumerate(rows[:-1])
            for name in names
        ]
        making.answer_imports.import_ratings(given, study_name=study.name)
    rulings.rule(item, [3] * 5, note=odd("ruling"), gold=True, examples=[], by="lee")
    example = next(each for each in rated if each != item)
    rulings.rule(example, [3] * 5, note="", gold=False, examples=names[:1], by="lee")
    failure = Failure.objects.exclude(output__problem="").get()
    promote([failure.pk], set_name=odd("set"), by="lee", note=odd("note"))
    votes = open_study(odd("votes"), Output.objects.all(), Plan(Study.Kind.VOTES, overlap=1))
    making.review(ids["other"], (), winner="a", comment=odd("comment"))
    set_state(votes, Study.State.CLOSED)
    found = {"study": study.pk, "votes": votes.pk, "item": item.pk}
    return found | {"imported": item.output.run_id}


def _run(ids):
    run = launching.run_now(launching.plan(odd("set"), "fast"), by="lee")
    found = {"run": run.pk, "output": run.outputs.first().pk, "job": run.launch.job_id}
    return found | {"failed": run.failed_calls.get().call_id}


def _judge(ids):
    study = Study.objects.get(pk=ids["study"])
    checkup, everything = (
        judging.start(judging.plan(study, "eye", scope=scope), max_cost_usd=None, by="lee")
        for scope in (Scope.CHECKUP, Scope.ALL)
    )
    run_waiting()
    found = {"judging": everything.pk, "checkup": checkup.pk}
    pictured = {"question": Question, "specimen": Specimen}
    return found | {k: v.objects.exclude(picture="").first().pk for k, v in pictured.items()}


def _decisions(ids):
    run = launching.find_run(ids["run"])
    pin(type(run).objects.get(pk=ids["imported"]), odd("baseline"), by="lee")
    gate = gate_run(run, baseline=odd("baseline"), by="lee")
    rollout = steering.start(
        "live", run, steering.Plan(), load_config(), override=odd("why"), by="lee"
    )
    check(run, Policy())
    alert = raise_alert(next(iter(Alert.Kind)), ["test"], odd("alert"))
    return {"gate": gate.pk, "rollout": rollout.pk, "alert": alert.pk}


def _uploads(ids):
    client = Client()
    client.force_login(ids["lead"])

    def post(path, rows=None, **fields):
        if rows:
            fields["file"] = BytesIO("\n".join(map(json.dumps, rows)).encode())
            fields["file"].name = "=1+1 '><planted>.jsonl"
        return re.search(r"/([0-9a-f]+)/", client.post(path, fields).url)[1]

    outputs = [{"prompt": odd("prompt"), "model": odd("gamma"), "output": drawing()}]
    cases = post("/import/", [{"prompt": odd("prompt"), "case": odd("case")}], what="cases")
    log = [{"prompt": odd("prompt"), odd("column"): odd("cell")}]
    folder = post("/sets/collect/", log)
    mapping = {"whole": False, "input": "prompt", "check": "basis", "kind": "text", "header": True}
    mapping |= {"first_index": 0, "size": 5, "seed": 1, "tags": odd("column")}
    export = client.get(f"/sets/versions/{ids['version']}/export?format=git").getvalue()
    client.post("/sets/import", {"file": BytesIO(export), "set_name": odd("copy")})
    return {
        "preview": post("/import/", outputs, what="outputs"),
        "result": post(f"/import/{cases}/", name=odd("more")),
        "folder": post("/sets/collect/", log),
        "collected": post(f"/sets/collect/log/{folder}/", **mapping),
        "work": Job.objects.filter(work__endswith="import_files").get().pk,
    }


def _second_study(ids):
    """The reviewer has been trained on the gold item, and holds one that is not rated yet."""
    first, ann = Study.objects.get(pk=ids["study"]), ids["reviewer"]
    rubric = save_rubric(rulings.with_proposed_examples(first.rubric))
    rows = [{"case": odd("case 1"), "prompt": "", "model": odd("delta"), "output": drawing(40)}]
    set_reviewers(first, [ids["other"].rater])
    study = making.import_outputs(rows, odd("next study"), odd("set"), rubric=rubric)
    configure(study, overlap=1, reviewers=[ann.rater], gold_percent=0, training_items=1)
    making.review(ann, limit=1)
    own = Assignment.objects.filter(rater=ann.rater_id).order_by("pk")
    set_reviewers(first, [])
    dealt = {"token": own[0], "trained": own.get(training=True), "held": making.held(ann)[0]}
    return {name: each.token for name, each in dealt.items()} | {"rubric": rubric.pk}
