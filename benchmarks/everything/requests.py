"""Every API operation, one page of each kind, and the forms whose work grows with the workspace.

A line is a method and an address; then a JSON body, `@FILE` or a form's fields. A
DOWNLOAD is a GET that is timed once.
"""

import json
import re
from urllib.parse import parse_qs

from tests.crawling import one_of_each_page

LEFT_OUT: dict[str, str] = {}  # "METHOD /api/path/{id}", with why.
# The crawl takes the first page of each kind that it meets, so it starts from the large ones.
LARGE_PAGES = """
    /audit/$study/ /audit/$study/ranking/ /studies/$study/ /sets/$set/ /runs/$run/ /outputs/$output/
    /decisions/compare/?study=$study /decisions/candidates/$run/ /decisions/rollouts/$rollout/
    /judges/prompt/?judge=seer&study=$study /judges/start/?judge=seer&study=$study /
"""
BEFORE_PAGES = """
    POST /api/rollouts {"alias": "live", "run": $run, "automatic": false, "override": "simulated"}
"""
AFTER_PAGES = """
    GET /decisions/compare/?study=$study&judge=$judge
    GET /sets/$set/cases/?q=zeppelin
    GET /studies/forecast?runs=$run&runs=$rival&name=new&kind=ratings
    GET /api/me
    GET /api/studies
    GET /api/studies/$study
    GET /api/studies/$study/ratings
    GET /api/studies/$study/votes
    GET /api/studies/$study/agreement
    GET /api/studies/$study/ranking
    GET /api/studies/$study/comparison
    GET /api/studies/$study/judgings
    GET /api/judgings/$judging
    GET /api/comparison?runs=$run&runs=$rival
    GET /api/rubrics
    GET /api/failures
    GET /api/sets
    GET /api/sets/$set/cases
    GET /api/runs
    GET /api/runs/$run
    GET /api/runs/$run/scorecards
    GET /api/runs/$run/outputs
    GET /api/runs/$run/gate
    GET /api/baselines
    GET /api/aliases/live
    GET /api/routing
    GET /api/rollouts
    GET /api/rollouts/$rollout
    GET /api/alerts
    GET /api/metrics
    GET /api/jobs/$job
    GET /api/review/mine
    POST /api/outputs/uncover {"ids": [$output]}
    GET /outputs/$output/drawing
    GET /api/outputs/$output
    GET /api/outputs/$output/drawing
    POST /audit/$study/disputes/$item/ d0=2
    POST /api/studies/$study/uncover
    GET /api/studies/$study/ratings?offset=500
    DOWNLOAD /api/export/ratings?study=$study
    DOWNLOAD /api/export/votes?study=$study
    DOWNLOAD /api/export/outputs?study=$study
    DOWNLOAD /api/sets/$set/export
    DOWNLOAD /api/runs/$run/baseline
    DOWNLOAD /audit/$study/report
    DOWNLOAD /decisions/compare/report?study=$study
    DOWNLOAD /decisions/gates/$gate.xml
    POST /api/import/outputs?study=uploaded @small-outputs.jsonl
    POST /api/import/ratings?study=large @small-ratings.jsonl
    POST /api/import/votes?study=large @small-votes.jsonl
    POST /api/import/cases?set=large @log.jsonl
    POST /api/import/rubric @rubric.yaml
    POST /api/sets/$set/retire {"cases": ["case-10"]}
    GET /api/sets/$set/diff?old=1&new=draft
    POST /api/sets/$set/publish
    POST /api/sets/generate {"set": "large", "count": 40, "seed": 2}
    POST /sets/$set/publish
    POST /api/studies {"name": "sampled", "runs": [$run, $rival], "cases": 100}
    PATCH /api/studies/$study {"gold_percent": 10}
    POST /api/studies/$newest_study/extend {"cases": 200}
    POST /studies/$study/change state=paused
    POST /studies/$study/change state=open
    POST /audit/$study/reviewers/set-aside rater=$rater&reason=simulated
    POST /audit/$study/reviewers/set-aside rater=$rater&restore=1
    POST /api/failures/review {"ids": [$suspected]}
    POST /api/failures/dismiss {"ids": [$failure], "reason": "simulated"}
    POST /api/failures/undo {"ids": [$dismissed]}
    POST /api/failures/promote {"ids": [$failure], "set": "large"}
    POST /failures/decide failure=$failure&action=promote&set=large
    POST /api/baselines {"name": "large", "run": $rival}
    POST /api/runs/$run/gate {"baseline": "large"}
    POST /decisions/candidates/$rival/pin name=large
    POST /decisions/candidates/$run/gate baseline=large
    POST /api/studies/$study/judgings/estimate {"judge": "seer"}
    POST /api/studies/$study/judgings {"judge": "seer"}
    POST /api/jobs/$job/cancel
    POST /api/runs/estimate {"set": "large", "model": "drawer"}
    POST /api/runs {"set": "small", "model": "drawer", "samples": 2}
    POST /api/runs/$called_run/cancel
    POST /api/runs/$called_run/resume
    POST /api/resolve {"alias": "live", "user": "someone"}
    POST /api/route {"user": "someone"}
    POST /api/moves {"alias": "seer", "to": "drawer", "why": "simulated"}
    POST /api/rollouts/$rollout/steer {"action": "advance"}
    POST /api/alerts/$alert/dismiss
    POST /decisions/alerts/$alert/dismiss
"""
# These need the answer to an earlier request, so functions below send them.
BY_HAND = """
    POST /api/events
    POST /api/review/next
    GET /api/review/token/drawing/a
    GET /api/review/token/reference
    PUT /api/review/token
    POST /api/review/token/skip
"""


