"""The guides' commands are run. Those of the other pages, which need more set-up, are parsed."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from evalhub.cli import app
from tests.judging import answer, pngs
from tests.making import BROKEN, grid, svg
from tests.model_server import ModelServer

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [line for line in lines if line.startswith("evalhub ")]


def run_guide(workspace, page, statuses):
    assert commands(page)
    for line in commands(page):
        script = f'evalhub() {{ "{sys.executable}" -m evalhub "$@"; }}; {line}'
        options = {"cwd": workspace.folder, "env": workspace.environment, "text": True}
        done = subprocess.run(["bash", "-c", script], capture_output=True, **options)
        assert done.returncode in statuses and "Traceback" not in done.stderr, (line, done.stderr)


def test_the_leads_guide_runs(workspace):
    workspace.write("outputs.jsonl", [grid(1, ["gamma-3"])[0] | {"output": BROKEN}, *grid(50)])
    header = "case,model,rater,rater_kind,dimension,score\n"
    (workspace.folder / "judge.csv").write_text(header + "c1,alpha-1,eye,judge,Editability,2\n")

    run_guide(workspace, ROOT / "docs/leading.md", [0])

    assert [case["case"] for case in workspace.export("cases", "--set", "drawings")] == ["c0"]


def test_the_engineers_guide_runs(workspace):
    page = ROOT / "docs/shipping.md"

    with ModelServer(lambda call: answer(2) if pngs(call) else svg()) as server:
        config = re.sub(r'base_url = ".*?"', f'base_url = "{server.url}"', blocks(page, "toml")[0])
        (workspace.folder / "evalhub.toml").write_text(re.sub(r"api_key_env.*", "", config))
        run_guide(workspace, page, [0, 1, 3])

    assert {row["rater_kind"] for row in workspace.export("ratings")} == {"judge"}


def test_every_command_that_the_docs_show_exists_with_those_options():
    for line in (line for page in PAGES for line in commands(page)):
        words = shlex.split(re.split(r"\s[|>#]", line)[0])[1:]
        command = typer.main.get_command(app)
        while words and words[0] in getattr(command, "commands", {}):
            command = command.commands[words.pop(0)]
        assert command is not None and command.callback, line
        known = {name for option in command.params for name in option.opts + option.secondary_opts}
        assert {word for word in words if word.startswith("--")} <= known, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_that_exist(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
