"""A user's test command, as words."""

import re
import shlex

from reviewlab.core.errors import ReviewlabError

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?~\n]")
_QUOTED = re.compile(r"'[^']*'|\"[^\"$`\\]*\"")


def to_argv(command: str) -> list[str]:
    """A command that needs a shell gets one."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise ReviewlabError(f"cannot read the test command {command!r}: {error}", "Check its quotes.") from error
    if not words:
        raise ReviewlabError("the test command is empty", "Give one such as 'pytest -q' or 'mvn -q test'.")
    if _ASSIGNMENT.match(words[0]) or _SHELL_SYNTAX.search(_QUOTED.sub("", command)):
        return ["/bin/sh", "-c", command]
    return words


def program_name(word: str) -> str:
    return word.rpartition("/")[2]
