"""A parsed file. Its outline is cheap; a definition is turned into the neutral tree only when asked for."""

import re
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from importlib import import_module
from typing import NamedTuple

import tree_sitter

from reviewlab.analysis.syntax.edits import edit_lines
from reviewlab.analysis.syntax.language import Import, Language
from reviewlab.analysis.syntax.lexing import SyntaxFault, tokenize
from reviewlab.analysis.syntax.lowering import MAX_DEPTH, Lowering, Source, Unparsable, line, parts, text, too_deep
from reviewlab.analysis.syntax.nodes import Block, Class, Function, Name, Node, last_line
from reviewlab.analysis.syntax.recovery import Recovery, Repair, find_fault
from reviewlab.core.records import record

MAX_PARSE_SECONDS = 3  # of CPU: recovering from errors can be quadratic
_FRAMES_PER_LEVEL = 12
_FEW_TOKENS = 8
_NOT_PUNCTUATION = bytes(set(range(256)) - set(b'<>;:(){}"'))


@record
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

    @property
    def offset(self) -> int:
        return self.source.start_byte

    @property
    def grammar_type(self) -> str:
        """The grammar's name for it, such as `record_declaration`."""
        return self.source.type

    def has_part(self, field: str) -> bool:
        """Whether it has the part that the grammar calls `field`, such as `superclass`."""
        return self.source.child_by_field_name(field) is not None

    @cached_property
    def node(self) -> Node:
        """The definition in the neutral tree. Raises `Unparsable` for code that is nested past the limit."""
        return self.build_node()

    def make_header(self) -> Function | None:
        """A class as a function with no body, whose decorators are the class's decorators and bases."""
        if not isinstance(node := self.build_node(), Class):
            return None
        source = self.source.child_by_field_name("name") or self.source
        bases = [Name(source, base.rpartition(".")[2]) for base in node.bases]
        return Function(source, node.name, [*node.decorators, *bases], [], Block(source, []))

    def build_node(self) -> Node:
        """A tree of the caller's own, whose parts it may put under other parents."""
        return Lowering(self.language.builders).node(self.source)


class Gap(NamedTuple):
    """Lines that were parsed only in part. A small gap is a few tokens, such as a modifier."""

    lines: range
    is_large: bool


class OtherVersion(NamedTuple):
    """A parsed version of the same file, the lines that only it has, and the lines that it lacks."""

    document: "Document"
    own_lines: Collection[int]
    missing_lines: Collection[int]


