"""Posting alerts to the team's webhook, at least once each."""

import hmac
import json
import os
from datetime import timedelta
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from django.db.models import QuerySet
from django.utils import timezone

from evalhub.decisions.alerts.models import Alert
from evalhub.decisions.alerts.policy import Policy, is_web_address, load_policy
from evalhub.decisions.alerts.raising import PAGE
from scoring.errors import BadInput
from scoring.jobs.running import Progress

TIMEOUT_S = 10
RETRY_MINUTES = (1, 5, 30, 120, 720)
STALE = timedelta(days=1)  # A webhook that is set up later is not sent the whole history.


class StayPut(HTTPRedirectHandler):
    """A redirect would lead to an address that the team never chose."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def due() -> QuerySet[Alert]:
    now = timezone.now()
    return Alert.objects.open().filter(send_at__range=(now - STALE, now)).order_by("pk")


def deliver_due(progress: Progress) -> None:
    policy = load_policy()
    alerts = list(due()) if policy.has_webhook else []
    for done, alert in enumerate(alerts):
        progress(done / len(alerts))
        waits = RETRY_MINUTES[alert.attempts :]
        again = timezone.now() + timedelta(minutes=waits[0]) if waits else None
        row = Alert.objects.filter(pk=alert.pk)
        # The retry is booked first: it claims the alert, and outlasts a worker that is killed.
        if not row.filter(attempts=alert.attempts).update(
            attempts=alert.attempts + 1, send_at=again
        ):
            continue
        try:
            post(alert, policy)
        except BadInput as error:
            row.update(delivery_error=str(error))
        else:
            row.update(send_at=None, delivered_at=timezone.now(), delivery_error="")


def send_test(policy: Policy) -> None:
    if not policy.has_webhook:
        raise BadInput("There is no webhook. Set alerts.webhook_url in evalhub.toml.")
    post(Alert(kind="test", sentence="A test of evalhub's alerts.", address=PAGE), policy)


def post(alert: Alert, policy: Policy) -> None:
    """Errors never quote the address, which may be a secret."""
    url = policy.webhook_url or _variable(policy.webhook_url_env or "")
    if not is_web_address(url):
        raise BadInput(f"{policy.webhook_url_env} should hold an http or https address.")
    fields = {
        "id": alert.pk,
        "kind": alert.kind,
        # Chat tools read <…> in `text` as a link or a mention, and a model's name is not one.
        "text": alert.sentence.replace("<", "‹").replace(">", "›"),
        "path": alert.address,
        "created_at": alert.created_at.isoformat(),
    }
    body = json.dumps(fields).encode()
    headers = {"Content-Type": "application/json", "User-Agent": "evalhub"}
    if policy.webhook_secret_env:
        signed = hmac.new(_variable(policy.webhook_secret_env).encode(), body, "sha256")
        headers["X-Evalhub-Signature"] = f"sha256={signed.hexdigest()}"
    try:
        build_opener(StayPut).open(Request(url, body, headers), timeout=TIMEOUT_S).close()
    except HTTPError as error:
        error.close()
        raise BadInput(f"The webhook answered with status {error.code}.") from None
    except (OSError, HTTPException, UnicodeError) as error:
        cause = type(getattr(error, "reason", error)).__name__
        raise BadInput(f"The webhook could not be reached ({cause}).") from None


def _variable(name: str) -> str:
    if not (value := os.environ.get(name, "").strip()):
        raise BadInput(f"The environment variable {name} is not set.")
    return value
