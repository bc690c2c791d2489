"""The answer to an error that nothing caught. It needs neither the database nor the disk."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from evalhub.pages.access import wants_json
from scoring.outages import outage

RETRY_AFTER = {"Retry-After": "5"}


def server_error(request: HttpRequest) -> HttpResponse:
    if (message := outage(sys.exception())) is None:
        return defaults.server_error(request)
    if wants_json(request) or request.path_info.startswith("/api/"):
        return JsonResponse({"error": message}, status=503, headers=RETRY_AFTER)
    is_answer = request.path_info == "/review/" and "token" in request.POST
    context = {"message": message, "answer": list(request.POST.items()) if is_answer else None}
    return HttpResponse(render_to_string("outage.html", context), status=503, headers=RETRY_AFTER)