class Document:
    """A parsed file. `fault` is set only for a certain syntax error. Raises `Unparsable` past the parser's limits."""

    def __init__(
        self, language: Language, content: str, *, recovers: bool = True, other: OtherVersion | None = None
    ) -> None:
        self.language = language
        self.text = content
        # Python's default allows for about a third of the nesting that we promise to read.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_DEPTH * _FRAMES_PER_LEVEL))
        self._data = content.encode(errors="replace")
        if blanked := language.lexicon.blanked:
            self._data = re.sub(blanked, lambda found: b" " * len(found[0]), self._data)
        with _pass_interrupts():
            self._tree = tree = (other and self._parse_difference(other)) or _parse(language, self._data)
        self._root = tree.root_node
        if self._root.has_error and (respell := language.lexicon.respell):
            with _pass_interrupts():
                root = _parse(language, respelt := bytearray(respell(self._data))).root_node
            respelt[:] = self._data  # a tree reads its text from here
            self._root = self._root if root.has_error else root
        # The line of the first thing that the grammar cannot read, which may well be valid.
        self.error_line = next((line(source) for source in _find_errors(self._root)), None)
        self.fault: SyntaxFault | None = None
        self._repairs: list[Repair] = []
        if self._root.has_error and recovers:
            with _pass_interrupts():
                self._recover(tree)

    def _parse_difference(self, other: OtherVersion) -> tree_sitter.Tree | None:
        """Reuses the other version's tree, unless either has errors, whose reading would depend on it."""
        known = other.document
        if known._tree.root_node.has_error:
            return None
        edited = edit_lines(known._tree, known._data, self._data, other.own_lines, other.missing_lines)
        tree = edited and _parse(self.language, self._data, edited)
        return tree if tree and not tree.root_node.has_error else None

    def _recover(self, tree: tree_sitter.Tree) -> None:
        lexicon = self.language.lexicon
        has_escapes = lexicon.escaped_sign and re.search(lexicon.escaped_sign, self.text.encode(errors="replace"))
        can_report = lexicon.reports_errors and not has_escapes
        try:
            tokens = tokenize(lexicon, self._data)
        except SyntaxFault as fault:
            self.fault = fault.with_traceback(None) if can_report else None
            return
        recovery = Recovery(tree.copy(), repaired := bytearray(self._data), tokens, lexicon)
        recovery.run(time.thread_time() + MAX_PARSE_SECONDS)
        if recovery.repairs:
            self._repairs = recovery.repairs
            self._root = _parse(self.language, repaired).root_node
            repaired[:] = self._data  # a tree reads its text from here
        self.fault = find_fault(recovery, self._root) if can_report else None

    @property
    def root(self) -> Source:
        """The grammar's own tree."""
        return self._root

    def find_source(self, start: int, end: int) -> Source:
        """The smallest named part of the grammar's tree that holds these bytes."""
        return self._root.named_descendant_for_byte_range(start, end) or self._root

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def find_line(self, offset: int) -> int:
        return self._data.count(b"\n", 0, offset) + 1

    @cached_property
    def gaps(self) -> list[Gap]:
        """The places where the tree lacks some of the text."""
        gaps = [Gap(range(line(source), last_line(source) + 1), True) for source in _find_errors(self._root)]
        for repair in self._repairs:
            if repair.lost or repair.filler in (b";", b","):
                first = self.find_line(repair.start)
                gaps.append(Gap(range(first, first + repair.filler.count(b"\n") + 1), repair.lost > _FEW_TOKENS))
        return gaps

    @cached_property
    def outline(self) -> list[Definition]:
        """The file's definitions in order; a class comes before its members."""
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

    def list_definitions(self, kind: str) -> list[Definition]:
        return [definition for definition in self.outline if definition.kind == kind]

    def definition_at(self, number: int) -> Definition | None:
        """The innermost definition of the outline that holds this line."""
        return self._definitions_by_line.get(number)

    @cached_property
    def _definitions_by_line(self) -> dict[int, Definition]:
        return {number: held for held in self.outline for number in range(held.line, held.end_line + 1)}

    @cached_property
    def imports(self) -> list[Import]:
        return list(self.language.imports(self._root))

    def tokens(self) -> Iterator[tuple[int, str]]:
        """Each token with its depth, which is the same for texts that differ only in layout and comments."""
        pending = [(0, self._root)]
        while pending:
            depth, source = pending.pop()
            if source.children and "string" not in source.type:
                pending += ((depth + 1, child) for child in reversed(source.children) if "comment" not in child.type)
            elif depth:
                yield depth, text(source)

    def is_in_string(self, number: int) -> bool:
        """Whether a line begins inside a string."""
        source = self._root.named_descendant_for_point_range((number - 1, 0), (number - 1, 1))
        return bool(source and "string" in source.type)

    def is_code(self, number: int, column: int) -> bool:
        """Whether this place is outside comments and strings. `column` counts bytes from 0."""
        point = (number - 1, column)
        source = self._root.named_descendant_for_point_range(point, (number - 1, column + 1))
        return not (source and re.search("comment|string", source.type))


@contextmanager
def _pass_interrupts() -> Iterator[None]:
    """Re-raises what a callback raised.

    Tree-sitter ignores an exception in a callback, so Ctrl-C or a time limit comes out as a `SystemError`.
    """
    try:
        yield
    except SystemError as error:
        cause: BaseException = error
        while isinstance(cause, SystemError) and cause.__cause__:
            cause = cause.__cause__
        raise cause from None


def _find_errors(root: Source) -> Iterator[Source]:
    """The innermost errors, in order. A missing token that the grammar hides says nothing about the code."""
    pending = [root] if root.has_error else []
    while pending:
        source = pending.pop()
        if inner := [child for child in source.children if child.has_error]:
            pending += reversed(inner)
        elif source.is_error or source.is_missing:
            yield source


def _parse(language: Language, data: bytes | bytearray, edited: tree_sitter.Tree | None = None) -> tree_sitter.Tree:
    # Python's scanner keeps its indents in a buffer of fixed size, and aborts the process past it.
    if len({len(indent) for indent in re.findall(rb"\n[ \t]{100,}", data)}) > MAX_DEPTH - 100:
        raise too_deep()
    # Each `<` may open a type's arguments, and weighing that up cannot be interrupted.
    if b"<" * MAX_DEPTH in data.translate(None, _NOT_PUNCTUATION):
        raise too_deep()
    module, _, function = language.grammar.partition(":")
    parser = tree_sitter.Parser(tree_sitter.Language(getattr(import_module(module), function)()))
    view = memoryview(data)
    earliest, deadline = time.monotonic() + MAX_PARSE_SECONDS, time.thread_time() + MAX_PARSE_SECONDS

    def is_out_of_time(*_: object) -> bool:
        # Reading the CPU's clock takes a system call, and it cannot be ahead of the wall's.
        return time.monotonic() > earliest and time.thread_time() > deadline

    parse = partial(parser.parse, old_tree=edited) if edited else parser.parse
    try:
        # Only a parse that reads through a callback can be stopped.
        tree = parse(lambda at, _: view[at:], progress_callback=is_out_of_time)
    except ValueError:
        raise Unparsable(f"parsing took over {MAX_PARSE_SECONDS} s; if it is data, list it under `exclude`") from None
    # A tree reads its text from what it was parsed from. Given the first tree, this only ties it to the bytes.
    return parser.parse(data, tree)
