"""The docs name what exists, and leave nothing out. tests/docs/ runs their commands."""

import re

import pytest
import typer

from evalhub.cli import app
from evalhub.decisions.alerts.policy import Policy, Rerun
from evalhub.decisions.compare.budgets import Budgets
from evalhub.decisions.gate.policy import Gate, Screen
from evalhub.decisions.routing.rules import Routing, Rule
from scoring.providers.tables import Judge, Model, Prices, Provider, Template
from tests.docs.pages import PAGES, ROOT, is_excused, name_of, prose, spans, without_variables

PROGRAM = typer.main.get_command(app)
SOURCES = [
    *(ROOT / name for name in ("compose.yaml", "Dockerfile", "Makefile", "CHANGELOG.md")),
    *(
        path
        for folder in ("annotation", "benchmarks", "evalhub", "examples", "scoring", "templates")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".yaml", ".html")
    ),
]
each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


def leaves(command, path=()):
    if not hasattr(command, "commands"):
        return {path: command}
    groups = (leaves(each, (*path, name)) for name, each in command.commands.items())
    return {path: leaf for group in groups for path, leaf in group.items()}


def options_of(*commands):
    params = [param for command in commands for param in command.params]
    return {"--help", *(name for param in params for name in param.opts + param.secondary_opts)}


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_reference_lists_exactly_the_programs_commands():
    table = (ROOT / "docs/reference/commands.md").read_text().split("| command | subcommands |")[1]
    listed = set()
    for row in table.partition("\n\n")[0].splitlines()[2:]:
        names, subcommands = (re.findall(r"`(.+?)`", cell) for cell in row.split("|")[1:3])
        listed |= {(name, sub) for name in names for sub in subcommands} or {(n,) for n in names}

    assert listed == leaves(PROGRAM).keys()


@pytest.mark.parametrize(
    "table",
    [Provider, Model, Prices, Template, Judge, Gate, Budgets, Screen, Policy, Rerun, Routing, Rule],
)
def test_the_reference_has_every_key_of_the_config(table):
    words = re.findall(r"\w+", (ROOT / "docs/reference/config.md").read_text())

    assert table.model_fields.keys() - {"name", *words} == set()


def test_the_deployment_page_has_every_variable_that_a_user_sets():
    read = {name for path in SOURCES for name in re.findall(r'"(EVALHUB_\w+)"', path.read_text())}
    not_the_users = {"EVALHUB_DEMO", "EVALHUB_URL", "EVALHUB_TOKEN"}  # The demo's, the example's.

    assert read - not_the_users - set(spans(ROOT / "docs/deployment.md")) == set()


@each_page
def test_commands_and_options_named_in_prose_exist(page):
    any_option = options_of(*leaves(PROGRAM).values())
    for span in spans(page):
        first, *words = span.split()
        if first == "evalhub":
            command = PROGRAM
            while (
                words and words[0].isalpha() and words[0].islower() and hasattr(command, "commands")
            ):
                command = command.commands[words.pop(0)]
            assert {word for word in words if word.startswith("--")} <= options_of(command), span
        elif first.startswith("--") and page.name not in ("methods.md", "speed.md"):
            assert first in any_option, span  # Those two also name the benchmarks' options.


@each_page
def test_no_other_command_hides_in_prose_where_it_would_not_be_run(page):
    programs = r"\S*(python|pytest|pip|make|curl|docker|granian) "
    for span in spans(page):
        assert is_excused(span) or not re.match(programs, without_variables(span)), span


@each_page
def test_links_and_paths_lead_to_what_exists(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        file = page.parent / target if target else page
        assert file.exists() and (not anchor or anchor in anchors(file)), f"{target}#{anchor}"
    for path in re.findall(r"\b(?:benchmarks|scoring|tests)/[\w/]+\.py", page.read_text()):
        assert (ROOT / path).exists(), path
    for module in re.findall(r"-m benchmarks\.(\w+)", page.read_text()):
        assert list(ROOT.glob(f"benchmarks/{module}*")), module


def test_the_code_names_only_pages_that_exist():
    for path in SOURCES:
        for page in re.findall(r"\bdocs/[\w/-]+\.md", path.read_text()):
            assert (ROOT / page).exists(), f"{path} names {page}"
