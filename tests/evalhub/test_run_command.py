"""The real program against a loopback model server."""

import subprocess
from collections import Counter

import pytest

from tests import model_server as ms
from tests.calling import config_text
from tests.workspaces import eventually

RUN = ("run", "--set", "core@draft", "--model", "fast")


@pytest.fixture
def server(workspace):
    cases = [
        {"case": f"c{n}", "prompt": f"Case {n}", "expect": {"exact": "Paris"}} for n in range(12)
    ]
    workspace.run("import", "cases", workspace.write("cases.jsonl", cases), "--set", "core")
    with ms.ModelServer() as server:
        # Eight are answered, and the next four hang until their caller is killed.
        server.reply = lambda call: ms.Answer("Paris", delay=60 * (8 < len(server.calls) <= 12))
        (workspace.folder / "evalhub.toml").write_text(config_text(server))
        yield server


def repeats(server):
    return sorted(Counter(call.text for call in server.calls).values())


def test_a_killed_command_repeats_only_the_calls_in_flight(workspace, server):
    options = {"cwd": workspace.folder, "env": workspace.environment}
    with subprocess.Popen(workspace.command(*RUN), **options) as command:
        eventually(lambda: len(server.calls) == 12 or command.poll())
        command.kill()
    server.script(ms.Answer("No.", status=400))

    [first] = workspace.json(*RUN, "--study", "spot", status=1)
    assert (first["outputs"], first["errors"], repeats(server)) == (11, 1, [1] * 8 + [2] * 4)

    [second] = workspace.json("runs", "resume", first["run"])
    assert (second["outputs"], second["calls_made"]) == (12, 1)
    assert len(workspace.export("outputs", "--study", "spot")) == 12


def test_an_error_names_no_private_case(workspace, server):
    secret = [{"case": "hush", "prompt": "Hush.", "private": True}]
    workspace.run("import", "cases", workspace.write("secret.jsonl", secret), "--set", "secret")
    server.script(ms.Answer("Can't take “Hush.”", status=400))

    said = workspace.run("run", "--set", "secret@draft", "--model", "fast", status=1).stderr

    assert "A private case: bad_request" in said
    assert "hush" not in said.lower()


def test_a_killed_servers_run_finishes_on_restart(workspace, server):
    workspace.add_person("lee", "lead")
    workspace.start()
    http = workspace.sign_in("lee")
    asked = {"set": "core@draft", "model": "fast", "templates": "-", "samples": 1}
    page = http.post("/runs/new/", data=asked, headers={"X-CSRFToken": http.cookies["csrftoken"]})
    assert "is under way" in page.text
    eventually(lambda: len(server.calls) == 12)
    workspace.kill()

    workspace.start()

    eventually(lambda: "in its 12 replies" in http.get(page.url).text)
    assert repeats(server) == [1] * 8 + [2] * 4
    http.close()
