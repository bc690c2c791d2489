"""The `evalhub` program. Commands import what they need when they run, so it starts at once."""

import sys

import typer

from evalhub.cli import (
    analysis,
    backups,
    calling,
    collecting,
    decisions,
    drawings,
    failures,
    rollouts,
    server,
    sets,
    studies,
    tokens,
    transfer,
)
from scoring.errors import BadInput

app = typer.Typer(
    help="Blind review, agreement audits and versioned eval sets for choosing an LLM.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for module in (
    *(server, transfer, studies, analysis, drawings, failures, sets, collecting),
    *(calling, decisions, rollouts, tokens, backups),
):
    app.add_typer(module.app)


def main() -> None:
    try:
        app(prog_name="evalhub")
    except BadInput as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception as error:
        from scoring.outages import outage

        if (message := outage(error)) is None:
            raise
        print(f"Error: {message}", file=sys.stderr)
        sys.exit(2)
