from typing import Any

from django.conf import settings
from django.http import HttpRequest

from annotation.triage.queue import Filter

LEAD_TABS = (
    ("Home", "/"),
    ("Review", "/review/"),
    ("Studies", "/studies/"),
    ("Audit", "/audit/"),
    ("Failures", "/failures/"),
    ("Sets", "/sets/"),
    ("Runs", "/runs/"),
    ("Judges", "/judges/"),
    ("Decisions", "/decisions/"),
    ("Rubrics", "/rubrics/"),
    ("People", "/people/"),
)
UNDER = {"/outputs/": "/runs/", "/jobs/": "/people/"}  # Pages with no tab of their own.
REVIEWER_TABS = (("Review", "/review/"), ("My ratings", "/review/mine/"))


def context(request: HttpRequest) -> dict[str, Any]:
    person = getattr(request, "user", None)
    if not (person and person.is_authenticated):
        return {"is_demo": settings.IS_DEMO}
    # While reviewing, a lead gets a reviewer's page: no counts that hint at others' scores.
    tabs: tuple[tuple[str, str], ...] = LEAD_TABS
    if not person.is_lead or request.path.startswith("/review/"):
        tabs = (*LEAD_TABS[: person.is_lead], *REVIEWER_TABS)
    here = next((tab for part, tab in UNDER.items() if request.path.startswith(part)), request.path)
    within = [url for _, url in tabs if here.startswith(url) and url != "/"]
    return {
        "is_demo": settings.IS_DEMO,
        "person": person,
        "tabs": tabs,
        "tab": max(within, key=len, default=request.path),
        "count_failures": Filter().failures().count if tabs is LEAD_TABS else None,
    }
