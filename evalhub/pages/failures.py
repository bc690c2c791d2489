"""The failure queue: cases on the left, the chosen one's outputs on the right."""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.db.models import Count, Min, Q, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.studies.models import FIRST_TURN, Slot
from annotation.triage import promotion, queue
from annotation.triage.models import Failure, Promotion, Reason
from evalhub.pages.access import Request
from evalhub.pages.responses import number, numbers, page_of
from evalhub.pages.tiles import Tile, tiles
from scoring.errors import BadInput
from scoring.evalsets.browsing import read_tags, write_tags
from scoring.evalsets.models import Case, EvalSet, Member, Version
from scoring.formats import cells
from scoring.formats.expect import clean_expect, clean_tags
from scoring.names import counted
from scoring.runs.blinding import model_names
from scoring.runs.checks import check_title
from scoring.runs.models import Output

SHOWN_OUTPUTS = 60
LAST_DECIDED = "last_decided"
MOST_UNDONE = 1000  # Their ids wait in the session.
LAST_SET = "last_set"


def _filter(data: QueryDict) -> queue.Filter:
    tab = data.get("tab", "")
    fields = {key: data.get(key, "").replace("\0", "") for key in ("reason", "model", "dimension")}
    return queue.Filter(tab if tab in queue.TABS else "open", **fields)


@dataclass(frozen=True)
class CaseRow:
    case: Case
    tile: Tile  # One of its failures: a drawable one, if it has any.
    failing: int
    outputs: int
    reasons: list[Reason]


def failures(request: Request) -> HttpResponse:
    chosen = _filter(request.GET)
    matching = chosen.failures()
    page = page_of(
        request, matching.values_list("case", flat=True).distinct().order_by("case_id"), 30
    )
    rows = _case_rows(request, matching, list(page))
    # After a decision its case is gone, and the one that followed it takes its place.
    cases, wanted = [row.case for row in rows], number(request.GET.get("case"))
    place = next((p for p, case in enumerate(cases) if case.pk >= wanted), len(cases) - 1)
    case = cases[place] if cases else None
    set_name = request.session.get(LAST_SET) or _likely_set(case)
    draft = Version.objects.filter(eval_set__name=set_name, number=None).first()
    promoted = Promotion.objects.filter(version=draft).values("name").distinct()
    context = {
        "filter": chosen,
        "counts": {tab: queue.Filter(tab).failures().count() for tab in queue.TABS},
        "total": matching.count(),
        "page": page,
        "rows": rows,
        "previous": cases[place - 1] if place > 0 else None,
        "following": cases[place + 1] if place + 1 < len(cases) else None,
        "set_name": set_name,
        "sets": EvalSet.objects.values_list("name", flat=True),
        "draft": draft,
        "promoted": promoted.count() if draft else 0,
        "last_decided": request.session.pop(LAST_DECIDED, None),
    }
    context |= _choices() | (_detail(request, matching, case, set_name) if case else {})
    return render(request, "failures/queue.html", context)


def _likely_set(case: Case | None) -> str:
    """The set that has the case, or else the one that was last promoted to."""
    names = "version__eval_set__name"
    holding = Member.objects.filter(case=case).order_by("version_id").values_list(names, flat=True)
    promoted = Promotion.objects.order_by("pk").values_list(names, flat=True)
    return (case and holding.last()) or promoted.last() or "regressions"


def _choices() -> dict[str, Any]:
    """What the filter offers."""

    def subjects(*kinds: Reason.Kind) -> list[str]:
        reasons = Reason.objects.filter(kind__in=kinds)
        return sorted(reasons.values_list("subject", flat=True).distinct())

    checks = {check: check_title(check) for check in subjects(Reason.Kind.CHECK)}
    return {
        "reasons": checks | {"flag": "flagged", "lowest": "lowest level"},
        "models": model_names(),
        "dimensions": subjects(Reason.Kind.LOWEST, Reason.Kind.SUSPECTED),
    }


def _case_rows(request: Request, matching: QuerySet[Failure], ids: list[int]) -> list[CaseRow]:
    listed = matching.filter(case__in=ids)
    drawable = Min("output", filter=Q(output__problem=""))
    groups = listed.values("case").annotate(n=Count("pk"), face=Coalesce(drawable, Min("output")))
    failing = {group["face"]: group["n"] for group in groups}
    visible = Output.objects.filter(case__in=ids, run__ready=True)
    sizes = dict(visible.values_list("case").annotate(Count("pk")))
    stated = Reason.objects.filter(failure__in=listed).order_by("kind", "subject").distinct()
    reasons = defaultdict(list)
    for case, kind, subject in stated.values_list("failure__case", "kind", "subject"):
        reasons[case].append(Reason(kind=kind, subject=subject))
    faces = list(_with_names(Output.objects.filter(pk__in=failing)).order_by("case_id"))
    return [
        CaseRow(face.case, tile, failing[face.pk], sizes[face.case_id], reasons[face.case_id])
        for face, tile in zip(faces, tiles(request, faces), strict=True)
    ]


def _with_names(outputs: QuerySet[Output]) -> QuerySet[Output]:
    return outputs.select_related("case", "run")


def _detail(
    request: Request, matching: QuerySet[Failure], case: Case, set_name: str
) -> dict[str, Any]:
    related = ("output__run", "output__case", "promotion__version__eval_set")
    of_case = matching.filter(case=case).select_related(*related).prefetch_related("reasons")
    shown = list(of_case.order_by("pk")[:SHOWN_OUTPUTS])
    passing = _with_names(Output.objects.filter(case=case, run__ready=True, failure=None))
    name = promotion.name_in(set_name, case)
    members = Member.objects.filter(version__eval_set__name=set_name, name=name)
    member = members.select_related("case").order_by("version_id").last()
    sent = Slot.objects.filter(item__output__case=case, turn=FIRST_TURN, gold_scores__isnull=True)
    base, tags = (member.case, member.tags) if member else (case, shown[0].output.tags)
    return {
        "case": case,
        "member": member,
        "editable": base,
        "tags": tags,
        "failures": list(zip(shown, tiles(request, (f.output for f in shown)), strict=True)),
        "sent": set(sent.values_list("item__output", flat=True)),
        "passing": passing.count(),
        "others": tiles(request, passing[:SHOWN_OUTPUTS]) if "others" in request.GET else None,
        "tags_text": "\n".join(write_tags(tags)),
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
    if action not in ("send", "undo") and len(ids) <= MOST_UNDONE:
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
    tags = read_tags(data.get("tags", "").splitlines())
    if not (prompt := cells.prompt(data.get("prompt", "").replace("\r\n", "\n"))):
        raise BadInput("A case needs a prompt.")
    return {
        "prompt": prompt,
        "tags": clean_tags({key: value for key, value in tags.items() if value}),
        "expect": clean_expect(data.get("expect", "").strip() or {}),
    }


urlpatterns = [
    path("failures/", failures, name="failures"),
    path("failures/decide", decide, name="decide"),
]
