"""Options that several commands share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from reviewlab.core.errors import suggest

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
POSITIVE = click.IntRange(min=1)

config_option = click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Take settings from this file in place of the project's.",
)


clones_option = click.option(
    "--repo", "clones", type=EXISTING_FOLDER, multiple=True, metavar="CLONE",
    help="The clone, or folder of clones, that has each case's or task's whole tree. Repeatable.",
)  # fmt: skip
fix_tests_option = click.option(
    "--test-command", metavar="COMMAND", help="With --repo, credit a fix that passes its case's killing tests."
)
task_tests_option = click.option(
    "--test-command", metavar="COMMAND",
    help="With --repo, credit a fix that passes its case's killing tests. For repository tasks, replace their command.",
)  # fmt: skip
judge_option = click.option(
    "--judge", metavar="MODEL", help="Have this model, such as openai:MODEL, say if a comment makes a label's claim."
)


since_option = click.option(
    "--since", type=click.DateTime(["%Y-%m-%d", "%Y-%m"]), metavar="DATE",
    callback=lambda _context, _option, date: date and date.date().isoformat(),
    help="Only changes dated from this day (YYYY-MM-DD) on, such as a model's training cutoff.",
)  # fmt: skip


def format_option(*more: str) -> Callable[[Command], Command]:
    forms = click.Choice(["text", "json", *more])
    return click.option("--format", "form", type=forms, default="text", help="The form of the result.")


def with_flags(command: Command, *flags: Callable[[Command], Command]) -> Command:
    """`--help` lists them in this order."""
    for flag in reversed(flags):
        command = flag(command)
    return command


class Names(click.ParamType[tuple[str, ...]]):
    """A list with commas between its items, each one of `choices` if there are any."""

    name = "names"

    def __init__(self, choices: Sequence[str] = ()) -> None:
        self.choices = choices

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> tuple[str, ...]:
        if isinstance(value, tuple):
            return value
        names = tuple(filter(None, map(str.strip, str(value).split(","))))
        for name in names:
            if self.choices and name not in self.choices:
                self.fail(f"'{name}' is not known. {suggest(name, self.choices)}", param, ctx)
        return names
