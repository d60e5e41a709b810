"""Fault localization: finds the changed lines that most likely broke a test, by its traceback or the names it uses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from reviewlab.analysis.syntax.document import Definition
from reviewlab.core.change import FileChange, Side
from reviewlab.core.hunks import Row
from reviewlab.core.paths import is_prose, is_source
from reviewlab.core.text import split_words
from reviewlab.engine.prove.outlines import find_enclosing, list_rust_functions
from reviewlab.engine.prove.results import TracebackFrame

_NOT_LOGIC = re.compile(r"\s*($|#|//|/?\*|import |from \S+ import |>>> |\"\"\")")
_DECLARATION = re.compile(
    r"\b(?:def|class|function\*?|func|fn|sub|type|struct) +(\w+)|^(?:export const |(?:module\.)?exports\.)(\w+)"
    r"|^[\w\s*]*?\b(?!(?:if|for|while|switch|catch|function)\b)(\w+) *\([^()]*\)\s*\{"
)
_WORD = re.compile(r"[A-Za-z_]\w{2,}")
_MAX_WIDTH = 200


@dataclass(frozen=True)
class FailureSignals:
    """What a failure points at. `names` occur in the test or its error, and `words` in its id."""

    frames: Sequence[TracebackFrame]
    names: frozenset[str]
    words: frozenset[str]

    @classmethod
    def of(cls, test_id: str, frames: Sequence[TracebackFrame], text: str) -> "FailureSignals":
        return cls(frames, frozenset(_WORD.findall(text)), frozenset(split_words(test_id)) - {"test", "tests"})


@dataclass(frozen=True, eq=False)
class ChangedBlock:
    """An unbroken run of changed lines. It has no rows for a file that was only renamed, or is binary."""

    file: FileChange
    rows: tuple[Row, ...]

    @cached_property
    def shown(self) -> list[Row]:
        """The rows to point at: added logic, or else removed logic, or else whatever changed."""
        logic = [row for row in self.rows if not _NOT_LOGIC.match(row.text)] or list(self.rows)
        return [row for row in logic if row.mark == "+"] or logic

    @cached_property
    def is_logic(self) -> bool:
        return any(not _NOT_LOGIC.match(row.text) for row in self.rows)

    @property
    def side(self) -> Side:
        return "old" if (self.shown[0].mark == "-" if self.shown else self.file.new_path is None) else "new"

    @property
    def lines(self) -> tuple[int, int]:
        numbers = [row.new if row.mark == "+" else row.old for row in self.shown] or [1]
        return numbers[0], numbers[-1]

    @cached_property
    def definitions(self) -> list[Definition]:
        text = self.file.text(self.side)
        found = (definition for line in self.lines for definition in find_enclosing(self.file.path, text, line))
        return list(dict.fromkeys(found))

    @cached_property
    def names(self) -> set[str]:
        return {name for row in self.rows for name in _WORD.findall(row.text)}

    @cached_property
    def declared(self) -> set[str]:
        """The names that the rows declare, and the Rust function around them. This needs no grammar."""
        names = {"".join(found) for row in self.rows for found in _DECLARATION.findall(row.text[:_MAX_WIDTH])}
        functions = list_rust_functions(self.file.text(self.side)) if self.file.path.endswith(".rs") else {}
        return names | {name for name, lines in functions.items() if self.lines[0] in lines}

    def overlaps(self, side: Side, first: int, last: int) -> bool:
        mark = "+" if side == "new" else "-"
        return any(row.mark == mark and first <= (row.new if mark == "+" else row.old) <= last for row in self.rows)

    def score_evidence(self, signals: FailureSignals) -> tuple[float, ...]:
        """Scores how strongly the signals point here, strongest kind first. All zeros means not at all."""
        here = [(1 / depth, frame.line) for depth, frame in enumerate(signals.frames, 1) if frame.is_in(self.file.path)]
        own = {definition.name for definition in self.definitions if definition.name}
        functions = {definition.name for definition in self.definitions if definition.kind != "class"}
        if not self.file.path.endswith((".py", ".java")):
            functions |= self.declared
        names = {*own, self.file.path.rpartition("/")[2].partition(".")[0]}
        return (
            max((weight for weight, line in here if self.overlaps("new", line, line)), default=0),
            max((weight for weight, line in here if self.is_logic and self._shares_function(line)), default=0),
            self.is_logic * len(functions & signals.names),
            self.is_logic * (bool(here) + len(names & signals.names) + len(_split_names(names) & signals.words)),
        )

    def rank(self, signals: FailureSignals) -> tuple[float, ...]:
        """The evidence, and then what breaks a tie between blocks that the signals point at equally."""
        shared = len(self.names & signals.names) + len(_split_names(self.names) & signals.words)
        path = self.file.path
        return *self.score_evidence(signals), not is_prose(path), self.is_logic, is_source(path), shared

    def _shares_function(self, line: int) -> bool:
        enclosing = find_enclosing(self.file.path, self.file.after, line)
        functions = (definition for definition in enclosing if definition.kind == "function")
        return any(function.line <= self.rows[0].new <= function.end_line + 1 for function in functions)


def split_blocks(file: FileChange) -> Iterator[ChangedBlock]:
    if not file.hunks:
        yield ChangedBlock(file, ())
    for hunk in file.hunks:
        for is_changed, rows in groupby(hunk.rows(), key=lambda row: row.mark != " "):
            if is_changed:
                yield ChangedBlock(file, tuple(rows))


def _split_names(names: set[str]) -> set[str]:
    return {word for name in names for word in split_words(name) if len(word) > 2}
