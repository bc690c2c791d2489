"""Who may see what. A view is for leads alone unless it is marked otherwise."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.urls import Resolver404, resolve
from django.utils.http import url_has_allowed_host_and_scheme

from evalhub.accounts.models import Person
from scoring.errors import BadInput
from scoring.formats.limits import FILE_BYTES, MB

View = TypeVar("View", bound=Callable[..., HttpResponseBase])
UNSAVED = "unsaved_answer"
PAGE_POLICY = (
    "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "
    "object-src 'none'"
)


class Request(HttpRequest):
    """A request that has passed the access check."""

    user: Person


def for_anyone(view: View) -> View:
    view.audience = "anyone"  # type: ignore[attr-defined]
    return view


def for_reviewers(view: View) -> View:
    view.audience = "reviewers"  # type: ignore[attr-defined]
    return view


def audience(view: Callable[..., Any]) -> str:
    return getattr(view, "audience", "leads")


def wants_json(request: HttpRequest) -> bool:
    return request.META.get("HTTP_ACCEPT") == "application/json"


def refusal(request: HttpRequest, message: str, status: int) -> HttpResponse:
    if wants_json(request):
        return JsonResponse({"error": message}, status=status)
    return render(request, "refusal.html", {"message": message}, status=status)


def local(request: HttpRequest, page: str) -> str:
    """The page if it is one of ours, or else the start."""
    is_address = page.startswith(("/", "http://", "https://"))  # Not a view's name.
    ours = is_address and url_has_allowed_host_and_scheme(page, {request.get_host()})
    return page if ours else "/"


def back(request: HttpRequest) -> HttpResponse:
    """To the page that the request came from."""
    return redirect(local(request, request.headers.get("Referer", "")))


def _leaves_limit_to_view(request: HttpRequest) -> bool:
    """A view may set `limits_own_body`. A stranger's body must then reach it unread."""
    try:
        view = resolve(request.path_info).func
    except Resolver404:
        return False
    unread = getattr(view, "csrf_exempt", False) and audience(view) == "anyone"
    return getattr(view, "limits_own_body", False) and (unread or isinstance(request.user, Person))


class AccessMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self._too_large(request) or self.get_response(request)
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers.setdefault("Content-Security-Policy", PAGE_POLICY)
        return response

    def _too_large(self, request: HttpRequest) -> HttpResponse | None:
        """Before anything reads the body: only leads upload files."""
        length = request.META.get("CONTENT_LENGTH") or ""
        if not length.isdigit() or int(length) <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            return None
        if _leaves_limit_to_view(request):
            return None
        is_lead = isinstance(request.user, Person) and request.user.is_lead
        limit = FILE_BYTES if is_lead else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        message = f"That is over the limit of {limit // MB:,} MB."
        return refusal(request, message, 413) if int(length) > limit else None

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], *_: Any
    ) -> HttpResponse | None:
        allowed = audience(view)
        if allowed == "anyone":
            return None
        if not isinstance(request.user, Person):
            if wants_json(request):
                return refusal(request, "Your sign-in has expired.", 401)
            if allowed == "reviewers" and "token" in request.POST:
                request.session[UNSAVED] = request.POST.urlencode()  # Saved after signing in.
            return redirect_to_login(request.get_full_path())
        if allowed == "leads" and not request.user.is_lead:
            return refusal(request, "This page is for leads.", 403)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, BadInput):
            return None
        if request.method != "POST" or wants_json(request) or "Referer" not in request.headers:
            return refusal(request, str(error), 400)
        messages.error(request, str(error))
        return back(request)
