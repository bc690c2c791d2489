"""Commands that run the app, and that add people to it."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from evalhub.cli.console import ACTOR, group, say
from evalhub.workspace import home, open_workspace

app = typer.Typer()
users = group(app, "user", "Add people.")
Port = Annotated[int, typer.Option(min=1, max=65535)]


class Role(StrEnum):
    reviewer = "reviewer"
    lead = "lead"


@app.command()
def demo(
    port: Port = 8000,
    reset: Annotated[bool, typer.Option("--reset", help="Start again from a fresh demo.")] = False,
) -> None:
    """Serve a simulated workspace, kept apart from real data."""
    from evalhub import serving
    from evalhub.demo import enter_demo

    url = serving.claim_address("127.0.0.1", port)
    sign_in = enter_demo(reset=reset)
    say("The demo's models, reviewers and judges are all simulated. Sign in with this link:")
    print(url + sign_in, flush=True)
    serving.serve("127.0.0.1", port)


@app.command()
def serve(port: Port = 8000, host: str = "127.0.0.1") -> None:
    """Serve the workspace, and do its background work."""
    from evalhub import serving

    url = serving.claim_address(host, port)
    open_workspace()
    from evalhub.accounts.people import invite_first_lead

    say(f"Serving {home()} at {url}")
    if link := invite_first_lead():
        say("This link works once, and creates the first lead:")
        print(url + link, flush=True)
    serving.serve(host, port)


@app.command()
def worker(
    until_idle: Annotated[
        bool, typer.Option("--until-idle", help="Exit when no work is left.")
    ] = False,
) -> None:
    """Do background work. `serve` runs this by itself when there is any."""

    open_workspace()
    from evalhub.celery import run_worker

    run_worker(until_idle=until_idle)


@users.command("add")
def add_user(
    name: str,
    role: Annotated[Role, typer.Option()],
    password_stdin: Annotated[
        bool, typer.Option("--password-stdin", help="Read the password from standard input.")
    ] = False,
) -> None:
    """Add a person. Without a password, prints a link by which they choose one."""
    open_workspace()
    from evalhub.accounts import people

    password = sys.stdin.readline().rstrip("\r\n") if password_stdin else None
    person = people.add_person(name, role.value, password)
    say(f"Added {person.username} as a {role}.")
    if password is None:
        link(person.username)


@users.command()
def link(name: str) -> None:
    """Print a one-time link by which a person chooses a new password."""
    open_workspace()
    from evalhub.accounts import people

    person = people.find_person(name)
    say("They choose a password at this path on your server. It works once, for seven days.")
    print(people.invite(person.role, by=ACTOR, person=person))
