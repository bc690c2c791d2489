"""The log of who did what."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from evalhub.pages.access import Request
from evalhub.pages.responses import page_of
from scoring.activity.log import entries


def activity(request: Request) -> HttpResponse:
    chosen = {name: request.GET.get(name, "") for name in ("by", "action")}
    choices = {
        name: entries().order_by(name).values_list(name, flat=True).distinct() for name in chosen
    }
    context = {"page": page_of(request, entries(**chosen)), "chosen": chosen, "choices": choices}
    return render(request, "activity/log.html", context)


urlpatterns = [path("people/activity/", activity, name="activity")]
