"""Options that several commands share."""

from collections.abc import Sequence
from pathlib import Path

import click

from reviewlab.core.errors import suggest

config_option = click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Take settings from this file in place of the project's.",
)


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
