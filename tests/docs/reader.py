"""Someone who follows a page: saves its files, and types its commands into one shell."""

import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import yaml

from tests.docs.pages import commands, is_excused, stated_status
from tests.workspaces import eventually

SERVER = re.compile(r"(evalhub (serve|demo)|granian)\b[^#&]*")
WORKER = re.compile(r"evalhub worker\b")
# What a child shell doesn't have is what was set here and not exported.
PRINT_STATE = """
export -p; declare -p $(comm -13 <(bash -c 'compgen -v' | sort) <(compgen -v | sort))
declare -f; printf 'cd %q' "$PWD"
"""
LOAD_CONFIG = """
from evalhub.workspace import open_workspace
open_workspace()
from evalhub.decisions.alerts.policy import read_policy
from evalhub.decisions.gate.policy import load_policy
from evalhub.decisions.routing.rules import configured
from scoring.providers import load_config
config = load_config()
load_policy(), read_policy(config), config.routing and configured(config)
"""


class Reader:
    """`stand_ins` maps the pattern of each address in the docs to a function that gives ours."""

    def __init__(self, workspace, stand_ins):
        self.workspace, self.stand_ins = workspace, stand_ins
        self.state = workspace.folder / "shell-state"
        self.state.write_text(f'PATH={shlex.quote(str(Path(sys.executable).parent))}:"$PATH"')
        self.running, self.unused_files = {}, set()

    def follow(self, block):
        text = block.text
        for pattern, ours in self.stand_ins.items():
            text = re.sub(pattern, lambda _, ours=ours: ours(), text)
        if block.language == "sh":
            self.type(text)
        elif block.file == "evalhub.toml":
            with (self.workspace.folder / block.file).open("a") as config:
                config.write(text + "\n")
            self.run(f"python -c {shlex.quote(LOAD_CONFIG)}")
        elif block.file.startswith(".github/workflows/"):
            self.run_workflow(yaml.safe_load(text))
        elif block.file:
            (self.workspace.folder / block.file).write_text(text)
            self.unused_files.add(block.file)
        elif block.language != "text":
            assert is_excused(block.language), f"Nothing would load this block:\n{text}"

    def type(self, script):
        for command in commands(script):
            if is_excused(command):
                continue
            if server := SERVER.match(command):
                self.serve(server[0])
            elif WORKER.match(command):
                self.start("worker", command)
            else:
                self.run(command)
            self.unused_files -= set(command.split())

    def run(self, command):
        """Variables, functions and the working folder carry over to the next command."""
        script = f"{command}\nstatus=$?; {{ {PRINT_STATE} }} > {self.state}; exit $status"
        with self.shell(script, stdout=subprocess.PIPE) as shell:
            try:
                said, _ = shell.communicate(timeout=600)
            finally:
                kill(shell)
        assert shell.returncode == stated_status(command), f"{command}\n{said}"
        assert "Traceback" not in said, f"{command}\n{said}"

    def run_workflow(self, workflow):
        """As on a runner, which has the committed files and an empty workspace."""
        before = self.state.read_text()
        self.run("export EVALHUB_HOME=$PWD/runner GITHUB_STEP_SUMMARY=$PWD/summary.md")
        for job in workflow["jobs"].values():
            for step in job["steps"]:
                self.type(step.get("run", ""))
        self.state.write_text(before)

    def shell(self, script, **streams):
        return subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", f"source {self.state}\n{script}"],
            cwd=self.workspace.folder,
            env=self.workspace.environment,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
            **streams,
        )

    def start(self, role, command):
        """As in another terminal. It runs until the page ends, or another takes its role."""
        self.stop(role)
        with self.log(role).open("w") as log:
            self.running[role] = self.shell(f"exec {command}", stdout=log)

    def serve(self, command):
        self.start("server", f"{command} --port {self.workspace.port}")
        with self.workspace.client() as http:
            eventually(lambda: self.answers(http), 300)
            http.headers["X-Forwarded-Proto"] = "https"  # In case the page has a proxy do so.
            printed = re.findall(r"^http://\S+$", self.log("server").read_text(), re.M)
            for address in ["/accounts/login/", *printed]:
                assert http.get(address, follow_redirects=False).status_code in (200, 302), address

    def answers(self, http):
        assert self.running["server"].poll() is None, self.log("server").read_text()
        with suppress(httpx.TransportError):
            return http.get("/healthz").status_code == 200

    def stop(self, role):
        """As a supervisor would. It must have lasted until now, and end cleanly."""
        if process := self.running.get(role):
            assert process.poll() is None, self.log(role).read_text()
            process.terminate()
            status, said = process.wait(60), self.log(role).read_text()
            assert status == 0 and "Traceback" not in said, said
            kill(self.running.pop(role))

    def log(self, role):
        return self.workspace.folder / f"{role}.log"

    def finish(self):
        for role in list(self.running):
            self.stop(role)
        assert not self.unused_files, "The page shows these files, and no command reads them."

    def close(self):
        for process in self.running.values():
            kill(process)


def kill(process):
    """With all that it started."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
