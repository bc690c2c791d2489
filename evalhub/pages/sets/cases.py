"""Browsing, searching and editing a set's cases."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.triage.regressions import promotions_up_to
from evalhub.pages.access import Request
from evalhub.pages.sets.frame import QUICK_CASES, frame, start
from evalhub.pages.tiles import tiles
from scoring.errors import BadInput
from scoring.evalsets import editing, jobs, tallies, versions
from scoring.evalsets.browsing import GROUPS, Search, read_tags, write_tags
from scoring.evalsets.cases import is_private, private_among
from scoring.evalsets.drafts import Conflict
from scoring.evalsets.models import EvalSet, Member

PAGE = 50
MOST_FOUND = 1000  # Counting every match of a common word would take longer than the page.


def search_in(query: QueryDict) -> Search:
    return Search(query.get("q", ""), read_tags(query.getlist("tag")), query.get("only", ""))


def listed(members: Iterable[Member]) -> list[Any]:
    """Members as sets/cases_table.html shows them."""
    rows: list[Any] = list(members)
    private = private_among(member.case_id for member in rows)
    for member in rows:
        member.secret, member.stamp = member.case_id in private, editing.stamp(member)
    return rows


def browse(request: Request, pk: int) -> HttpResponse:
    context, search = frame(request, pk), search_in(request.GET)
    version = context["version"]
    ids = search.members(version).values_list("pk", flat=True)
    if search:
        found = list(ids.order_by("pk")[: MOST_FOUND + 1])
        pages, context["more"] = Paginator(found[:MOST_FOUND], PAGE), len(found) > MOST_FOUND
    else:
        pages = Paginator(ids.order_by("name"), PAGE)
        pages.count = version.size
    page = pages.get_page(request.GET.get("page"))
    by_id = Member.objects.select_related("case").in_bulk(list(page))
    context |= {"page": page, "members": listed(by_id[pk] for pk in page if pk in by_id)}
    context |= {"search": search, "groups": GROUPS}
    context["axes"] = tallies.usual_axes(tallies.tag_keys(version))
    return render(request, "sets/cases.html", context)


@require_POST
def bulk(request: Request, pk: int) -> HttpResponse:
    eval_set, data = get_object_or_404(EvalSet, pk=pk), request.POST
    terms = {"set_name": eval_set.name, "action": data.get("action", "")}
    change = {"tags": read_tags([data.get("new_tag", "")])} if terms["action"] == "tag" else {}
    if "all" not in data:
        picks = (pick.partition(":") for pick in data.getlist("pick"))
        names = {name: stamp for stamp, _, name in picks}
        return start(request, jobs.bulk_edit, quick=True, names=names, **terms, **change)
    found = {"search": asdict(search_in(data)), "seen": data.get("seen"), "names": {}}
    quick = tallies.size(versions.newest(eval_set)) <= QUICK_CASES
    return start(request, jobs.bulk_edit, quick=quick, **found, **terms, **change)


def member(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Member.objects.select_related("case", "version__eval_set"), pk=pk)
    eval_set = found.version.eval_set
    newest = versions.newest(eval_set).members.filter(name=found.name).first()
    typed, status = _as_typed(found), 200
    context: dict[str, Any] = {}
    if request.method == "POST":
        typed = {key: request.POST.get(key, "") for key in typed}
        try:
            saved = _save(eval_set, found.name, typed, by=request.user.username)
        except BadInput as refusal:
            # What was typed stays on the page, beside the case as it is now.
            context["refusal"], status = str(refusal), 400
            if isinstance(refusal, Conflict) and newest:
                found, status = newest, 409
                context["theirs"] = _as_typed(newest)
                typed["stamp"] = context["theirs"]["stamp"]
        else:
            messages.success(request, "Saved in the draft.")
            return redirect("member", saved.pk)
    promotions = promotions_up_to(found.version).filter(name=found.name)
    promotions = promotions.select_related("failure__output__case")
    lineage = zip(promotions, tiles(request, (p.failure.output for p in promotions)), strict=True)
    context |= {"member": found, "newest": newest, "typed": typed, "lineage": list(lineage)}
    context |= {"expect": _as_typed(found)["expect"], "secret": is_private(found.case_id)}
    return render(request, "sets/member.html", context, status=status)


def _as_typed(member: Member) -> dict[str, str]:
    return {
        "prompt": member.case.prompt,
        "expect": json.dumps(member.case.expect, indent=2, ensure_ascii=False),
        "tags": "\n".join(write_tags(member.tags)),
        "stamp": editing.stamp(member),
    }


def _save(eval_set: EvalSet, name: str, typed: dict[str, str], *, by: str) -> Member:
    """Only what was changed is read back: a tag may hold what `key=value` lines can't."""
    current = versions.newest(eval_set).members.filter(name=name).first()
    before = _as_typed(current) if current else {}
    edits: dict[str, Any] = {
        key: text
        for key in ("prompt", "expect", "tags")
        if (text := typed[key].replace("\r\n", "\n")) != before.get(key)
    }
    if "tags" in edits:
        edits["tags"] = read_tags(edits["tags"].split("\n"))
    return editing.edit_case(eval_set.name, name, by=by, seen=typed["stamp"] or "none", **edits)


urlpatterns = [
    path("sets/<int:pk>/cases/", browse, name="set_cases"),
    path("sets/<int:pk>/cases/edit", bulk, name="edit_cases"),
    path("sets/cases/<int:pk>/", member, name="member"),
]
