import json

import pytest

from annotation.studies.models import Study
from evalhub.api import transfer
from scoring.activity.models import Entry
from scoring.jobs.running import run_waiting
from scoring.runs.models import Output
from tests import making

SECRET = {"case": "hush", "prompt": "Draw the secret.", "private": True}


def table(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def closed_study(api, rows, name="s", **terms):
    """Closed, so that nothing in it is covered."""
    study = api.post("/import/outputs", table(rows), study=name, **terms)["study"]
    api.send("PATCH", f"/studies/{study}", {"state": "closed"})
    return study


def scores(rater, kind, rows, score=lambda place: 1 + place % 3):
    who = {"rater": rater, "rater_kind": kind, "dimension": "Editability"}
    return [
        who | {"case": row["case"], "model": row["model"], "score": score(place)}
        for place, row in enumerate(rows)
    ]


def test_a_script_imports_audits_and_exports(api):
    rows = making.grid(6)
    study = closed_study(api, rows, overlap=3, seed=7)
    rated = scores("ann", "human", rows) + scores("eye", "judge", rows)

    said = api.post("/import/ratings", table(rated), study="s")["said"]

    assert said.startswith("Added 24 ratings")
    assert api.items("/studies", name="s")[0].items() >= {"size": 12, "overlap": 3}.items()
    audit = api.get(f"/studies/{study}/agreement")["dimensions"]["Editability"]
    assert (audit["judges"]["eye"]["n"], audit["judges"]["eye"]["kappa"]) == (12, 1)
    mine = api.items(f"/studies/{study}/ratings", rater="eye", model="beta-2")
    assert [each["scores"]["Editability"] for each in mine] == [2, 1, 3, 2, 1, 3]
    assert [r["output"] for r in api.lines("/export/outputs")] == [r["output"] for r in rows]


def test_pages_hold_every_row_once(api):
    votes = [{"case": f"c{n}", "model_a": "m", "model_b": "n", "winner": "a"} for n in range(5)]
    who = {"rater": "ann", "rater_kind": "human"}
    study = api.post("/import/votes", table(v | who for v in votes), study="v")["study"]

    cases, address = [], f"/api/studies/{study}/votes?limit=2"
    while address:
        page = api.client.get(address).json()
        cases, address = [*cases, *(vote["case"] for vote in page["items"])], page["next"]

    assert (cases, page["count"]) == (["c0", "c1", "c2", "c3", "c4"], 5)
    assert api.get(f"/studies/{study}/ranking")["matrix"]["wins"] == [[0, 5], [0, 0]]


def test_a_bad_file_is_refused_with_its_row_and_stores_nothing(api):
    rows = [*making.grid(1), {"prompt": "p", "model": "", "output": ""}]

    error = api.post("/import/outputs", table(rows), study="s", status=400)["error"]

    assert error.startswith('row 3, column "model"')
    assert not Study.objects.exists() and not Output.objects.exists()


def test_a_file_past_the_size_of_other_bodies_becomes_a_job(api):
    rows = making.grid(1)
    rows[0]["output"] += " " * transfer.QUICK_BYTES

    job = api.post("/import/outputs", table(rows), study="s", status=202)
    run_waiting()

    assert (job["state"], api.get(f"/jobs/{job['id']}")["state"]) == ("queued", "done")
    assert Output.objects.count() == 2


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"ids": list(range(1, 1002)), "reason": "x"}, 422, "ids: List should have at most 1000"),
        ({"ids": [1], "reason": "x" * 3_000_000}, 413, "limit"),
        ({"ids": [1], "reasn": "x"}, 422, "reasn"),
        ({"ids": [1], "reason": "\0"}, 400, "NUL"),
        (b'{"ids": [1], "reason": NaN}', 400, "nan"),
        (b"[" * 100_000, 400, "not JSON"),
    ],
    ids=["batch", "bytes", "key", "nul", "nan", "depth"],
)
def test_a_bad_body_is_refused_with_its_cause(api, body, status, cause):
    assert cause in api.post("/failures/dismiss", body, status=status)["error"]


def test_failures_are_promoted_published_and_compared(api):
    closed_study(api, [row | {"output": making.BROKEN} for row in making.grid(2, ["m"])])
    first, second = api.items("/failures", reason="parseable")
    assert (first["case"], first["model"], first["reasons"]) == ("c0", "m", ["not parseable"])

    pk = api.post("/failures/promote", {"ids": [first["id"]], "set": "core"})["set"]
    api.post("/failures/dismiss", {"ids": [second["id"]], "reason": "Known."})
    published = api.post(f"/sets/{pk}/publish")
    api.post("/sets/generate", {"set": "core", "count": 2, "seed": 1})
    api.post(f"/sets/{pk}/retire", {"cases": ["c0"]})

    assert (published["version"], published["cases"], api.items("/failures")) == (1, 1, [])
    assert [c["regression"] for c in api.items(f"/sets/{pk}/cases")] == [[{"check": "parseable"}]]
    changes = api.items(f"/sets/{pk}/diff", old="1", new="draft")
    assert sorted(each["change"] for each in changes) == ["added", "added", "removed"]
    assert api.post("/failures/undo", {"ids": [second["id"]]}) == {"count": 1}


