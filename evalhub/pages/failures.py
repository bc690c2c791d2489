"""The failure queue: cases on the left, the chosen one's outputs on the right."""

import json
from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.db.models import Count, Min, QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.studies.models import FIRST_TURN, Slot
from annotation.triage import promotion, queue
from annotation.triage.models import Failure, Promotion, Reason
from evalhub.pages.access import Request
from evalhub.pages.responses import number, numbers, page_of
from evalhub.pages.tiles import tiles
from scoring.errors import BadInput
from scoring.evalsets.models import Case, EvalSet, Member, Version
from scoring.formats import cells
from scoring.formats.expect import clean_expect, clean_tags
from scoring.names import counted
from scoring.runs.blinding import model_names
from scoring.runs.checks import check_title
from scoring.runs.models import Output

SHOWN_OUTPUTS = 60
LAST_DECIDED = "last_decided"
LAST_SET = "last_set"


def _filter(data: QueryDict) -> queue.Filter:
    tab = data.get("tab", "")
    fields = {key: data.get(key, "").replace("\0", "") for key in ("reason", "model", "dimension")}
    return queue.Filter(tab if tab in queue.TABS else "open", **fields)


def failures(request: Request) -> HttpResponse:
    chosen = _filter(request.GET)
    matching = chosen.failures()
    groups = matching.values("case").annotate(n=Count("pk"), first=Min("output")).order_by("case")
    page = page_of(request, groups, 30)
    rows = _case_rows(request, matching, list(page.object_list))
    # After a decision its case is gone, and the one that followed it takes its place.
    wanted = number(request.GET.get("case"))
    place = next((p for p, row in enumerate(rows) if row["case"].pk >= wanted), len(rows) - 1)
    newest_set = EvalSet.objects.order_by("pk").last()
    set_name = request.session.get(LAST_SET) or (newest_set.name if newest_set else "regressions")
    draft = Version.objects.filter(eval_set__name=set_name, number=None).first()
    dimensions = Reason.objects.filter(kind__in=(Reason.Kind.LOWEST, Reason.Kind.SUSPECTED))
    checks = (
        Reason.objects.filter(kind=Reason.Kind.CHECK).values_list("subject", flat=True).distinct()
    )
    context = {
        "filter": chosen,
        "counts": {tab: queue.Filter(tab).failures().count() for tab in queue.TABS},
        "total": matching.count(),
        "page": page,
        "rows": rows,
        "reasons": {c: check_title(c) for c in checks}
        | {"flag": "flagged", "lowest": "lowest level"},
        "models": model_names(),
        "dimensions": dimensions.values_list("subject", flat=True).distinct().order_by("subject"),
        "set_name": set_name,
        "sets": EvalSet.objects.values_list("name", flat=True),
        "draft": draft,
        "promoted": draft
        and Promotion.objects.filter(version=draft).values("name").distinct().count(),
        "last_decided": request.session.pop(LAST_DECIDED, None),
    }
    if rows:
        context |= _detail(request, matching, rows[place]["case"], set_name)
        context["previous"] = rows[place - 1]["case"] if place else None
        context["following"] = rows[place + 1]["case"] if place + 1 < len(rows) else None
    return render(request, "failures/queue.html", context)


def _case_rows(request: Request, matching: QuerySet[Failure], groups: list[Any]) -> list[dict]:
    ids = [group["case"] for group in groups]
    totals = (
        Output.objects.filter(case__in=ids, run__ready=True)
        .values_list("case")
        .annotate(Count("pk"))
    )
    reasons = Reason.objects.filter(failure__in=matching.filter(case__in=ids))
    titles = defaultdict(list)
    for case, kind, subject in reasons.values_list("failure__case", "kind", "subject").distinct():
        titles[case].append(Reason(kind=kind, subject=subject))
    drawn = (
        matching.filter(case__in=ids, output__problem="")
        .values_list("case")
        .annotate(Min("output"))
    )
    shown = {group["case"]: group["first"] for group in groups} | dict(drawn)
    outputs = Output.objects.select_related("case", "run").in_bulk(shown.values())
    return [
        {
            "case": tile.output.case,
            "tile": tile,
            "n": group["n"],
            "of": of[group["case"]],
            "reasons": titles[group["case"]],
        }
        for of in [dict(totals)]
        for group, tile in zip(
            groups, tiles(request, (outputs[shown[pk]] for pk in ids)), strict=True
        )
        if tile.output
    ]


