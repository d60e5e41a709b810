"""The part of a file's syntax that decides what it does: no types, messages, logging, imports or layout."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewlab.analysis.arid import is_arid_itself
from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition, Document, OtherVersion
from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.evals.mining.edits import FileEdit
from reviewlab.evals.mining.tokens import CodeLines, split_tokens

END = "End"  # of a block
ENTRY = "Entry"  # a literal in a list or a table

_PROSE = re.compile(r"(?<![\w\\%$<-])[A-Za-z][a-z]+[,:]? (?:[a-z]+|%\w|\{\w*\})[,:.]?(?: [\w%{'\"]|$)|^[A-Z][a-z]+ \w+")
_SQL = re.compile(r"(?i)\b(select\b.*\bfrom|insert into|update\b.*\bset|delete from|order by|where \S+ ?[=<>])")
_MAKES_A_MESSAGE = re.compile(r"_|t|[nu]?gettext\w*|translate|Errorf|Wrapf?|\w*(Error|Exception|Warning)")
_FORMATS = ("format", "Format", "Sprintf", "sprintf", "formatted")
_STYLING = re.compile(r"(class(Name)?|style|sx|aria-\w+|title|alt|placeholder|label|size|color|variant)=")
_EXPORTS_NAMES = re.compile(r"export +(type +)?[{*]")
_TYPE_ONLY = re.compile(r"type_(annotation|arguments|parameters)|\w+_signature|interface_declaration")
_RUNTIME_MODIFIERS = ("async", "static", "synchronized", "volatile")


class Element(NamedTuple):
    """A node of the tree without its children: its kind, its name or value, and its own lines."""

    kind: str
    value: str
    line: int
    end_line: int

    @property
    def key(self) -> str:
        return f"{self.kind} {self.value}"


class Syntax(NamedTuple):
    """The elements of the definitions that a change touches, in order. `definitions` are their lines."""

    elements: list[Element]
    definitions: list[range]


def read_syntax(file: FileEdit) -> tuple[Syntax, Syntax] | None:
    """The old and the new side. None if either cannot be parsed where it changed."""
    if not (language := language_of(file.path)):
        return _read_tokens(file.path, file.before), _read_tokens(file.path, file.after)
    removed = [line for block in file.blocks for line in range(block.old_start, block.old_end)]
    added = [line for block in file.blocks for line in range(block.new_start, block.new_end)]
    try:
        old = Document(language, file.before or "", recovers=False)
        new = Document(language, file.after or "", recovers=False, other=OtherVersion(old, added, removed))
        sides, is_broken_once = ((old, removed), (new, added)), (old.error_line is None) != (new.error_line is None)
        if is_broken_once or any(line in gap.lines for side, lines in sides for gap in side.gaps for line in lines):
            return None
        before = _find_touched(old, [block[:2] for block in file.blocks])
        after = _find_touched(new, [block[2:] for block in file.blocks])
        names = {held.qualified_name for held in (*before, *after) if held.kind == "function"}
        return _read_definitions(old, before, names), _read_definitions(new, after, names)
    except Unparsable:
        return None


def _read_tokens(path: str, text: str | None) -> Syntax:
    """For a language with no parser here."""
    lines = enumerate(CodeLines(path, text).lines, 1)
    code = ((at, re.sub(r'"[^"]*"', lambda found: "" if _is_prose(found[0]) else found[0], line)) for at, line in lines)
    return Syntax([Element("Name", token, at, at) for at, line in code for token in split_tokens([line])], [])


def _find_touched(document: Document, spans: list[tuple[int, int]]) -> list[Definition]:
    return [
        held for held in document.outline if any(held.line < end and start <= held.end_line for start, end in spans)
    ]


def _read_definitions(document: Document, touched: list[Definition], names: set[str]) -> Syntax:
    """A function that gained its last line is touched on one side only, so the other finds it by name."""
    elements: list[Element] = []
    definitions = []
    for held in document.outline:
        if held.kind == "class" and held in touched:
            header = held.make_header()
            elements += _flatten(header.decorators if header else [], document.language)
        elif held in touched or (held.kind == "function" and held.qualified_name in names):
            elements += _flatten([held.node], document.language)
            definitions.append(range(held.line, held.end_line + 1))
    return Syntax(elements, definitions)


def _flatten(nodes: Sequence[n.Node], language: Language) -> Iterator[Element]:
    has_types = language.semantics.static_types and not language.taint.erases_types
    pending: list[n.Node | None] = [*reversed(nodes)]  # None ends a block
    while pending:
        if (node := pending.pop()) is None:
            yield Element(END, "", 0, 0)
        elif _is_message(node):
            yield Element("Message", "", node.line, node.line)
        elif isinstance(node, n.Block):
            pending += [None, *reversed(node.statements)]
        elif _is_type_assertion(node) and not has_types:
            pending += node.children[-1:]
        elif isinstance(node, n.Call) and _MAKES_A_MESSAGE.fullmatch(node.name):
            yield Element("Call", node.name, node.line, node.line)
        elif not _is_inert(node):
            yield _describe(node, has_types)
            pending += [node.condition] if isinstance(node, n.Assert) else node.children[::-1]


def _describe(node: n.Node, has_types: bool) -> Element:
    kind, _, value = node.label.partition(" ")
    first = last = node.line
    match node:
        case n.Name():
            value = node.id
        case n.Attribute():
            value, first, last = "?" * node.optional + node.name, node.end_line, node.end_line
        case n.Function():
            value = " ".join([node.name, *(word for word in node.modifiers if word in _RUNTIME_MODIFIERS)])
        case n.Parameter():
            value = node.name
        case n.Assign():
            value = node.op
        case n.Operation():
            value = node.op + "=" * bool(re.fullmatch(r"[=!]==", _get_operator(node)))
            first, last = node.operands[0].end_line, node.operands[1].line
        case n.Literal():
            holder = node.parent.parent if isinstance(node.parent, n.KeyValue) else node.parent
            kind, last = ENTRY if isinstance(holder, n.Collection) else kind, node.end_line
    return Element(kind, value, first, last)


def _get_operator(node: n.Operation) -> str:
    """As it is written. The neutral tree does not tell `===` from `==`."""
    operator = node.source.child_by_field_name("operator")
    return operator.type if operator else ""


def _is_inert(node: n.Node) -> bool:
    if isinstance(node, n.Other) and node.grammar_type == "jsx_attribute":
        return bool(_STYLING.match(node.text))
    if isinstance(node, n.Function):  # an accessor is not worth a test, but it can be wrong
        return any(n.last_name(decorator) == "overload" for decorator in node.decorators)
    if isinstance(node, n.Assign) and (n.dotted(node.target) == "__all__" or "TypeAlias" in node.type):
        return True
    if node.grammar_type == "export_statement" and _EXPORTS_NAMES.match(node.text):
        return True
    return is_arid_itself(node) or node.grammar_type == "jsx_text" or bool(_TYPE_ONLY.fullmatch(node.grammar_type))


def _is_type_assertion(node: n.Node) -> bool:
    is_cast = isinstance(node, n.Call) and node.name == "cast" and len(node.args) == 2
    return is_cast or isinstance(node, n.Cast) or node.grammar_type == "non_null_expression"


def _is_message(node: n.Node) -> bool:
    """Whether it is text for people, with whatever is put into that text."""
    match node:
        case n.Literal(value=str() as text):
            return _is_prose(text) and not isinstance(node.parent, n.Block | None)
        case n.Template():
            return _is_prose(node.text.lstrip("fF$").strip("\"'`"))
        case n.Operation(op="+" | "%" | "."):
            return any(map(_is_message, node.operands))
        case n.Call() if node.name in _FORMATS:
            return any(map(_is_message, filter(None, [node.receiver, *node.args[:1]])))
    return False


def _is_prose(text: str) -> bool:
    return bool(_PROSE.search(text)) and not _SQL.search(text)
