"""Errors that a user can act on. Anything else that escapes is a bug in reviewlab."""

from collections.abc import Iterable


class ReviewlabError(Exception):
    """Bad usage, bad input or missing surroundings: the cause, and the next step where there is one."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}. {self.remedy}" if self.remedy else self.cause


class FormatVersionError(ReviewlabError):
    """Stored data is in a format that this release does not read."""


def check_format_version(found: object, newest: int, what: object, remedy: str = "Upgrade reviewlab.") -> None:
    """Raises unless `found` is a version from 1 to `newest`. `what` names the data, most often by its path."""
    if found not in range(1, newest + 1):
        raise FormatVersionError(f"{what} has format {found!r:.40}, and this reviewlab reads format {newest}", remedy)


def suggest(wrong: str, choices: Iterable[str], otherwise: str = "") -> str:
    """A remedy for a mistyped name: the nearest right one, or else all of them."""
    from difflib import get_close_matches

    known = sorted(choices)
    if nearest := get_close_matches(wrong.lower(), known, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return otherwise or f"Choose from: {', '.join(known)}."
