"""A reviewer's pages. The script posts the same form as a browser without it, and asks for JSON."""

import uuid
from dataclasses import replace

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.review import cards, dealing, history, saving
from annotation.review.cards import Card
from annotation.studies.models import Assignment, Study
from evalhub.accounts.models import Person
from evalhub.pages import review_form
from evalhub.pages.access import UNSAVED, Request, for_reviewers, refusal, wants_json
from evalhub.pages.responses import page_of, picture
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.runs.blinding import model_names
from scoring.svg.names import mask_for

CHOSEN_STUDY = "study"


@for_reviewers
def review(request: Request) -> HttpResponse:
    if wants_json(request) and request.method == "POST":
        return _exchange(request)
    data = request.POST or QueryDict(request.session.pop(UNSAVED, ""))
    try:
        with exclusive():
            answered = _take(request, data)
            if answered and answered.training and "skip" not in data:
                return redirect("feedback", answered.token)
            tokens = _hold(request, 1)
    except BadInput as error:
        return _again(request, data, str(error), 422)
    if answered and "then" in data:
        messages.success(request, "Saved.")
        return redirect("mine")
    card = cards.card_for(request.user.rater_id, tokens[0]) if tokens else None
    return _page(request, card, saved=answered is not None and "skip" not in data)


def _exchange(request: Request) -> HttpResponse:
    """Take an answer, if there is one, and send the cards that the browser lacks."""
    rater_id = request.user.rater_id
    if request.POST.get("person") != request.user.username:
        return refusal(request, "Someone else is signed in here now.", 401)
    try:
        with exclusive():
            _take(request, request.POST)
            tokens = _hold(request, dealing.MAX_LEASES)
    except BadInput as error:
        return refusal(request, str(error), 422)  # The one answer on which the browser gives up.
    lacking = [token for token in tokens if str(token) not in request.POST.getlist("have")]
    found = [card for token in lacking if (card := cards.card_for(rater_id, token))]
    reply: dict[str, object] = {
        "held": tokens,
        "cards": [render_to_string("review/card.html", _card_context(card)) for card in found],
    }
    if not tokens:
        reply["done"] = render_to_string("review/done.html", _done_context(request), request)
    elif current := saving.find_assignment(rater_id, tokens[0]):
        progress = cards.progress_of(current, mask_for(model_names(), ""))
        reply["progress"] = render_to_string("review/progress.html", {"progress": progress})
    return JsonResponse(reply)


def _take(request: Request, data: QueryDict) -> Assignment | None:
    """Save or skip what the form names."""
    if "token" not in data:
        return None
    if (assignment := _assignment(request, data)) is None:
        raise BadInput("That item was not dealt to you, so nothing was saved.")
    if "skip" in data:
        dealing.skip(assignment)
    elif "unskip" in data:
        dealing.unskip(assignment)
    else:
        answer = review_form.read_answer(data, assignment.slot.study)
        review_form.refuse_incomplete(answer, data, assignment.slot.study)
        saving.save(assignment, answer)
    return assignment


def _assignment(request: Request, data: QueryDict) -> Assignment | None:
    try:
        token = uuid.UUID(data.get("token", ""))
    except ValueError:
        return None
    return saving.find_assignment(request.user.rater_id, token)


def _hold(request: Request, count: int) -> list[uuid.UUID]:
    return dealing.hold(request.user.rater_id, count, first=request.session.get(CHOSEN_STUDY))


def _again(request: Request, data: QueryDict, problem: str, status: int) -> HttpResponse:
    """The same item with what was entered, so that nothing has to be entered twice."""
    assignment = _assignment(request, data)
    if not (assignment and (card := cards.card_for(request.user.rater_id, assignment.token))):
        return refusal(request, problem, status)
    card = replace(card, answer=review_form.read_answer(data, assignment.slot.study))
    response = _page(request, card, problem=problem)
    response.status_code = status
    return response


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    if isinstance(request.user, Person) and "token" in request.POST and not wants_json(request):
        return _again(request, request.POST, "Not saved yet: save it once more.", 403)  # type: ignore[arg-type]
    return refusal(
        request, "This page was open for too long. Go back, reload it and try again.", 403
    )