def refuse_untimed(browser):
    lines = [
        line.replace("DOWNLOAD", "GET") for line in _lines(BEFORE_PAGES + AFTER_PAGES + BY_HAND)
    ]
    sent = {re.match(r"\S+ [^ ?]+", line)[0] for line in lines}
    untimed = [
        name
        for path, operations in browser.http.get("/api/openapi.json").json()["paths"].items()
        for name in (f"{method.upper()} {path}" for method in operations)
        if name not in LEFT_OUT
        and not any(re.fullmatch(re.sub(r"{\w+}", "[^/]+", name), each) for each in sent)
    ]
    if untimed:
        raise SystemExit(f"Time these operations, or leave them out with a reason: {untimed}")


def time_all(browser):
    from annotation.studies.models import Study

    # So that every rating which is saved is of the large study.
    Study.objects.exclude(name="large").filter(state="open").update(state=Study.State.PAUSED)
    print("\n     ms  again   cold queries")
    _send_all(browser, BEFORE_PAGES)
    _report_events(browser)
    _review(browser)
    start = browser.stage.fill_in(LARGE_PAGES).split()
    for address in one_of_each_page(browser.http, start).values():
        if not address.endswith("/baseline"):  # A download, and refused until it is uncovered.
            browser.read(address)
    _send_all(browser, AFTER_PAGES)
    print()


def _lines(text):
    return [line.strip() for line in text.splitlines() if line.strip()]


def _send_all(browser, text):
    for line in _lines(text):
        method, address, body = [*browser.stage.fill_in(line).split(" ", 2), ""][:3]
        if method == "GET":
            browser.read(address)
        elif method == "DOWNLOAD":
            browser.download(address)
        elif body.startswith("@"):
            file = browser.stage.workspace.folder / body[1:]
            browser.write(method, address, content=file.read_bytes())
        elif address.startswith("/api/"):
            browser.write(method, address, json=json.loads(body or "null"))
        else:
            browser.write(method, address, data=parse_qs(body))


def _report_events(browser):
    """One for each user, in the largest batches. The last is timed."""
    from evalhub.decisions.rollouts import aliases, steering
    from scoring.db import batches

    rollout = steering.find(browser.stage["rollout"])
    metrics = {"success": True, "latency_ms": 800.0, "cost_usd": 0.01}
    shared = {"alias": "live", "rollout": rollout.pk, "metrics": metrics}
    events = (
        shared | {"id": user, "user": user, "arm": aliases.arm_of(user, rollout.salt, 5)}
        for user in map(str, range(browser.stage.size))
    )
    *earlier, last = batches(events, 1000)
    for batch in earlier:
        browser.http.post("/api/events", json={"events": batch}).raise_for_status()
    browser.write("POST", "/api/events", json={"events": last})


def _review(browser):
    from tests.making import DIMENSIONS
    from tests.workspaces import review_fields

    for skip in (False, True):
        address = f"/api/review/{browser.write('POST', '/api/review/next').json()['card']['token']}"
        if skip:
            browser.write("POST", f"{address}/skip")
        else:
            browser.read(f"{address}/drawing/a")
            browser.read(f"{address}/reference")
            browser.write("PUT", address, json={"scores": dict.fromkeys(DIMENSIONS, 2)})
    browser.write("POST", "/review/", data=review_fields(browser.http.get("/review/")))