def test_a_study_is_opened_on_runs_narrowed_and_extended(api, person):
    closed_study(api, making.grid(4))
    person("ann")
    runs = [run["id"] for run in api.items("/runs")]

    new = {"name": "again", "runs": runs[:1], "reviewers": ["ann"]}
    study = api.post("/studies", new, status=201)
    wave = api.post(f"/studies/{study['id']}/extend", {"runs": runs[1:]})
    changed = api.send("PATCH", f"/studies/{study['id']}", {"gold_percent": 9})

    assert (study["size"], wave["added"]) == (4, 4)
    assert (changed["reviewers"], changed["gold_percent"], changed["size"]) == (["ann"], 9, 8)


def test_private_cases_leave_only_by_name_with_the_scope_and_on_record(api, script, lead):
    pk = api.post("/import/cases", table([{"case": "open", "prompt": "p"}]), set="core")["set"]
    api.post(f"/sets/{pk}/publish")
    api.post("/import/cases", table([SECRET]), set="core")
    api.post(f"/sets/{pk}/publish")
    rows = [SECRET | {"model": "m", "output": making.NO_VIEWBOX}]
    rows.append(rows[0] | {"model": "n"})
    study = closed_study(api, rows, set="core")
    api.post("/import/ratings", table(scores("ann", "human", rows)), study="s")
    vote = {"case": "hush", "model_a": "m", "model_b": "n", "winner": "a"}
    api.post("/import/votes", table([vote | {"rater": "ann", "rater_kind": "human"}]), study="s")
    output = Output.objects.first()
    paths = [f"/sets/{pk}/{part}" for part in ("cases", "export", "diff")]
    paths += [f"/export/{what}" for what in ("outputs", "ratings", "votes")]
    paths += [f"/studies/{study}/ratings", f"/studies/{study}/votes", "/failures"]
    paths += [f"/runs/{output.run_id}/outputs", f"/outputs/{output.pk}"]
    trusted, released = (
        script(lead, "read", "private"),
        Entry.objects.filter(action__contains="rel"),
    )

    def text(who, path, **query):
        query |= {"old": 1, "new": 2} if "diff" in path else {}
        return who.client.get(f"/api{path}", query).getvalue().decode()

    for count, path in enumerate(paths):
        assert "hush" not in text(trusted, path), path
        assert "scope private" in text(api, path, include_private=True), path
        assert released.count() == count
        assert "hush" in text(trusted, path, include_private=True), path
    assert [entry.by for entry in released.all()] == ["lee"] * len(paths)
    trusted.get(f"/outputs/{output.pk}/drawing", status=404)


def test_what_a_lead_could_still_be_dealt_stays_covered_until_they_uncover_it(api):
    rows = [row | {"output": making.NO_VIEWBOX} for row in making.grid(1)]
    study = api.post("/import/outputs", table(rows), study="s")["study"]
    api.post("/import/ratings", table(scores("eye", "judge", rows)), study="s")
    output = Output.objects.order_by("pk").first().pk

    shown = api.get(f"/outputs/{output}")
    ratings, export = api.get(f"/studies/{study}/ratings"), api.get("/export/ratings")

    assert {key for key, value in shown.items() if value} == {"id", "case", "prompt", "covered"}
    assert (ratings["items"], ratings["covered"]) == ([], 2)
    assert (export.getvalue(), export["Evalhub-Covered"]) == (b"", "2")
    assert {(f["model"], *f["reasons"]) for f in api.items("/failures")} == {(None,)}
    api.get(f"/outputs/{output}/drawing", status=403)

    assert api.post("/outputs/uncover", {"ids": [output]}) == {"count": 1}
    assert api.get(f"/outputs/{output}")["output"] == making.NO_VIEWBOX
    assert "sandbox" in api.get(f"/outputs/{output}/drawing")["Content-Security-Policy"]
    assert api.post(f"/studies/{study}/uncover") == {"count": 1}
    assert len(api.items(f"/studies/{study}/ratings")) == 2


def test_lists_take_as_many_queries_however_long(api, django_assert_max_num_queries):
    rows = [row | {"output": making.NO_VIEWBOX} for row in making.grid(40)]
    study = closed_study(api, rows)
    api.post("/import/ratings", table(scores("ann", "human", rows)), study="s")
    run = api.items("/runs")[0]["id"]

    for path in (f"/studies/{study}/ratings", f"/runs/{run}/outputs", "/failures"):
        with django_assert_max_num_queries(16):
            assert len(api.items(path)) >= 40
