"""The OpenID Connect provider. Authlib checks state, nonce, signature, issuer and audience."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import OAuth
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from joserfc.errors import JoseError
from requests import RequestException

from evalhub.accounts.identities import Claims
from scoring.errors import BadInput

TIMEOUT_S = 10
FAILED = "Single sign-on did not go through. Try again; the server's log has the cause."

logger = logging.getLogger(__name__)


def send_to_provider(request: HttpRequest, callback: str) -> HttpResponse:
    with _client() as client:
        return client.authorize_redirect(request, request.build_absolute_uri(callback))


def claims_from(request: HttpRequest) -> Claims:
    with _client() as client:
        token = client.authorize_access_token(request)
        if not (claims := token.get("userinfo") if "id_token" in token else None):
            raise AuthlibBaseError("missing_id_token")
        if "email" not in claims and client.server_metadata.get("userinfo_endpoint"):
            profile = client.userinfo(token=token)  # Some providers keep the ID token bare.
            if profile.get("sub") != claims["sub"]:  # OpenID Connect Core 1.0, section 5.3.2.
                raise AuthlibBaseError("userinfo_of_another_subject")
            return profile
        return claims


@contextmanager
def _client() -> Iterator[Any]:
    try:
        yield _registered(
            settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET
        )
    except (AuthlibBaseError, JoseError, RequestException) as error:
        logger.warning("Single sign-on failed: %r", error)
        raise BadInput(FAILED) from error


@cache  # With the provider's endpoints and keys.
def _registered(issuer: str, client_id: str, client_secret: str) -> Any:
    return OAuth().register(
        "team",
        client_id=client_id,
        client_secret=client_secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email profile",
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_S,
        },
    )
