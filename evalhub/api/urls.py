from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.urls import Resolver404, path, re_path, resolve
from django.views.decorators.csrf import csrf_exempt

from evalhub.api import token_page
from evalhub.pages.access import for_anyone

ROUTES = "evalhub.api.routes"


@for_anyone  # Each operation checks its token, and no cookie counts, so there is no CSRF either.
@csrf_exempt
def api(request: HttpRequest) -> HttpResponseBase:
    """Loads the API at its first request, so that a worker that serves only pages stays light."""
    if request.path_info == "/api/":
        return JsonResponse({"schema": "/api/openapi.json"})
    try:
        match = resolve(request.path_info, ROUTES)
    except Resolver404:
        return JsonResponse({"error": "No such address. See /api/openapi.json."}, status=404)
    response = match.func(request, **match.kwargs)
    if response.status_code != 405:
        return response
    allow = response["Allow"]
    return JsonResponse({"error": f"Use {allow}."}, status=405, headers={"Allow": allow})


api.limits_own_body = True  # type: ignore[attr-defined]

urlpatterns = [
    path("people/tokens/", token_page.listing, name="tokens"),
    path("people/tokens/<int:pk>/revoke", token_page.revoke, name="revoke_token"),
    re_path(r"^api/", api),
]