def _page(request: Request, card: Card | None, **extra: object) -> HttpResponse:
    context = _card_context(card) if card else _done_context(request)
    return render(request, "review/page.html", context | extra)


def _card_context(card: Card) -> dict[str, object]:
    fields = "" if card.is_pair else review_form.rubric_fields(card)
    return {"card": card, "fields": fields, "progress": card.progress}


def _done_context(request: Request) -> dict[str, object]:
    rater_id = request.user.rater_id
    return {
        "remaining": dealing.remaining(rater_id),
        "has_rated": history.saved_by(rater_id).exists(),
        "person": request.user,
    }


@for_reviewers
def correct(request: Request, token: uuid.UUID) -> HttpResponse:
    get_object_or_404(history.saved_by(request.user.rater_id), token=token)
    return _page(request, cards.card_for(request.user.rater_id, token), then="then" in request.GET)


@for_reviewers
def undo(request: Request) -> HttpResponse:
    last = history.saved_by(request.user.rater_id).first()
    return redirect("correct", last.token) if last else redirect("review")


@for_reviewers
def feedback(request: Request, token: uuid.UUID) -> HttpResponse:
    trained = saving.assignments_of(request.user.rater_id).filter(training=True)
    assignment = get_object_or_404(trained, token=token, state=Assignment.State.SAVED)
    lessons = history.feedback(assignment)
    context = {
        "lessons": lessons,
        "matched": sum(lesson.given == lesson.ruled for lesson in lessons),
        "card": cards.card_for(request.user.rater_id, token),
    }
    return render(request, "review/feedback.html", context)


@for_reviewers
def mine(request: Request) -> HttpResponse:
    rater_id, mask = request.user.rater_id, mask_for(model_names(), "")
    page = page_of(request, history.saved_by(rater_id), 30)
    context = {
        "page": page,
        "rows": history.with_answers(page.object_list, rater_id),  # type: ignore[arg-type]
        "studies": [(study.pk, mask(study.name)) for study in dealing.unfinished_studies(rater_id)],
    }
    return render(request, "review/mine.html", context)


@for_reviewers
@require_POST
def choose_study(request: Request, pk: int) -> HttpResponse:
    rater_id = request.user.rater_id
    dealing.turn_to(rater_id, get_object_or_404(Study.objects.open_to(rater_id), pk=pk))
    request.session[CHOSEN_STUDY] = pk
    return redirect("review")


@for_reviewers
@require_POST
def skipped_again(request: Request) -> HttpResponse:
    dealing.deal_skipped_again(request.user.rater_id)
    return redirect("review")


@for_reviewers
def drawing(request: Request, token: uuid.UUID, side: int) -> HttpResponse:
    output = cards.output_of(request.user.rater_id, token, side) if side < 2 else None
    return picture(output.drawing() if output else None)


@for_reviewers
def reference(request: Request, token: uuid.UUID) -> HttpResponse:
    output = cards.output_of(request.user.rater_id, token, 0)
    if not (output and (found := output.reference())):
        raise Http404
    return picture(*found)


@for_reviewers
def example(request: Request, rubric: int, dimension: int, level: int) -> HttpResponse:
    output = cards.example_of(request.user.rater_id, rubric, dimension, level)
    return picture(output.drawing() if output else None)


urlpatterns = [
    path("review/", review, name="review"),
    path("review/<uuid:token>/drawing/<int:side>", drawing),
    path("review/<uuid:token>/reference", reference),
    path("review/<uuid:token>/", correct, name="correct"),
    path("review/<uuid:token>/feedback/", feedback, name="feedback"),
    path("review/undo/", undo),
    path("review/skipped", skipped_again),
    path("review/mine/", mine, name="mine"),
    path("review/study/<int:pk>", choose_study, name="choose_study"),
    path("review/examples/<int:rubric>/<int:dimension>/<int:level>", example),
]
