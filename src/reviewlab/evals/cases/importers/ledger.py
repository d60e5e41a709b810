"""The account of an import: what went in, and what was left out and why."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count, one_line

_MAX_NAMED = 3


class Omission(NamedTuple):
    unit: str
    name: str
    reason: str


@dataclass
class ImportSummary:
    """A unit is what the data set counts in: a pull request, a comment, a program or a test."""

    tell: Callable[[str], None] = lambda step: None
    kept: Counter[str] = field(default_factory=Counter)
    omissions: list[Omission] = field(default_factory=list)

    @contextmanager
    def row(self, unit: str, name: str) -> Iterator[None]:
        """An error in the block leaves this row out, and the import goes on."""
        try:
            yield
        except ReviewlabError as error:
            self.omissions.append(Omission(unit, name, error.cause))
        else:
            self.kept[unit] += 1

    def account(self, *, in_full: bool = False) -> list[str]:
        names: dict[tuple[str, str], list[str]] = {}
        for unit, name, reason in self.omissions:
            names.setdefault((unit, reason), []).append(name)
        lines = [f"Imported: {', '.join(count(number, unit) for unit, number in self.kept.items()) or 'nothing'}."]
        for (unit, reason), rows in names.items():
            named = rows if in_full or len(rows) <= _MAX_NAMED else [*rows[:_MAX_NAMED], "..."]
            lines.append(one_line(f"Left out {count(len(rows), unit)}: {reason} ({', '.join(named)})"))
        return lines
