import hmac
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.utils import timezone

from evalhub.decisions.alerts import schedule, webhook
from evalhub.decisions.alerts.models import Alert
from evalhub.decisions.alerts.policy import load_policy
from evalhub.decisions.alerts.raising import clear_alert, dismiss, raise_alert
from scoring.errors import BadInput
from scoring.jobs.models import Job
from scoring.jobs.running import run_waiting
from tests.releasing import configure


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.posts.append((self.path, self.headers, body))
        if not self.server.status:
            self.rfile.read()  # Says nothing, until the sender gives up.
            return
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def hook(db, tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.posts, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("HOOK", f"http://127.0.0.1:{server.server_port}/hidden")
        monkeypatch.setenv("KEY", "sesame")
        table = '[alerts]\nwebhook_url_env = "HOOK"\nwebhook_secret_env = "KEY"'
        configure(tmp_path, monkeypatch, table)
        raise_alert(Alert.Kind.METRIC, ["x"], "<!channel> drifted.")
        yield server
        server.shutdown()


def work():
    schedule.tick()
    run_waiting()
    return Alert.objects.get()


def test_an_alert_is_posted_once_and_signed(hook):
    work()
    work()

    [(_, headers, body)] = hook.posts
    assert json.loads(body)["text"] == "‹!channel› drifted."
    assert headers["X-Evalhub-Signature"][7:] == hmac.new(b"sesame", body, "sha256").hexdigest()
    assert Job.objects.count() == 1


@pytest.mark.parametrize(("status", "words"), [(500, "500"), (302, "302"), (None, "TimeoutError")])
def test_a_failure_is_tried_again_later_and_no_redirect_is_followed(
    hook, monkeypatch, status, words
):
    monkeypatch.setattr(webhook, "TIMEOUT_S", 10 if status else 0.2)
    hook.status = status
    assert words in work().delivery_error
    assert work().attempts == 1

    hook.status, webhook.TIMEOUT_S = 200, 10
    Alert.objects.update(send_at=timezone.now())

    assert work().delivered_at
    assert [path for path, _, _ in hook.posts] == ["/hidden"] * 2


def test_it_gives_up_after_six_tries(hook):
    hook.status = 500
    for _ in range(8):
        work()
        Alert.objects.exclude(send_at=None).update(send_at=timezone.now())

    assert len(hook.posts) == 6


def test_a_dismissed_alert_returns_only_after_its_trouble_has_ended(db):
    def seen():
        raise_alert(Alert.Kind.KAPPA, ["eye"], "Lower.", once=True)
        return Alert.objects.open().count()

    seen()
    dismiss(Alert.objects.get().pk, by="lee")
    assert seen() == 0
    clear_alert(Alert.Kind.KAPPA, ["eye"])

    assert seen() == 1


def test_the_demo_tells_nobody(hook, settings):
    settings.IS_DEMO = True

    assert work().attempts == 0


@pytest.mark.parametrize("url", ["file:///hook", "http://a:b@hook.invalid/", "hook.invalid"])
def test_a_webhook_is_a_plain_web_address(tmp_path, monkeypatch, url):
    configure(tmp_path, monkeypatch, f'[alerts]\nwebhook_url = "{url}"')

    with pytest.raises(BadInput, match=r"alerts\.webhook_url should be"):
        load_policy()
