"""Commands that run the app, and that manage its people."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from evalhub.cli.console import ACTOR, AsJson, group, print_json, print_table, say
from evalhub.workspace import home, open_workspace

app = typer.Typer()
users = group(app, "user", "Add people, and change what they may do.")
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
    person = people.add_person(name, role.value, password, by=ACTOR)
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


@users.command()
def invite(role: Annotated[Role, typer.Option()]) -> None:
    """Print a one-time link by which a newcomer joins, under a name of their choice."""
    open_workspace()
    from evalhub.accounts import people

    say("They join at this path on your server. It works once, for seven days.")
    print(people.invite(role.value, by=ACTOR))


@users.command("list")
def list_users(as_json: AsJson = False) -> None:
    """List people, with their roles."""
    open_workspace()
    from evalhub.accounts.models import Person

    rows = Person.objects.order_by("username").values_list("username", "role", "is_active")
    if as_json:
        print_json([{"name": name, "role": role, "active": active} for name, role, active in rows])
    else:
        shown = ((name, role, "" if active else "deactivated") for name, role, active in rows)
        print_table(("name", "role", ""), shown)


@users.command("role")
def change_role(name: str, role: Role) -> None:
    """Make a person a reviewer or a lead."""
    open_workspace()
    from evalhub.accounts import models, people, roles

    roles.set_role(people.find_person(name), models.Role(role.value), by=ACTOR)
    say(f"{name} is a {role}.")


@users.command()
def deactivate(name: str) -> None:
    """End a person's access. Their ratings stay, and what they held is dealt to others."""
    _set_active(name, False)


@users.command()
def reactivate(name: str) -> None:
    """Give a deactivated person their access back."""
    _set_active(name, True)


def _set_active(name: str, active: bool) -> None:
    open_workspace()
    from evalhub.accounts import people, roles

    roles.set_active(people.find_person(name), active, by=ACTOR)
    say(f"{name} is {'active' if active else 'deactivated'}.")


@app.command()
def activity(
    by: Annotated[str, typer.Option(metavar="NAME", help="Only what this person did.")] = "",
    action: Annotated[str, typer.Option(help="Only this, such as “published”.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=10**9)] = 50,
    as_json: AsJson = False,
) -> None:
    """Show who published, promoted, uncovered, exported or changed what, newest first."""
    open_workspace()
    from scoring.activity.log import entries

    found = entries(by=by, action=action)[:limit]
    if as_json:
        rows = found.values("at", "by", "action", "subject")
        print_json([{**row, "at": row["at"].isoformat()} for row in rows])
    else:
        lines = ((f"{e.at:%Y-%m-%d %H:%M}", e.by, f"{e.action} {e.subject}") for e in found)
        print_table(("when (UTC)", "who", "what"), lines)
