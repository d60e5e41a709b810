"""Reads `/reviewlab` commands in a comment. One that is quoted, hidden or shown as code is not a command."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from reviewlab.core.finding import FINGERPRINT_LENGTH

PREFIX = "/reviewlab"
_ACCEPT = re.compile(r"(?i)accept(?:\s+([0-9a-f]{7,64}))?")
_DISMISS = re.compile(rf"(?i)dismiss\s+([0-9a-f]{{{FINGERPRINT_LENGTH}}})\b[\s:,-]*(.*\w.*)")


@dataclass(frozen=True)
class Accept:
    """`commit` is the id that the person gave, whole or in part, if they gave one."""

    commit: str = ""


@dataclass(frozen=True)
class Dismiss:
    fingerprint: str
    reason: str


@dataclass(frozen=True)
class Malformed:
    """A line that begins as a command does, and is none."""


Command = Accept | Dismiss | Malformed


def parse_commands(body: str) -> list[Command]:
    lines = (line.split(maxsplit=1) for line in _list_lines(body)) if PREFIX in body.lower() else ()
    return [_parse("".join(words[1:]).strip()) for words in lines if words and words[0].lower() == PREFIX]


def _parse(text: str) -> Command:
    if found := _ACCEPT.fullmatch(text):
        return Accept((found[1] or "").lower())
    if found := _DISMISS.fullmatch(text):
        return Dismiss(found[1].lower(), found[2])
    return Malformed()


def _list_lines(body: str) -> Iterator[str]:
    """The lines of the outermost paragraphs that begin in plain text. It stops at HTML, which may hide the rest."""
    from markdown_it import MarkdownIt

    # GitLab quotes all that lies between two such lines.
    unquoted = re.split(r"(?m)^\s{0,3}>>>", body, maxsplit=1)[0]
    tokens = MarkdownIt().parse(unquoted)
    for before, token in pairwise(tokens):
        if "html_block" in (before.type, token.type):
            return
        is_outermost = before.type == "paragraph_open" and before.level == 0
        for is_break, group in groupby(token.children or (), lambda part: part.type in ("softbreak", "hardbreak")):
            parts = list(group)
            if is_outermost and not is_break and parts[0].type == "text" and parts[0].level == 0:
                yield "".join(part.content for part in parts)
            if any(part.type == "html_inline" for part in parts):
                return
