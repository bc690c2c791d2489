import typer

from evalhub.cli import app


def every(command):
    yield command
    for inner in getattr(command, "commands", {}).values():
        yield from every(inner)


def test_every_argument_is_explained_and_no_summary_is_cut_short():
    commands = list(every(typer.main.get_command(app)))

    assert [(c.name, p.name) for c in commands for p in c.params if not p.help] == []
    assert [c.name for c in commands[1:] if c.get_short_help_str(61).endswith("...")] == []
