"""The README and the docs, read as blocks and commands."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

# All that the pages show and the `docs` step does not run, as patterns for the start of a command.
NOT_RUN = (
    # There is no container engine or proxy here.
    r"docker ",
    r"nginx$",
    # This simulates for over six minutes.
    r"python benchmarks/interval_coverage\.py",
    # These need real drawings, which are not in the repository.
    r"python benchmarks/scorecard_(chromium|light|speed)\.py",
    r"\S*python \S*(review_loop|when_idle)\.py",
    # These are timings, which take minutes and a quiet machine.
    r"\S*python (-m )?benchmarks[/.](everything|calls|collecting|set_pages)\b",
    r"\S*python -m tests\.scoring\.providers\.throughput",
    # The other steps of .ci/run do these.
    r"make ",
    r"pip install",
    r"\.ci/run",
)
FENCE = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```', re.M | re.S)


@dataclass(frozen=True)
class Block:
    language: str
    file: str
    text: str


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks(page):
    return [Block(*parts) for parts in FENCE.findall(page.read_text())]


def prose(page):
    return FENCE.sub("", page.read_text())


def spans(page):
    """What stands between backticks in the prose and the tables."""
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def commands(script):
    """One for each line, unless a backslash or an open quote carries it on."""
    command = ""
    for line in script.splitlines():
        command += line
        try:
            if shlex.split(command, comments=True):
                yield command
            command = ""
        except ValueError:
            command += "\n"
    assert not command, f"This never ends: {command}"


def without_variables(command):
    return re.sub(r"^([A-Z_0-9]+=\S* )+", "", command)


def is_excused(command):
    return any(re.match(pattern, without_variables(command)) for pattern in NOT_RUN)


def stated_status(command):
    stated = re.search(r"# Exits with (\d)", command)
    return int(stated[1]) if stated else 0
