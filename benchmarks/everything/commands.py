"""Every command, as a program of its own. `> FILE` keeps what it prints for a later one."""

import shlex
import subprocess
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil
import typer

from evalhub.cli import app
from tests.workspaces import PASSWORD, Workspace

LEFT_OUT = {
    "serve": "It runs until it is stopped. benchmarks/review_loop times its start.",
    "demo": "It runs until it is stopped, and on a workspace of its own.",
}
LOADING = """
    import cases outputs.jsonl --set large
    set publish large
    import outputs outputs.jsonl --study large --set large --overlap 3
    import ratings ratings.csv --study large
    import votes votes.csv --study large
"""
READING = """
    --help
    agreement ratings.csv --json
    agreement --study large --json
    rank --study large --json
    compare --study large --json
    compare --study large --judge $judge
    baseline pin $last_model --name large
    baseline list
    gate $first_model --baseline large --json
    screen $run --set large --bar 0.5
    routing replay --rules routing.toml --run drawer=$run --run live=$rival
    export ratings --study large
    export votes --study large
    export outputs --study large --format jsonl
    export cases --set large
    export baseline $run
    export rubric > rubric.yaml
    import rubric rubric.yaml
    study list
    failures list --json
    set list
    set cases large --search pelican
    set coverage large
    set health large
    set export large exported
    probes --count 40 --seed 1
    set generate small --count 40 --seed 1
    set publish small
    score small-outputs.jsonl --json
    run --set small --model drawer --study small
    runs list
    judge --study small --judge seer
    judge --study large --judge seer --estimate
    judges checkup --study large --judge seer
    judges prompt seer
"""
CHANGING = """
    runs cancel $called_run
    runs resume $called_run
    runs keep $called_run
    study change large --overlap 4
    failures review $suspected
    failures dismiss $failure --reason simulated
    failures undo $dismissed
    set publish large
    set edit large case-1 --prompt "Draw a sun."
    set retire large case-2
    set private large case-3
    set public large case-3
    set tag large --all --tag team=red
    set fill large difficulty=hard team= --seed 1
    set hold-back large --seed 1
    set diff large@1 large@draft
    set discard large
    failures promote $failure --set large
    set regressions large
    set import exported --set copy
    set rotate small --seed 1
    collect log.jsonl --set collected --input prompt --accept
    alias list
    alias resolve live --user someone
    rollout list
    rollout show $rollout
    rollout rollback $rollout
    rollout start $run --alias live --manual --override simulated
    rollout advance $rollout
    rollout ship $rollout --override simulated
    alias move live --why simulated
    alerts check
    alerts list
    alerts dismiss $alert
    alerts accept $checked_run
    alerts test
    user add another --role reviewer --password-stdin
    user link another
    user invite --role reviewer
    user role another lead
    user deactivate another
    user reactivate another
    user list
    token create script --user timer --scope read
    token list
    token revoke $key
    activity
    worker --until-idle
    backup backup.zip
    restore backup.zip
"""
VERDICTS = {"gate": (0, 1, 3), "screen": (0, 1, 3)}  # Exit statuses that are no error.


class Ran(NamedTuple):
    seconds: float
    megabytes: int
    line: str

    def __str__(self):
        return f"{self.seconds:7.2f} s {self.megabytes:5} MB  evalhub {self.line}"


def refuse_untimed():
    lines = [f"{line} " for line in _lines(LOADING + READING + CHANGING)] + [*LEFT_OUT]
    names = _names(typer.main.get_command(app))
    if untimed := [n for n in names if not any(f"{line} ".startswith(n) for line in lines)]:
        raise SystemExit(f"Time these commands, or leave them out with a reason: {untimed}")


def _names(command, above=""):
    if not hasattr(command, "commands"):
        return [above]
    return [n for name, each in command.commands.items() for n in _names(each, f"{above}{name} ")]


def _lines(text):
    return [line.strip() for line in text.splitlines() if line.strip()]


def time_all(stage, text):
    ran = []
    for line in _lines(text):
        is_restore = line.startswith("restore")
        elsewhere = {"EVALHUB_HOME": str(stage.workspace.folder / "restored")}
        workspace = (
            Workspace(stage.workspace.folder, **elsewhere) if is_restore else stage.workspace
        )
        ran.append(_time(workspace, stage.fill_in(line)))
        print(ran[-1], flush=True)
    return ran


def _time(workspace, line):
    line, _, kept = line.partition(" > ")
    words = shlex.split(line)
    with tempfile.TemporaryFile() as said:
        began, most = time.perf_counter(), 0
        process = psutil.Popen(
            workspace.command(*words),
            cwd=workspace.folder,
            env=workspace.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE if kept else subprocess.DEVNULL,
            stderr=said,
        )
        process.stdin.write(PASSWORD.encode())
        process.stdin.close()
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                most = max(most, process.memory_info().rss)
            time.sleep(0.01)
        seconds = time.perf_counter() - began
        said.seek(0)
        errors = said.read().decode()
    if process.returncode not in VERDICTS.get(words[0], (0,)) or "Traceback" in errors:
        raise SystemExit(f"`evalhub {line}` failed: {errors}")
    if kept:
        (workspace.folder / kept).write_bytes(process.stdout.read())
    return Ran(seconds, most // 10**6, line)
