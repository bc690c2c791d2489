"""The `evalhub` program."""

import sys
from importlib import import_module

import typer

from scoring.errors import BadInput

# The files in commands/, in the order in which help lists them.
COMMANDS = (
    *("demo", "serve", "worker", "user", "token", "activity", "backup", "restore"),
    *("import_", "export", "set", "collect", "probes", "run", "runs", "score"),
    *("study", "judge", "judges", "agreement", "rank", "failures"),
    *("compare", "screen", "gate", "baseline", "rollout", "alias", "routing", "alerts"),
)

app = typer.Typer(
    help="Blind review, agreement audits and versioned eval sets for choosing an LLM.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for name in COMMANDS:
    app.add_typer(import_module(f"evalhub.cli.commands.{name}").app)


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
