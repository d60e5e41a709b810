"""Questions about a place in a Python file. ty reports ranges of text, so they are put to the grammar's own tree."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Source, Unparsable, field_text, parts, text

if TYPE_CHECKING:
    from reviewlab.analysis.types.checker import Diagnostic

_SCOPES = ("function_definition", "class_definition", "lambda")
_PARAMETERS = ("typed_parameter", "typed_default_parameter", "default_parameter")
_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "tuple")


class PythonFile:
    """A file's text, parsed on first use."""

    def __init__(self, content: str) -> None:
        self.text = content

    @cached_property
    def document(self) -> Document:
        from reviewlab.analysis.languages.python.syntax import PYTHON

        return Document(PYTHON, self.text)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def postpones_annotations(self) -> bool:
        return re.search(r"(?m)^from __future__ import [\w\s,(]*annotations", self.text) is not None

    @cached_property
    def data(self) -> bytes:
        return self.text.encode(errors="replace")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.data.split(b"\n"))]

    def locate(self, diagnostic: "Diagnostic") -> Source:
        ends = (diagnostic.line, diagnostic.column), (diagnostic.end_line, diagnostic.end_column)
        start, end = (
            self._line_starts[line - 1] + len(self.lines[line - 1][:column].encode(errors="replace"))
            for line, column in ends
        )
        return self.document.find_source(start, end)

    def search(self, pattern: str) -> Iterator[Source]:
        """The node at each match. One in a comment or a string gives that comment or the string's content."""
        with suppress(Unparsable):
            for found in re.finditer(pattern.encode(errors="replace"), self.data):
                yield self.document.find_source(*found.span())


def list_ancestors(source: Source) -> Iterator[Source]:
    while source.parent:
        yield (source := source.parent)


def find_enclosing(source: Source, *kinds: str) -> Source | None:
    return next((ancestor for ancestor in list_ancestors(source) if ancestor.type in kinds), None)


def find_scope(source: Source) -> Source | None:
    return find_enclosing(source, *_SCOPES)


def is_field(source: Source, kind: str, field: str) -> bool:
    return bool(source.parent and source.parent.type == kind and source.parent.child_by_field_name(field) == source)


def walk(source: Source) -> Iterator[Source]:
    pending = [source]
    while pending:
        yield (source := pending.pop())
        pending += source.named_children


def find_binder(source: Source) -> Source | None:
    """The assignment, loop or `as` of which this is a target. `x += 1` needs `x`, and does not bind it."""
    while source.parent and source.parent.type in _PATTERNS:
        source = source.parent
    if any(is_field(source, kind, "left") for kind in ("assignment", "for_statement", "for_in_clause")):
        return source.parent
    is_named = is_field(source, "named_expression", "name")
    return source.parent if is_named or (source.parent and source.parent.type == "as_pattern_target") else None


def get_last_name(source: Source | None) -> str:
    """`c` for each of `c`, `a.c`, `a.c(1)` and `c[1]`."""
    if source and source.type in ("call", "subscript"):
        return get_last_name(source.named_children[0])
    return "" if not source else text(source) if source.type == "identifier" else field_text(source, "attribute")


def list_conditions(source: Source) -> Iterator[str]:
    """The text of each test that may decide whether this runs, an earlier test with an exit among them."""
    for inner in (source, *list_ancestors(source)):
        if not (outer := inner.parent):
            return
        if outer.type in ("if_statement", "elif_clause", "while_statement"):
            if not is_field(inner, outer.type, "condition"):
                yield field_text(outer, "condition")
        elif outer.type in ("boolean_operator", "conditional_expression"):
            yield from (text(operand) for operand in parts(outer) if operand != inner)
        elif outer.type in ("block", "module"):
            earlier = (test for test in parts(outer, "if_statement") if test.end_byte <= inner.start_byte)
            for test in earlier:
                if parts(test.child_by_field_name("consequence"), "return_statement", "raise_statement"):
                    yield field_text(test, "condition")


def list_caught(source: Source) -> Iterator[str]:
    """The names of the exceptions that are handled around this, in its own function."""
    for inner in (source, *list_ancestors(source)):
        if inner.type in ("function_definition", "lambda") or not (outer := inner.parent):
            return
        if is_field(inner, "try_statement", "body"):
            for handler in parts(outer, "except_clause"):
                yield from re.findall(r"\w+", field_text(handler, "value")) or ["BaseException"]
        elif is_field(inner, "with_statement", "body"):
            for caught in re.findall(r"(?:suppress|[rR]aises)\(([^)]*)", text(outer.named_children[0])):
                yield from re.findall(r"\w+", caught)


def is_evaluated(source: Source, file: PythonFile) -> bool:
    """Whether running the code evaluates this. An annotation may not be, nor is anything kept for type checkers."""
    for inner in (source, *list_ancestors(source)):
        is_branch = inner.parent and is_field(inner, "if_statement", "consequence")
        if is_branch and inner.parent and re.fullmatch(r"(\w+\.)?TYPE_CHECKING", field_text(inner.parent, "condition")):
            return False
        if inner.type == "type" and inner.parent:
            scope = find_scope(inner) if inner.parent.type == "assignment" else None
            is_local = scope and scope.type == "function_definition"
            is_quoted = source.type.startswith("string")
            if is_local or is_quoted or file.postpones_annotations:
                return False
    return True


def list_origins(source: Source, depth: int = 0) -> Iterator[Source]:
    """Where a value comes from: the expression itself, or what its function gives to the local variable that it is.

    The origin of a parameter, or of a variable with an annotation, is that declaration.
    """
    function = find_enclosing(source, "function_definition")
    if source.type in ("parenthesized_expression", "await", "list_splat") and parts(source):
        yield from list_origins(parts(source)[0], depth)
    elif source.type != "identifier" or not function or depth > 3:
        yield source
    else:
        uses = [use for use in walk(function) if use.type == "identifier" and use.text == source.text]
        origins = [origin for use in uses for origin in _list_given(use, depth)]
        yield from origins or [source]


def _list_given(name: Source, depth: int) -> Iterator[Source]:
    outer = name.parent
    if outer and outer.type in _PARAMETERS and outer.named_children[0] == name:
        yield outer
    elif outer and outer.type in ("global_statement", "nonlocal_statement"):
        yield name
    elif binder := find_binder(name):
        value = binder.child_by_field_name("right") or binder.child_by_field_name("value")
        if binder.child_by_field_name("type"):
            yield binder
        elif value:
            yield from list_origins(value, depth + 1)