def _detail(
    request: Request, matching: QuerySet[Failure], case: Case, set_name: str
) -> dict[str, Any]:
    of_case = matching.filter(case=case).select_related(
        "output__run", "output__case", "promotion__version__eval_set"
    )
    shown = list(of_case.prefetch_related("reasons").order_by("pk")[:SHOWN_OUTPUTS])
    passing = Output.objects.filter(case=case, run__ready=True, failure=None).select_related(
        "run", "case"
    )
    name = promotion.name_in(set_name, case)
    members = Member.objects.filter(version__eval_set__name=set_name, name=name)
    member = members.select_related("case").order_by("version_id").last()
    sent = Slot.objects.filter(item__output__case=case, turn=FIRST_TURN, gold_scores__isnull=True)
    base = member.case if member else case
    tags = member.tags if member else shown[0].output.tags
    return {
        "case": case,
        "member": member,
        "editable": base,
        "tags": tags,
        "failures": list(zip(shown, tiles(request, (f.output for f in shown)), strict=True)),
        "sent": set(sent.values_list("item__output", flat=True)),
        "passing": passing.count(),
        "others": tiles(request, passing[:SHOWN_OUTPUTS]) if "others" in request.GET else None,
        "tags_text": "\n".join(f"{key}: {value}" for key, value in tags.items()),
        "expect_text": json.dumps(base.expect, indent=2, ensure_ascii=False) if base.expect else "",
    }


@require_POST
def decide(request: Request) -> HttpResponse:
    data, shown, by = request.POST, request.GET.copy(), request.user.username
    ids, note, action = _chosen(request), data.get("note", "").replace("\0", ""), data.get("action")
    if action in ("promote", "promote_edited"):
        edits = _edits(data) if action == "promote_edited" else None
        draft = promotion.promote(ids, set_name=data.get("set", ""), by=by, note=note, edits=edits)
        request.session[LAST_SET] = draft.eval_set.name
        done = f"promoted to the draft of “{draft.eval_set}”"
    elif action == "dismiss":
        queue.dismiss(ids, note=note, by=by)
        done = "dismissed"
    elif action == "send":
        queue.send_to_review(ids)
        done = "sent to blind review"
    elif action == "undo":
        if _filter(shown).tab in ("open", "suspected"):  # Back to the case that was just decided.
            shown["case"] = str(queue.find_failures(ids[:1])[0].case_id)
        promotion.undo(ids)
        done = "put back in the queue"
    else:
        raise BadInput("Choose what to do.")
    if action not in ("send", "undo") and len(ids) <= 1000:
        request.session[LAST_DECIDED] = ids
    messages.success(request, f"{counted(len(ids), 'failure')} {done}.")
    return redirect(f"/failures/?{shown.urlencode()}")


def _chosen(request: Request) -> list[int]:
    """All that match, or the ticked cases, or else the ticked outputs of the case on show."""
    matching, data = _filter(request.GET).failures().order_by("pk"), request.POST
    if "everything" in data:
        ids = list(matching.values_list("pk", flat=True))
    elif cases := numbers(data.getlist("cases")):
        ids = list(matching.filter(case__in=cases).values_list("pk", flat=True))
    else:
        ids = numbers(data.getlist("failure"))
    if not ids:
        raise BadInput("Tick at least one failure.")
    return ids


def _edits(data: QueryDict) -> dict[str, Any]:
    lines = [line.partition(":") for line in data.get("tags", "").splitlines() if line.strip()]
    if stray := next((key for key, colon, _ in lines if not colon), None):
        raise BadInput(f"Write each tag as “name: value”, not “{stray}”.")
    if not (prompt := cells.prompt(data.get("prompt", "").replace("\r\n", "\n"))):
        raise BadInput("A case needs a prompt.")
    return {
        "prompt": prompt,
        "tags": clean_tags({key.strip(): value.strip() for key, _, value in lines}),
        "expect": clean_expect(data.get("expect", "").strip() or {}),
    }


urlpatterns = [
    path("failures/", failures, name="failures"),
    path("failures/decide", decide, name="decide"),
]
