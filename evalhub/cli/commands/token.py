"""`evalhub token`."""

from typing import Annotated

import typer

from evalhub.cli.console import (
    ACTOR,
    group,
    print_json,
    print_table,
    say,
)
from evalhub.cli.options import (
    AsJson,
)
from evalhub.workspace import open_workspace

app = typer.Typer()
commands = group(app, "token", "Make, list and revoke tokens for the API.")

SCOPES = "read, write, run, release, private, review, app or metrics. Repeat it, or use commas."


@commands.command()
def create(
    name: Annotated[str, typer.Argument(help="What it is for, such as “nightly CI”.")],
    user: Annotated[str, typer.Option(metavar="NAME", help="The person whom it acts as.")],
    scope: Annotated[list[str], typer.Option(help=SCOPES)],
    days: Annotated[int | None, typer.Option(help="By default, it lasts until revoked.")] = None,
) -> None:
    """Make a token, and print its secret."""
    open_workspace()
    from evalhub.accounts.people import find_person
    from evalhub.api import tokens

    scopes = [word.strip() for words in scope for word in words.split(",")]
    token, secret = tokens.create(find_person(user), name, scopes, days=days, by=ACTOR)
    say(f"Made token {token.pk}, {token}. Its secret is shown only now:")
    print(secret)


@commands.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List tokens, the newest first."""
    open_workspace()
    from evalhub.api import tokens

    fields = ("id", "name", "user", "ending", "state", "expires", "used", "scopes")
    rows = [
        (
            *(token.pk, token.name, token.person.username, token.ending, token.state),
            token.expires_at and token.expires_at.date().isoformat(),
            token.used_on and token.used_on.isoformat(),
            token.scopes if as_json else ",".join(token.scopes),
        )
        for token in tokens.listed()
    ]
    if as_json:
        print_json([dict(zip(fields, row, strict=True)) for row in rows])
    else:
        print_table(fields, ([cell or "never" for cell in row] for row in rows))


@commands.command()
def revoke(
    pk: Annotated[int, typer.Argument(metavar="ID", help="From `evalhub token list`.")],
) -> None:
    """Stop a token at once, for good."""
    open_workspace()
    from evalhub.api import tokens

    say(f"Revoked {tokens.revoke(pk, by=ACTOR)}.")
