"""The demo's sign-in link. It works only in a workspace that `evalhub demo` made."""

from django.conf import settings
from django.core.signing import Signer
from django.utils.crypto import constant_time_compare

from evalhub.accounts.models import Person

VISITOR = "visitor"


def _secret() -> str:
    return Signer(salt="demo").signature(VISITOR)


def sign_in_path() -> str:
    return f"/accounts/demo/{_secret()}/"


def visitor_for(secret: str) -> Person | None:
    if settings.IS_DEMO and constant_time_compare(secret, _secret()):
        return Person.objects.filter(username=VISITOR, is_active=True).first()
    return None
