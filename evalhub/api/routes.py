"""The API's operations, gathered. This is a URLconf of its own, loaded when first asked for."""

from importlib.metadata import version

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from ninja import NinjaAPI

from evalhub.api import rollouts
from evalhub.api.access import needs
from evalhub.api.models import Scope
from evalhub.api.tokens import Refused
from scoring.errors import BadInput


class API(NinjaAPI):
    def get_root_path(self, path_params: dict[str, str]) -> str:
        return "/api/"  # Django's `reverse` knows only the pages.


api = API(title="evalhub", version=version("evalhub"), docs_url=None, auth=needs(Scope.READ))
api.add_router("", rollouts.router)


@api.exception_handler(Refused)
def refused(request: HttpRequest, error: Refused) -> HttpResponse:
    headers = {"WWW-Authenticate": "Bearer"} if error.status == 401 else {}
    return JsonResponse({"error": str(error)}, status=error.status, headers=headers)


@api.exception_handler(BadInput)
def bad_input(request: HttpRequest, error: BadInput) -> HttpResponse:
    return JsonResponse({"error": str(error)}, status=400)


@api.exception_handler(Http404)
def not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    return JsonResponse({"error": "There is no such thing."}, status=404)


urlpatterns = [path("api/", api.urls)]
