"""Reads a Dockerfile into stages and instructions."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import field
from typing import NamedTuple

from reviewlab.core.patterns import Pattern
from reviewlab.core.records import record

_ESCAPE = Pattern(r"(?i)(?:#[ \t]*\w+[ \t]*=.*\n)*?#[ \t]*escape[ \t]*=[ \t]*`")
_START = Pattern(r"\s*(\w+)((?:\s+--\S+)*)[ \t]*")
_HEREDOC = Pattern(r"""(?<![<\w])<<-?(["']?)([A-Za-z_]\w*)\1""")
_VARIABLE = Pattern(r"\$(?:(\w+)|\{(\w+)(?::?-([^}]*))?\})")
_SETTING = Pattern(r"""(\w+)=(?:"([^"]*)"|'([^']*)'|(\S*))""")
_MAX_VALUE = 2000  # characters; each `ENV A=$A$A` doubles one


class Instruction(NamedTuple):
    """An instruction, with the known variables filled in. `text` keeps its line breaks, and includes any heredocs."""

    keyword: str
    flags: str
    text: str
    line: int

    @property
    def script(self) -> str:
        """The text as a shell script, if it is written as a JSON array."""
        with suppress(ValueError, RecursionError):
            if isinstance(words := json.loads(self.text.replace("\\\n", "")), list):
                return str(words[-1]) if "-c" in words else " ".join(map(str, words))
        return self.text


@record
class Stage:
    """A `FROM` and what follows it. `parent` is the earlier stage that it starts from, if it is not an image."""

    name: str
    image: str
    line: int
    parent: "Stage | None"
    variables: dict[str, str]
    instructions: list[Instruction] = field(default_factory=list)

    @property
    def lineage(self) -> list["Stage"]:
        """The stages that make this one, from the first to itself."""
        stages = [self]
        while stages[-1].parent:
            stages.append(stages[-1].parent)
        return stages[::-1]

    def select(self, *keywords: str) -> list[Instruction]:
        """Its own and its inherited instructions of these kinds."""
        return [one for stage in self.lineage for one in stage.instructions if one.keyword in keywords]


def read_stages(text: str) -> list[Stage]:
    stages: list[Stage] = []
    named: dict[str, Stage] = {}
    arguments: dict[str, str] = {}
    for written in _split_instructions(text):
        variables = stages[-1].variables if stages and written.keyword != "FROM" else arguments
        instruction = written._replace(text=_expand(written.text, variables))
        words = instruction.text.replace("\\\n", " ").split()
        if instruction.keyword == "FROM" and words:
            parent, name = named.get(words[0].lower()), words[2].lower() if len(words) > 2 else ""
            stages.append(Stage(name, words[0], instruction.line, parent, dict(parent.variables) if parent else {}))
            named[name] = stages[-1]
        elif instruction.keyword in ("ARG", "ENV") and words:
            if "=" in words[0]:
                variables |= {one[1]: one[one.lastindex or 0] for one in _SETTING.finditer(instruction.text)}
            elif value := " ".join(words[1:]) if instruction.keyword == "ENV" else arguments.get(words[0]):
                variables[words[0]] = value
        elif stages:
            stages[-1].instructions.append(instruction)
    return stages


def _expand(text: str, variables: dict[str, str]) -> str:
    return _VARIABLE.sub(lambda one: (variables.get(one[1] or one[2]) or one[3] or one[0])[:_MAX_VALUE], text)


def _split_instructions(text: str) -> Iterator[Instruction]:
    escape = "`" if _ESCAPE.match(text) else "\\"
    rows = enumerate((line.rstrip() for line in text.split("\n")), 1)
    for number, first in rows:
        if not re.match(r"\s*\w", first):
            continue
        lines = [first]
        while lines[-1].endswith(escape) and (row := next(rows, None)):
            # A comment or a blank line does not end an instruction.
            lines.append(escape if row[1].lstrip()[:1] in ("", "#") else row[1])
        joined = "\\\n".join([*(line.removesuffix(escape) for line in lines[:-1]), lines[-1]])
        start = _START.match(joined.replace("\\\n", "  "))
        assert start
        keyword, body = start[1].upper(), [joined[start.end() :]]
        for heredoc in _HEREDOC.finditer(joined) if keyword in ("RUN", "COPY", "ADD") else ():
            while (row := next(rows, None)) and row[1].strip() != heredoc[2]:
                body.append(row[1])
        yield Instruction(keyword, start[2], "\n".join(body), number + joined.count("\n", 0, start.end()))
