"""A file that evidence is quoted from: its lines, and the names that they refer to."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from reviewlab.analysis.languages.registry import language_of
from reviewlab.core.finding import Evidence
from reviewlab.core.text import split_lines
from reviewlab.retrieval.chunks import Outline
from reviewlab.retrieval.terms import identifiers

_STRINGS = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
# Comments and strings, by what starts a line comment.
_PROSE = {
    "#": rf'''"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|#.*|{_STRINGS}''',
    "//": rf"/\*(?s:.*?)(?:\*/|\Z)|//.*|{_STRINGS}",
}
_REFERENCE = re.compile(r"(?<![\w$])([A-Za-z_$][\w$]*)(?=(\(|=(?![=>])|\??:(?!:)|\.(?!\.))?)")
_QUALIFIER = re.compile(r"([\w$]*)(?:\(\))?[?!]?(?:(?<!\.)\.|::)#?$")
_OPENING = re.compile(r"([\w$]++)(?:<[^()]{0,80}>)?\(\s*")
_WORD = re.compile(r"[\w$]+")
_LAST_WORD = re.compile(r"[\w$]++(?!\.)")
_MAX_LINE_LENGTH = 1000  # a longer line is data


class Reference(NamedTuple):
    """`qualifier` is the name before the dot: None where there is no dot, and empty where it follows no name."""

    name: str
    qualifier: str | None
    is_call: bool
    is_qualifier: bool
    line: int


class QuotedFile:
    def __init__(self, path: str, text: str, outline: Outline) -> None:
        self.path = path
        self.outline = outline
        lexicon = language.lexicon if (language := language_of(path)) else None
        self._colon_opens_blocks = bool(lexicon and lexicon.is_indented)
        self._prose = _PROSE[lexicon.line_comment if lexicon else "//"]
        self.text = text
        self._neighbours: dict[str, set[str]] = {}

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def _code(self) -> list[str]:
        """The lines without their comments and strings."""
        short = "\n".join([line if len(line) <= _MAX_LINE_LENGTH else "" for line in self.lines])
        return re.sub(self._prose, lambda found: '""' + "\n" * found[0].count("\n"), short).split("\n")

    @cached_property
    def words(self) -> set[str]:
        return set(b" ".join(set(identifiers(self.text))).decode().split())

    def quote(self, start: int, end: int, note: str = "") -> Evidence:
        end = min(end, len(self.lines))
        return Evidence(note, self.path, start, end, "\n".join(self.lines[start - 1 : end]))

    def references(self, number: int) -> Iterator[Reference]:
        line = self._code[number - 1] if number <= len(self._code) else ""
        for found in _REFERENCE.finditer(line):
            at = found.start()
            dotted = _QUALIFIER.search(line, max(at - 60, 0), at) if at and line[at - 1] in ".:#" else None
            # A keyword argument, and the key of an object or a parameter before its type, refer to nothing.
            is_label = found[2] == "=" or (
                found[2] in (":", "?:") and not self._colon_opens_blocks and "case " not in line
            )
            if dotted or not is_label:
                yield Reference(found[1], dotted[1] if dotted else None, found[2] == "(", found[2] == ".", number)

    def references_to(self, name: str) -> Iterator[Reference]:
        for number, line in enumerate(self._code, 1):
            if name in line:
                yield from (reference for reference in self.references(number) if reference.name == name)

    def declares(self, reference: Reference) -> bool:
        """Whether this is the name in a definition's heading, and so no use of it."""
        symbol = self.outline.symbol_at(reference.line)
        if symbol is None or symbol.name != reference.name or reference.qualifier is not None:
            return False
        return not any(symbol.name in line for line in self._code[symbol.start - 1 : reference.line - 1])

    def argument_count(self, name: str, number: int) -> int | None:
        """How many things stand between the brackets after `name`, at or just below this line."""
        code = " ".join(self._code[number - 1 : number + 12])
        if not (opening := next((call for call in _OPENING.finditer(code) if call[1] == name), None)):
            return None
        rest = re.sub(r"<[\w\s,.?]*>", "", code[opening.end() :])
        depth, commas = 0, 0
        for mark in re.findall(r"[][(){},]", rest):
            depth += (mark in "([{") - (mark in ")]}")
            commas += mark == "," and depth == 0
            if depth < 0:
                return 0 if rest.startswith(")") else commas + 1
        return None

    def words_beside(self, name: str) -> set[str]:
        """The words of the lines that mention `name`. For a class, they include the variables declared as one."""
        if name not in self._neighbours:
            forms = {name, *(maker + name[0].upper() + name[1:] for maker in ("new", "New"))}
            lines = [line for line in self._code if name[1:] in line] if name[1:] in self.text else []
            beside = " ".join(line for line in lines if not forms.isdisjoint(_WORD.findall(line)))
            self._neighbours[name] = {*_LAST_WORD.findall(beside), name} if beside else set()
        return self._neighbours[name]
