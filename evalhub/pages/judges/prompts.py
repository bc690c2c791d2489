"""Tuning a judge's prompt on the working half, and reading its verdict from the other."""

from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from annotation.studies.models import Study
from evalhub.pages.access import Request, back
from evalhub.pages.judges.judgings import studies_to_judge
from evalhub.pages.judges.shown import judged_tiles
from evalhub.pages.responses import number
from scoring.errors import BadInput
from scoring.judges import prompts
from scoring.judges.models import Judging, Prompt, Setup
from scoring.ratings.models import Rating

MOST_COMPARED = 4
MOST_DISPUTES = 12


def _judge(request: Request) -> str:
    from scoring.providers.config import load_config

    name = request.GET.get("judge", "").replace("\0", "")
    if not Prompt.objects.filter(judge=name).exists():
        load_config(settings.WORKSPACE).judge(name)
    return name


def _why_it_cannot_be_asked(judge: str) -> str:
    from scoring.providers.config import load_config

    try:
        load_config(settings.WORKSPACE).judge(judge)
    except BadInput as error:
        return str(error)
    return ""


def _study(request: Request) -> Study | None:
    """The one asked for, or the one that people last rated."""
    people = Rating.objects.filter(rater__is_judge=False).order_by("pk")
    pk = (
        number(request.GET.get("study")) or people.values_list("item__population", flat=True).last()
    )
    return studies_to_judge().filter(pk=pk or 0).first() or studies_to_judge().first()


def tune(request: Request) -> HttpResponse:
    judge, study = _judge(request), _study(request)
    versions = prompts.versions(judge)
    live = [prompt for prompt in versions if prompt.state != Prompt.State.RETIRED]
    chosen = prompts.find_prompt(judge, number(request.GET.get("version")) or live[-1].number)
    context: dict[str, Any] = {"text": chosen.text}
    if request.method == "POST":
        try:
            return _save(request, judge, study)
        except BadInput as error:
            messages.error(request, str(error))
            context["text"] = request.POST.get("text", "").replace("\0", "")
    context |= {
        "name": judge,
        "prompt": chosen,
        "unavailable": _why_it_cannot_be_asked(judge),
        "versions": versions[::-1],
        "is_tuning": any(prompt.state == Prompt.State.ON_TRIAL for prompt in live),
        "study": study,
        "studies": studies_to_judge(),
    }
    if study:
        context |= _trial(request, study, chosen)
    return render(request, "judges/prompt.html", context)


def _save(request: Request, judge: str, study: Study | None) -> HttpResponse:
    saved = prompts.save_prompt(judge, request.POST.get("text", ""), by=request.user.username)
    query = {"judge": judge, "version": saved.number, "study": study.pk if study else ""}
    if "try" in request.POST:
        query["scope"] = Judging.Scope.WORKING.value
        return redirect(f"{reverse('start_judging')}?{urlencode(query)}")
    messages.success(request, f"This text is version {saved.number}.")
    return redirect(f"{reverse('judge_prompt')}?{urlencode(query)}")


def _trial(request: Request, study: Study, chosen: Prompt) -> dict[str, Any]:
    from annotation.audit.tuning import trial_of

    setups = Setup.objects.filter(prompt__judge=chosen.judge, judgings__population=study.pk)
    newest = list(setups.select_related("rater", "prompt").order_by("-pk").distinct())
    judge = next((setup.rater.name for setup in newest if setup.prompt == chosen), None)
    newest.sort(key=lambda s: (s.rater.name != judge, s.prompt.state != Prompt.State.IN_USE))
    raters = [s.rater.name for s in sorted(newest[:MOST_COMPARED], key=lambda s: s.prompt.number)]
    trial = trial_of(study, raters, judge)
    votes = trial.disputed_votes[:MOST_DISPUTES]
    sides = [pk for vote, _ in votes for pk in (vote.item_a_id, vote.item_b_id) if pk]
    shown = judged_tiles(request, trial.disputed_items[:MOST_DISPUTES] + sides, judge)
    by_item = {tile.item.pk: tile for tile in shown["tiles"]}
    verdicts = trial.held_out.verdicts(judge or "")
    return shown | {
        "trial": trial,
        "raters": raters,
        "judge": judge,
        "disputed": len(trial.disputed_items) + len(trial.disputed_votes),
        "votes": [(v, said, [by_item[v.item_a_id], by_item[v.item_b_id]]) for v, said in votes],
        "verdicts": verdicts,
        "agreeing": sum(verdict == "agrees" for verdict in verdicts.values()),
        "unsure": sum(verdict == "unsure" for verdict in verdicts.values()),
    }


@require_POST
def put_in_use(request: Request) -> HttpResponse:
    prompt = prompts.find_prompt(_judge(request), number(request.POST.get("version")))
    prompts.put_in_use(prompt, by=request.user.username)
    messages.success(request, f"“{prompt.judge}” now uses version {prompt.number}.")
    return back(request)


urlpatterns = [
    path("judges/prompt/", tune, name="judge_prompt"),
    path("judges/prompt/use", put_in_use, name="use_judge_prompt"),
]
