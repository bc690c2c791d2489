"""One output: its drawing, scorecard, ratings, raw reply and provenance."""

import json

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import path, re_path
from django.views.decorators.http import require_POST

from annotation.studies import cover
from annotation.triage.models import Failure
from evalhub.pages.access import Request, back, refusal
from evalhub.pages.responses import download, number, numbers, picture
from evalhub.pages.tags import figure
from evalhub.pages.tiles import rated_tiles, tiles
from scoring.evalsets.cases import is_private
from scoring.evalsets.exporting import record_export
from scoring.formats.cells import storable
from scoring.runs.blinding import blinded
from scoring.runs.calls import archive
from scoring.runs.calls.models import Call
from scoring.runs.models import Output, ScorecardDetail
from scoring.runs.scoring import score_now
from scoring.svg.scorecard.card import LINES

SHOWN_CHARACTERS = 20_000
COVERED = "This output is covered, because you could still be dealt it."


def find(pk: int) -> Output:
    visible = Output.objects.filter(run__ready=True).select_related(
        "case", "call", "run__set_version__eval_set"
    )
    return get_object_or_404(visible, pk=pk)


def detail(request: Request, pk: int) -> HttpResponse:
    output = find(pk)
    [tile] = tiles(request, [output])
    context: dict[str, object] = {"output": output, "tile": tile}
    if not tile.covered:
        reply = output.reply.text
        card = ScorecardDetail.objects.filter(output=output).values_list("card", flat=True).first()
        siblings = Output.objects.filter(case=output.case, run__ready=True, problem="").exclude(
            pk=pk
        )
        context |= {
            "card": card,
            "lines": card and [(title, card["lines"][key]) for key, title in LINES.items()],
            "rated": rated_tiles(request, output.items.order_by("pk").values_list("pk", flat=True)),
            "failure": (failure := Failure.objects.filter(output=output).first()),
            "reasons": failure and sorted({str(reason) for reason in failure.reasons.all()}),
            "reply": storable(reply[:SHOWN_CHARACTERS]),
            "sent": output.call and json.dumps(output.call.sent, ensure_ascii=False),
            "is_cut": len(reply) > SHOWN_CHARACTERS,
            "siblings": siblings.select_related("run").order_by("run__model", "sample")[:100],
        }
    return render(request, "outputs/detail.html", context)


def drawing(request: Request, pk: int) -> HttpResponse:
    if cover.show(request.user.rater_id, [find(pk).pk]):
        return refusal(request, COVERED, 403)
    return picture(blinded(pk).drawing())


def reference(request: Request, pk: int) -> HttpResponse:
    if (found := blinded(find(pk).pk).reference()) is None:
        raise Http404
    return picture(*found)


def _record(request: Request, what: str, output: Output) -> None:
    record_export(what, by=request.user.username, private=is_private(output.case_id))


def raw(request: Request, pk: int) -> HttpResponseBase:
    output = find(pk)
    if cover.show(request.user.rater_id, [pk]):
        return refusal(request, COVERED, 403)
    _record(request, f"the reply of output {pk}", output)
    return download([bytes(output.reply.body)], f"{output.case.name} {output.run.model}", "txt")


def call(request: Request, pk: str, part: str) -> HttpResponseBase:
    output = find(int(pk))
    if cover.show(request.user.rater_id, [output.pk]):
        return refusal(request, COVERED, 403)
    _record(request, f"the {part} of output {pk}", output)
    return archived(output.call, part)


def archived(call: Call | None, part: str) -> HttpResponseBase:
    """A call's request or answer, as it went over the wire."""
    content_hash = call and (call.request_hash if part == "request" else call.reply_hash)
    if not (call and content_hash):
        raise Http404
    try:
        return download([archive.read(content_hash)], f"call {call.pk} {part}", "txt")
    except FileNotFoundError:
        raise Http404 from None


@require_POST
def uncover(request: Request) -> HttpResponse:
    cover.uncover_by_choice(request.user.rater, numbers(request.POST.getlist("output")))
    return back(request)


@require_POST
def measure(request: Request, pk: int) -> HttpResponse:
    """What background scoring leaves out: portability, and likeness to another output."""
    output = find(pk)
    if "against" not in request.POST:
        portable = score_now(output, portability=True).checks["portable"]
        said = {True: "CairoSVG draws the same picture.", False: "CairoSVG draws another picture."}
        messages.info(
            request, said[portable] if portable is not None else "Not measured: it needs libcairo."
        )
        return back(request)
    other = find(number(request.POST.get("against")))
    metrics = score_now(output, against=other).metrics
    ssim, difference = (figure(metrics.get(key)) for key in ("ssim", "pixel_difference"))
    messages.info(
        request, f"Against {other.run.model}: SSIM {ssim}, pixel difference {difference}."
    )
    return back(request)


urlpatterns = [
    path("outputs/<int:pk>/", detail, name="output"),
    path("outputs/<int:pk>/drawing", drawing, name="drawing"),
    path("outputs/<int:pk>/reference", reference, name="reference"),
    path("outputs/<int:pk>/reply", raw, name="reply"),
    path("outputs/<int:pk>/measure", measure, name="measure"),
    re_path(r"^outputs/(?P<pk>\d+)/call/(?P<part>request|answer)$", call, name="output_call"),
    path("outputs/uncover", uncover, name="uncover"),
]
