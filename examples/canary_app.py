"""An application that takes part in evalhub's rollouts, with the standard library alone.

    EVALHUB_URL=http://127.0.0.1:8000 EVALHUB_TOKEN=evh_... python examples/canary_app.py chat

Its users and its model calls are simulated. Copy `Evalhub`, and put your own call in `answer`.
"""

import argparse
import hashlib
import json
import os
import random
import sys
import threading
import time
import uuid
from collections import Counter, deque
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

BATCH = 1000
SYNC_EVERY_S = 10


class Evalhub:
    """Only `sync` uses the network, so no user ever waits for evalhub."""

    def __init__(self, url, token, alias, default_snapshot, state_file):
        self.url, self.token, self.alias = url.rstrip("/"), token, alias
        self.state_file, self.syncing = state_file, threading.Lock()
        state = json.loads(state_file.read_text()) if state_file.exists() else {}
        default = {"current": {"snapshot": default_snapshot, "parameters": {}}, "rollout": None}
        self.rule = state.get("rule", default)
        self.batch = state.get("events", [])  # Kept until evalhub has acknowledged it.
        self.outbox = deque(maxlen=100_000)

    def choose(self, user):
        """The snapshot and parameters for this user: the same as POST /api/resolve gives."""
        rule, arm = self.rule, None
        if rollout := rule["rollout"]:
            lot = int(hashlib.sha256(f"{rollout['salt']}:{user}".encode()).hexdigest()[:8], 16)
            if lot / 2**32 < rollout["percent"] / 100:
                arm = "candidate"
            elif lot / 2**32 >= 1 - rollout["percent"] / 100:
                arm = "control"
        target = rollout["candidate"] if arm == "candidate" else rule["current"]
        return {**target, "rollout": rollout and rollout["id"], "arm": arm}

    def report(self, user, choice, answered_by=None, **metrics):
        chosen = {key: choice[key] for key in ("rollout", "arm", "snapshot")}
        event = {"id": uuid.uuid4().hex, "alias": self.alias, "user": user, **chosen}
        self.outbox.append({**event, "answered_by": answered_by, "metrics": metrics})

    def sync(self):
        """Send what waits, then fetch the rule. What can't be sent now is sent next time."""
        with self.syncing:
            for step in (self._send, self._fetch):
                try:
                    step()
                except (OSError, HTTPException, ValueError) as error:
                    print(f"Going on without evalhub: {error}", file=sys.stderr)
            draft = self.state_file.with_suffix(".new")
            events = self.batch + list(self.outbox.copy())
            draft.write_text(json.dumps({"rule": self.rule, "events": events}))
            draft.replace(self.state_file)

    def keep_in_sync(self):
        while True:
            time.sleep(SYNC_EVERY_S)
            self.sync()

    def _send(self):
        while self.batch or self.outbox:
            while self.outbox and len(self.batch) < BATCH:
                self.batch.append(self.outbox.popleft())
            try:
                self._call("events", {"events": self.batch[:BATCH]})
            except HTTPError as error:
                if error.code not in (400, 413, 422):
                    raise
                print(f"evalhub refused a batch: {error.read(500)}", file=sys.stderr)
            del self.batch[:BATCH]

    def _fetch(self):
        self.rule = self._call(f"aliases/{quote(self.alias)}")

    def _call(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = body and json.dumps(body).encode()
        with urlopen(Request(f"{self.url}/api/{path}", data, headers), timeout=10) as response:
            return json.load(response)


def answer(choice, candidate_success):
    """Stands in for a call to choice["snapshot"] with choice["parameters"]. Report failures too."""
    success = random.random() < (candidate_success if choice["arm"] == "candidate" else 0.9)
    return {"success": success, "latency_ms": random.lognormvariate(6.5, 0.3), "cost_usd": 0.002}


def main():
    parser = argparse.ArgumentParser(description="Serve simulated users from an evalhub alias.")
    parser.add_argument("alias")
    parser.add_argument("--users", type=int, default=2000)
    parser.add_argument("--candidate-success", type=float, default=0.9, help="Control's is 0.9.")
    parser.add_argument("--default", default="built-in", help="Until evalhub has first answered.")
    parser.add_argument("--state", type=Path, default=Path("evalhub-state.json"))
    options = parser.parse_args()
    url, token = os.environ["EVALHUB_URL"], os.environ["EVALHUB_TOKEN"]

    hub = Evalhub(url, token, options.alias, options.default, options.state)
    hub.sync()
    threading.Thread(target=hub.keep_in_sync, daemon=True).start()
    served = Counter()
    for user in (f"user-{number}" for number in range(options.users)):
        choice = hub.choose(user)
        metrics = answer(choice, options.candidate_success)
        hub.report(user, choice, answered_by=choice["snapshot"], **metrics)
        served[choice["snapshot"]] += 1
    hub.sync()
    print(json.dumps(served))


if __name__ == "__main__":
    main()
