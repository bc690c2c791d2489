"""`evalhub set`."""

import typer

from evalhub.cli.commands.set import cases, generated, reports, versions
from evalhub.cli.console import group

app = typer.Typer()
commands = group(app, "set", "Edit, check, rotate and publish eval sets.")
for module in (versions, cases, generated, reports):
    commands.add_typer(module.app)
