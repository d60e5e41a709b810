"""Splits a shell script into its simple commands. It expands nothing, and reads any text without an error."""

import re
from dataclasses import field

from reviewlab.core.patterns import Pattern
from reviewlab.core.records import record

_TOKEN = Pattern(
    r"""(?sx)(?P<blank>(?:[ \t\r]|\\\r?\n)+|\#[^\n]*)
    |(?P<open>"?\$\(|<\(|\()|(?P<close>\)"?)|(?P<tick>"?`"?)
    |(?P<pipe>\|(?!\|)&?)|(?P<redirect>\d?>>?&?|&>>?|<+)|(?P<end>&&|\|\||[;&\n])
    |(?P<word>(?:\$\{\{.{0,300}?\}\}|\$\{[^}\n]{0,200}\}|'[^']*+'|"(?!\$\(|`)(?:\\.|[^"\\])*+"|\\[^\r\n]
        |(?!"?\$\(|"`)[^\s;&|()<>`\\])++|.)"""
)
_QUOTED = Pattern(r"""(?s)'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)""")
_PREFIXES = frozenset({
    "sudo", "env", "exec", "time", "command", "nohup", "if", "then", "else", "elif", "do", "while", "!", "{",
})  # fmt: skip
_SETTING = Pattern(r"\w+=|-")


@record
class Command:
    """A simple command. `words` leave out quotes, redirections, variable settings and prefixes such as `sudo`."""

    offset: int
    words: list[str] = field(default_factory=list)
    output: str = ""  # the file that it is redirected to
    piped_to: "Command | None" = None
    inside: "Command | None" = None  # the command whose argument its output becomes, by `$(…)` or `<(…)`

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""

    def option(self, *names: str) -> str:
        """The value of an option, which may end a group of short ones, as `o` does in `-sLo FILE`."""
        for word, following in zip(self.words[1:], [*self.words[2:], ""], strict=False):
            for name in names:
                if word == name or (len(name) == 2 and re.fullmatch(rf"-[a-zA-Z#]*{name[1]}", word)):
                    return following
                if len(name) > 2 and word.startswith(f"{name}="):
                    return word[len(name) + 1 :]
        return ""


def split_commands(script: str) -> list[Command]:
    """The commands in the order in which they are written."""
    commands = [current := Command(0)]
    outer: list[Command] = []
    redirect, in_ticks = "", False
    for token in _TOKEN.finditer(script):
        kind = token.lastgroup
        if kind == "tick":
            kind, in_ticks = "close" if in_ticks else "open", not in_ticks
        if kind == "word":
            _add_word(current, token, redirect)
        elif kind == "open":
            outer.append(current)
            commands.append(current := Command(token.end(), inside=current if token[0] != "(" else None))
        elif kind == "close" and outer:
            current = outer.pop()
        elif kind in ("pipe", "end", "close") and (current.words or token[0] != "\n"):
            following = Command(token.end(), inside=current.inside)
            current.piped_to = following if kind == "pipe" else None
            commands.append(current := following)
        if kind != "blank":
            redirect = token[0] if kind == "redirect" else ""
    return [command for command in commands if command.words]


def _add_word(command: Command, token: re.Match[str], redirect: str) -> None:
    word = _QUOTED.sub(lambda found: found[found.lastindex or 0], token[0])
    if redirect in (">", "1>", ">>"):
        command.output = word
    elif command.words and redirect in ("", "<"):
        command.words.append(word)
    elif not redirect and word not in _PREFIXES and not _SETTING.match(word):
        command.offset = token.start()
        command.words.append(word)
