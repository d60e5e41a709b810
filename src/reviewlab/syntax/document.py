"""A parsed file. Its outline is cheap; a definition is turned into the neutral tree only when asked for."""

import re
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import tree_sitter

from reviewlab.syntax.language import Import, Language
from reviewlab.syntax.lowering import MAX_DEPTH, Lowering, Source, Unparsable, line, parts, text, too_deep
from reviewlab.syntax.nodes import Node, last_line

MAX_PARSE_SECONDS = 3  # of CPU: recovering from errors can be quadratic
_FRAMES_PER_LEVEL = 12
_NOT_PUNCTUATION = bytes(set(range(256)) - set(b'<>;:(){}"'))


@dataclass(eq=False)
class Definition:
    """A function, class or other statement at the top of a file or of a class. An assignment has its target's name."""

    kind: str
    name: str
    owner: str  # the classes around it, joined by dots
    source: Source
    language: Language

    @property
    def qualified_name(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def line(self) -> int:
        return line(self.source)

    @property
    def end_line(self) -> int:
        return last_line(self.source)

    @property
    def text(self) -> str:
        return text(self.source)

    @cached_property
    def node(self) -> Node:
        """Raises `Unparsable` for code that is nested past the limit."""
        return self.fresh_node()

    def fresh_node(self) -> Node:
        """A tree of the caller's own, whose parts it may put under other parents."""
        return Lowering(self.language.builders).node(self.source)


class Document:
    """Raises `Unparsable` for a file past the parser's limits."""

    def __init__(self, language: Language, content: str) -> None:
        self.language = language
        self.text = content
        # Python's default allows for about a third of the nesting that we promise to read.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_DEPTH * _FRAMES_PER_LEVEL))
        self._root = _parse(language, content.encode(errors="replace")).root_node

    @cached_property
    def outline(self) -> list[Definition]:
        """In order; a class comes before its members."""
        return list(self._outline(parts(self._root), "", 0))

    def _outline(self, sources: Iterable[Source], owner: str, depth: int) -> Iterator[Definition]:
        if depth > MAX_DEPTH:
            raise too_deep()
        for source in sources:
            entry = self.language.classify(source)
            if source.is_error or entry.kind == "group":
                yield from self._outline(entry.members or parts(source), owner, depth + 1)
            else:
                yield (definition := Definition(entry.kind, entry.name, entry.owner or owner, source, self.language))
                yield from self._outline(entry.members, definition.qualified_name, depth + 1)

    def definition_at(self, number: int) -> Definition | None:
        """The innermost definition of the outline that holds this line."""
        return next((each for each in reversed(self.outline) if each.line <= number <= each.end_line), None)

    @cached_property
    def imports(self) -> list[Import]:
        return list(self.language.imports(self._root))

    @cached_property
    def error_line(self) -> int | None:
        """The line of the first thing that the grammar cannot read."""
        if not self._root.has_error:
            return None
        source = self._root
        while inner := next((child for child in source.children if child.has_error), None):
            source = inner
        # A missing token that the grammar hides says more about the grammar than about the code.
        return line(source) if source.is_error or source.is_missing else None

    def tokens(self) -> Iterator[tuple[int, str]]:
        """Each word and sign with its depth: the same for texts that differ only in layout and comments."""
        pending = [(0, self._root)]
        while pending:
            depth, source = pending.pop()
            if source.children and "string" not in source.type:
                pending += ((depth + 1, child) for child in reversed(source.children) if "comment" not in child.type)
            elif depth:
                yield depth, text(source)

    def is_code(self, number: int, column: int) -> bool:
        """Whether this place is outside comments and strings. `column` counts bytes from 0."""
        point = (number - 1, column)
        source = self._root.named_descendant_for_point_range(point, (number - 1, column + 1))
        return not (source and re.search("comment|string", source.type))


def _parse(language: Language, data: bytes) -> tree_sitter.Tree:
    # Python's scanner keeps its indents in a buffer of fixed size, and aborts the process past it.
    if len({len(indent) for indent in re.findall(rb"(?m)^[ \t]{100,}", data)}) > MAX_DEPTH - 100:
        raise too_deep()
    # Each `<` may open a type's arguments, and weighing that up cannot be interrupted.
    if b"<" * MAX_DEPTH in data.translate(None, _NOT_PUNCTUATION):
        raise too_deep()
    parser = tree_sitter.Parser(tree_sitter.Language(language.grammar()))
    view = memoryview(data)
    deadline = time.thread_time() + MAX_PARSE_SECONDS
    try:
        # Only a parse that reads through a callback can be stopped.
        tree = parser.parse(lambda at, _: view[at:], progress_callback=lambda *_: time.thread_time() > deadline)
    except ValueError:
        raise Unparsable(f"parsing took over {MAX_PARSE_SECONDS} s; if it is data, list it under `exclude`") from None
    # A tree reads its text from what it was parsed from. Given the first tree, this only ties it to the bytes.
    return parser.parse(data, tree)
