"""The bugs that one file can take: mutations of the lines that tests run, and functions with their bodies removed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property

from reviewlab.analysis.languages.mutation import MutationSupport
from reviewlab.analysis.mutation.mutants import find_mutants
from reviewlab.analysis.mutation.mutations import find_mutations, parse_mutable
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.core.case import Edit
from reviewlab.evals.tasks.making.bugs import Bug, draw
from reviewlab.evals.tasks.making.selection import take_turns

_MAX_EMPTIED_LINES = 80


class SourceFile:
    """A file of the product. Its bugs come in a seeded order, in which each function has a turn before any has two."""

    def __init__(self, path: str, text: str, has_run: Callable[[int], bool], seed: int) -> None:
        self._path, self._text, self._has_run, self._seed = path, text, has_run, seed
        self._lines, self._document = text.split("\n"), parse_mutable(path, text)

    def list_mutations(self, turn: int) -> list[Bug]:
        """One for each line that still has one at this turn, counted from 0."""
        edits = (edits[turn] for edits in self._mutations.values() if turn < len(edits))
        bugs = (Bug((edit,), (self._name_function(edit.start_line),)) for edit in edits)
        return take_turns(bugs, lambda bug: bug.functions)

    @cached_property
    def _mutations(self) -> dict[int, list[Edit]]:
        """By line. A line's first is of the operator that the file has used least."""
        ran = {line for line in range(1, len(self._lines) + 1) if self._has_run(line)}
        options: dict[int, dict[str | None, str]] = defaultdict(dict)
        for one in find_mutations(self._path, self._text, ran):
            options[one.line][one.text] = one.operator
        for line, text in self._list_others(ran):
            options[line][text] = "other"
        uses, edits = Counter[str](), {}
        for line in sorted(options, key=self._draw):
            operators = options[line]
            texts = sorted(operators, key=lambda text: (uses[operators[text]], self._draw(line, text)))
            uses[operators[texts[0]]] += 1
            edits[line] = [Edit(self._path, line, line, text) for text in texts]
        return edits

    def _list_others(self, ran: set[int]) -> Iterator[tuple[int, str | None]]:
        """Removals, and mutations in functions that a statement assigns or passes on, where `find_mutations` has none.

        A `pass` in a statement's place would be a mark, and so would `if True`.
        """
        for mutant in find_mutants(self._path, self._text, ran):
            is_whole_line = mutant.original.strip(" \t\r;,") == mutant.old
            if not mutant.new and is_whole_line and self._has_neighbour(mutant.line):
                yield mutant.line, None
            elif (not mutant.new and not is_whole_line and re.match(r"\w+=", mutant.old)) or (
                mutant.new.lower() not in ("", "true") and not self._is_in_declared_function(mutant.line)
            ):
                yield mutant.line, mutant.mutated

    def _is_in_declared_function(self, line: int) -> bool:
        definition = self._document and self._document.definition_at(line)
        return bool(definition and isinstance(definition.node, n.Function))

    def _has_neighbour(self, line: int) -> bool:
        """Whether code stands right beside the line, in its block, and no comment above it would be left alone."""
        above, own, below = [*self._lines, ""][line - 2 : line + 1]
        is_code = [bool(re.match(rf"{_get_indent(own)}[^\s#/]", other)) for other in (above, below)]
        return any(is_code) and not above.lstrip().startswith(("#", "/"))

    def list_emptied(self) -> list[Bug]:
        """Bodies of one line come last, since most are too easy."""
        return sorted(self._empty_all(), key=lambda bug: bug.edits[0].start_line == bug.edits[0].end_line)

    def _empty_all(self) -> Iterator[Bug]:
        if not self._document:
            return
        support = self._document.language.load("mutation")
        for definition in sorted(self._document.list_definitions("function"), key=lambda one: self._draw(one.line)):
            with suppress(Unparsable):
                is_constructor = definition.grammar_type == "constructor_declaration"  # must set its final fields
                if isinstance(definition.node, n.Function) and not is_constructor:
                    yield from self._empty(definition.node, support)

    def _empty(self, function: n.Function, support: MutationSupport) -> Iterator[Bug]:
        """Replaces the lines of the body, but for a docstring, with the least that compiles."""
        statements = function.body.children
        docstring = statements[0] if statements and _is_docstring(statements[0]) else None
        if not (code := statements[1:] if docstring else statements):
            return
        first, last = code[0].line, function.end_line
        indent = _get_indent(self._lines[first - 1])
        opening = docstring.end_line if docstring else self._find_opening(function, first)
        if function.body.text.startswith("{"):
            if not re.fullmatch(r"\s*\}[;,]?\s*", self._lines[last - 1]):
                return
            last, statement = last - 1, _write_return(function.returns, support)
        else:
            statement = "" if docstring else support.empty_statement
        is_sized = 0 < last - first + 1 <= _MAX_EMPTIED_LINES
        if statement is not None and is_sized and opening < first and any(map(self._has_run, range(first, last + 1))):
            text = indent + statement if statement else None
            yield Bug((Edit(self._path, opening + 1, last, text),), (function.name,))

    def _find_opening(self, function: n.Function, first: int) -> int:
        """The line on which the body opens, so that the comments before its first statement go with it."""
        if function.body.text.startswith("{"):
            return function.body.line
        colon = next(
            (child for child in (function.body.source.parent or function.source).children if child.type == ":"), None
        )
        return colon.start_point[0] + 1 if colon else first

    def _name_function(self, line: int) -> str:
        definition = self._document and self._document.definition_at(line)
        return definition.name if definition else ""

    def _draw(self, *facts: object) -> bytes:
        return draw(self._seed, self._path, *facts)


def _is_docstring(statement: n.Node) -> bool:
    return isinstance(statement, n.Literal) and isinstance(statement.value, str)


def _write_return(result: str, support: MutationSupport) -> str | None:
    """The statement that a function of this result type needs: empty if none, and None if none is known."""
    if result in ("", "void"):
        return ""
    value = support.empty_values.get(result)
    if not value and support.null_types and re.match(support.null_types, result):
        value = support.null
    return f"return {value}{support.statement_end}" if value else None


def _get_indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
