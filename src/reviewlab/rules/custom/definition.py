"""One of a project's own rules, as plain data that a worker process can match without the rest of reviewlab."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, Literal, NamedTuple

from reviewlab.core.finding import Category, Severity
from reviewlab.core.records import frozen


class FileGlob(NamedTuple):
    """A pattern of `files` or `ignores`. It is anchored at the root, and `*` passes over slashes too."""

    pattern: str
    ignores_case: bool = False

    def matches(self, path: str) -> bool:
        pattern, path = (text.lower() if self.ignores_case else text for text in (self.pattern, path))
        return any(fnmatchcase(path, choice) for choice in _expand(pattern.removeprefix("./")))


class Snippet(NamedTuple):
    """A `valid` or `invalid` example: code, or with `before` a change. `place` is its file and line."""

    is_valid: bool
    place: str
    code: str
    before: str | None = None


@frozen
class CustomRule:
    """A rule. `matcher` is the part that ast-grep's library takes, and `fix` is in ast-grep's long form."""

    name: str
    place: str
    language: str
    matcher: Mapping[str, Any]
    message: str = ""
    note: str = ""
    url: str = ""
    severity: Severity = "minor"
    category: Category = "bug"
    is_on: bool = True
    when: Literal["added", "removed"] = "added"
    fix: Mapping[str, Any] | None = None
    files: Sequence[FileGlob] | None = None
    ignores: Sequence[FileGlob] = ()
    examples: Sequence[Snippet] = ()
    rewritten: frozenset[str] = frozenset()  # the variables that need `rewriters`, which the library does not run

    def covers(self, path: str) -> bool:
        is_chosen = self.files is None or any(glob.matches(path) for glob in self.files)
        return is_chosen and not any(glob.matches(path) for glob in self.ignores)


@cache
def _expand(pattern: str) -> frozenset[str]:
    """The patterns for `fnmatch`, which knows neither `{a,b}` nor that `**/` may stand for no folder."""
    if not (found := re.search(r"\{([^{}]*)\}|(?<![^/])\*\*/", pattern)):
        return frozenset([pattern])
    choices = ("", "*/") if found[1] is None else found[1].split(",")
    return frozenset().union(*(_expand(pattern[: found.start()] + one + pattern[found.end() :]) for one in choices))
