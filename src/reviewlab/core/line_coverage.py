"""Which of a change's lines the tests ran."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from reviewlab.core.text import abridge, count


class ChangedLines(NamedTuple):
    """The changed lines of a file that hold code: those that a test ran, and the rest."""

    ran: tuple[int, ...]
    missed: tuple[int, ...]


class LineCoverage(NamedTuple):
    """The coverage of the changed files that were measured, and for each of the others why it is `unknown`."""

    files: Mapping[str, ChangedLines]
    unknown: Mapping[str, str]

    @property
    def ran(self) -> int:
        return sum(len(lines.ran) for lines in self.files.values())

    @property
    def total(self) -> int:
        return self.ran + sum(len(lines.missed) for lines in self.files.values())

    def describe(self) -> list[str]:
        sentences = []
        if self.total:
            # Rounded down, so that 100% means every line.
            share = f"{self.ran:,} of {count(self.total, 'changed line')} ({100 * self.ran // self.total}%)"
            sentences.append(f"The tests ran {share}.")
        by_cause = defaultdict(list)
        for path, cause in self.unknown.items():
            by_cause[cause].append(path)
        return sentences + [f"Coverage of {abridge(paths)} is unknown: {cause}." for cause, paths in by_cause.items()]

    def to_dict(self) -> dict[str, Any]:
        return {
            "ran": self.ran if self.files else None,
            "total": self.total if self.files else None,
            "files": {path: {"ran": list(ran), "missed": list(missed)} for path, (ran, missed) in self.files.items()},
            "unknown": dict(self.unknown),
        }
