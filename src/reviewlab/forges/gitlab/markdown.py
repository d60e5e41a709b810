"""Keeps Markdown from acting on GitLab, where a note can run commands, notify people and write on other pages."""

import re

_BREAK = "\u200b"
# Releases differ on where a code block ends, so no line at all may look like a quick action.
_QUICK_ACTION = re.compile(r"(?m)^(?=\r*/\r*\w)")
_FENCE = re.compile(r"(`{3,})[^`]*")
_PROSE = re.compile(
    r"""
      (?P<kept> (?P<ticks>`++) .+? (?<!`)(?P=ticks)(?!`) | `+ | \]\([^\s()]*\) | &\#8203; )
    | \\[\[*]                                      # [issue:1] and *iteration:1
    | \\?[\#!] (?=\d) | (?: \\?[@~$%] | &amp; ) (?=[\w"?.&\\-])
    | (?<![A-Z]) [A-Z][A-Z\d_]*+- (?=\d)           # an issue in a tracker such as Jira
    | [\da-fA-F]{6} (?=[\da-fA-F])                 # a commit
    | (?P<escape> \\. )
    """,
    re.VERBOSE,
)


def defuse(markdown: str) -> str:
    """Puts a zero-width space into each quick action, and into each mention or reference that is not in code."""
    lines, fence = [], ""
    for line in _QUICK_ACTION.sub(_BREAK, markdown).split("\n"):
        if fence:
            fence = "" if line == fence else fence
        elif opening := _FENCE.fullmatch(line):
            fence = opening[1]
        else:
            line = _PROSE.sub(lambda found: found[0] + ("" if found["kept"] or found["escape"] else _BREAK), line)
        lines.append(line)
    return "\n".join(lines)
