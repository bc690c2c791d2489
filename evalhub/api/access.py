"""What an operation asks of a request: a scope, and a body within its limit."""

from django.http import HttpRequest
from ninja.security import HttpBearer

from evalhub.api import tokens
from evalhub.api.models import Scope, Token
from scoring.formats.limits import MB

JSON_BYTES = 2_500_000  # Just under what Django reads into memory.


class Request(HttpRequest):
    """A request whose token has passed."""

    auth: Token


class Bearer(HttpBearer):
    def __init__(self, scopes: tuple[Scope, ...], body_bytes: int) -> None:
        self.scopes, self.body_bytes = scopes, body_bytes
        super().__init__()

    def __call__(self, request: HttpRequest) -> Token:
        return self.authenticate(request, "")

    def authenticate(self, request: HttpRequest, token: str) -> Token:
        """Runs before anything reads the body."""
        found = tokens.authorize(request, *self.scopes)
        length = request.META.get("CONTENT_LENGTH") or ""
        if not length and "Transfer-Encoding" in request.headers:  # Django would read none of it.
            raise tokens.Refused(411, "Send the body with a Content-Length.")
        if length.isdecimal() and int(length) > self.body_bytes:
            raise tokens.Refused(413, f"That is over the limit of {self.body_bytes / MB:,g} MB.")
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            raise tokens.Refused(400, "The address holds a NUL character.")
        return found


def needs(*scopes: Scope, body_bytes: int = JSON_BYTES) -> Bearer:
    """For `auth=`: a token with any of these scopes or, given none, any token."""
    return Bearer(scopes, body_bytes)


def actor(request: Request) -> str:
    """Who the record names for what a request did."""
    return request.auth.person.username
