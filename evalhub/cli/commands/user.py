"""`evalhub user`."""

import sys
from enum import StrEnum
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
commands = group(app, "user", "Add people, and change what they may do.")


Name = Annotated[str, typer.Argument(metavar="NAME", help="The person's name.")]


class Role(StrEnum):
    reviewer = "reviewer"
    lead = "lead"


@commands.command("add")
def add_user(
    name: Name,
    role: Annotated[Role, typer.Option(help="Reviewers rate; leads do everything.")],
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


@commands.command()
def link(name: Name) -> None:
    """Print a one-time link for choosing a new password."""
    open_workspace()
    from evalhub.accounts import people

    person = people.find_person(name)
    say("They choose a password at this path on your server. It works once, for seven days.")
    print(people.invite(person.role, by=ACTOR, person=person))


@commands.command()
def invite(
    role: Annotated[Role, typer.Option(help="Reviewers rate; leads do everything.")],
) -> None:
    """Print a one-time link for a newcomer, who picks a name."""
    open_workspace()
    from evalhub.accounts import people

    say("They join at this path on your server. It works once, for seven days.")
    print(people.invite(role.value, by=ACTOR))


@commands.command("list")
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


@commands.command("role")
def change_role(name: Name, role: Annotated[Role, typer.Argument(help="Their new role.")]) -> None:
    """Make a person a reviewer or a lead."""
    open_workspace()
    from evalhub.accounts import models, people, roles

    roles.set_role(people.find_person(name), models.Role(role.value), by=ACTOR)
    say(f"{name} is a {role}.")


@commands.command()
def deactivate(name: Name) -> None:
    """End a person's access. Their ratings stay, and what they held is dealt to others."""
    _set_active(name, False)


@commands.command()
def reactivate(name: Name) -> None:
    """Give a deactivated person their access back."""
    _set_active(name, True)


def _set_active(name: str, active: bool) -> None:
    open_workspace()
    from evalhub.accounts import people, roles

    roles.set_active(people.find_person(name), active, by=ACTOR)
    say(f"{name} is {'active' if active else 'deactivated'}.")
