"""Reads a file that evidence is quoted from, and chooses the few lines of it that are worth showing."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from reviewlab.analysis.languages.registry import language_of
from reviewlab.core.finding import Evidence
from reviewlab.core.text import split_lines
from reviewlab.retrieval.chunks import Outline, Symbol, preamble_start
from reviewlab.retrieval.terms import identifiers, terms

_STRINGS = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
# Comments and strings, by what starts a line comment.
_PROSE = {
    "#": rf'''"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|#.*|{_STRINGS}''',
    "//": rf"/\*(?s:.*?)(?:\*/|\Z)|//.*|{_STRINGS}",
}
_REFERENCE = re.compile(r"(?<![\w$])([A-Za-z_$][\w$]*)(?=(\(|=(?![=>])|\??:(?!:)|\.(?!\.))?)")
_QUALIFIER = re.compile(r"([\w$]*)(?:\(\))?[?!]?(?:(?<!\.)\.|::|->)#?$")
_OPENING = re.compile(r"([\w$]++)(?:<[^()]{0,80}>)?\(\s*")
_WORD = re.compile(r"[\w$]+")
_LAST_WORD = re.compile(r"[\w$]++(?!\.)")
MAX_LINE_LENGTH = 1000  # a longer line is data

MAX_DEFINITION_LINES = 30
MAX_CLASS_LINES = 16
MAX_PREAMBLE_LINES = 6
MAX_SITE_LINES = 14
MAX_SIMILAR_LINES = 20
MAX_SIGNATURE_LINES = 8
MAX_SIGNATURE_LENGTH = 160

Span = tuple[int, int]

_CLOSERS = (")", "}", "]")


class Reference(NamedTuple):
    """A use of a name.

    `qualifier` is the name before the dot: None where there is no dot, and empty where it follows no name.
    """

    name: str
    qualifier: str | None
    is_call: bool
    is_qualifier: bool
    line: int


class QuotedFile:
    """A file that evidence is quoted from: its lines, and the names that they refer to."""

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
        short = "\n".join([line if len(line) <= MAX_LINE_LENGTH else "" for line in self.lines])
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
            dotted = _QUALIFIER.search(line, max(at - 60, 0), at) if at and line[at - 1] in ".:#>" else None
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

    def find_local_imports(self, lines: Collection[int]) -> set[int]:
        """The other lines of their functions that import a name that these use. It would seem to be the file's own."""
        found: set[int] = set()
        for entry in self.outline.imports:
            function = self.outline.symbol_at(entry.line)
            if not function or function.kind != "function" or entry.line in lines:
                continue
            below = (one for line in lines if entry.line < line <= function.end for one in self.references(line))
            if any(one.name == entry.alias.partition(".")[0] and one.qualifier is None for one in below):
                # In a list that runs over several lines, the module is named on the first.
                above = range(entry.line, function.start, -1)
                found |= {entry.line, next((at for at in above if "import " in self._code[at - 1]), entry.line)}
        return found.difference(lines)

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


def definition_span(source: QuotedFile, symbol: Symbol) -> Span:
    """The lines that show a definition, with its comment if that is short.

    A long function is cut to its start, and a long class to what precedes its methods.
    """
    start = preamble_start(source.lines, min(symbol.start, len(source.lines)))
    start = start if symbol.start - start <= MAX_PREAMBLE_LINES else symbol.start
    if symbol.kind == "class" and symbol.end - symbol.start >= MAX_CLASS_LINES:
        methods = [
            member for member in source.outline.symbols if member.owner == symbol.label and member.kind == "function"
        ]
        end = preamble_start(source.lines, min(methods[0].start, len(source.lines))) - 1 if methods else symbol.end
        return trim(source.lines, start, max(min(end, symbol.start + MAX_CLASS_LINES - 1), symbol.start))
    is_short = symbol.end - symbol.start < MAX_DEFINITION_LINES
    return trim(source.lines, start, symbol.end if is_short else symbol.start + MAX_DEFINITION_LINES // 2)


def site_span(source: QuotedFile, line: int) -> Span:
    """The function around a line, if it is short, and otherwise the line with what leads to it and follows it."""
    symbol = source.outline.symbol_at(line)
    if symbol and symbol.kind != "class":
        first, last = symbol.start, symbol.end
    else:
        first, last = block_around(source.lines, line, MAX_SITE_LINES) or (1, len(source.lines))
    if last - first < MAX_SITE_LINES:
        return trim(source.lines, first, last)
    return trim(source.lines, max(first, line - 3), min(last, line + 5))


def densest_span(source: QuotedFile, span: Span, weights: Mapping[str, float]) -> Span:
    """The part of a span whose lines hold the greatest weight of terms."""
    start, end = span
    lines = source.lines[start - 1 : end]
    scores = [sum(weights.get(term, 0) for term in terms(line)) for line in lines]
    offsets = range(max(len(lines) - MAX_SIMILAR_LINES, 0) + 1)
    start += max(offsets, key=lambda at: sum(scores[at : at + MAX_SIMILAR_LINES]))
    return trim(source.lines, start, min(start + MAX_SIMILAR_LINES - 1, end))


def block_around(lines: Sequence[str], line: int, limit: int) -> Span | None:
    """The widest indented block of at most `limit` lines, with its heading. Tests in callbacks have no outline."""
    found, depth = None, _measure_indent(lines[line - 1]) if line <= len(lines) else 0
    for start in range(min(line, len(lines)) - 1, max(line - limit, 0), -1):
        heading = lines[start - 1]
        if heading.strip() and _measure_indent(heading) < depth and not heading.lstrip().startswith(_CLOSERS):
            depth = _measure_indent(heading)
            end = _find_block_end(lines, line, depth, start + limit)
            if end - start >= limit:
                break
            found = trim(lines, start, end)
    return found


def signature(source: QuotedFile, symbol: Symbol) -> str:
    """A function's signature on one line, with secrets masked."""
    lines = source.quote(symbol.start, min(symbol.end, symbol.start + MAX_SIGNATURE_LINES)).text.split("\n")
    first = next((at for at, line in enumerate(lines) if symbol.name in line and line.lstrip()[:1] != "@"), 0)
    written = ""
    for line in lines[first:]:
        written += f" {line}"
        if written.count("(") <= written.count(")"):
            break
    return " ".join(written.split()).rstrip(" {:")[:MAX_SIGNATURE_LENGTH]


def trim(lines: Sequence[str], start: int, end: int) -> Span:
    """The span without blank lines at either end."""
    end = min(end, len(lines))
    while start < end and not lines[start - 1].strip():
        start += 1
    while start < end and not lines[end - 1].strip():
        end -= 1
    return start, end


def _find_block_end(lines: Sequence[str], line: int, depth: int, limit: int) -> int:
    for number in range(line + 1, min(limit, len(lines)) + 1):
        text = lines[number - 1]
        if text.strip() and _measure_indent(text) <= depth:
            return number if text.lstrip().startswith(_CLOSERS) else number - 1
    return min(limit, len(lines))


def _measure_indent(line: str) -> int:
    return len(line) - len(line.lstrip())
