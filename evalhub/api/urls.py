from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.urls import Resolver404, re_path, resolve
from django.views.decorators.csrf import csrf_exempt

from evalhub.pages.access import for_anyone

ROUTES = "evalhub.api.routes"


@for_anyone  # Each operation checks its token, and no cookie counts, so there is no CSRF either.
@csrf_exempt
def api(request: HttpRequest) -> HttpResponseBase:
    """Loads the API at its first request, so that a worker that serves only pages stays light."""
    try:
        match = resolve(request.path_info, ROUTES)
    except Resolver404:
        return JsonResponse({"error": "No such address. See /api/openapi.json."}, status=404)
    return match.func(request, **match.kwargs)


api.limits_own_body = True  # type: ignore[attr-defined]

urlpatterns = [re_path(r"^api/", api)]
