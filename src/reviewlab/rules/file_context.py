"""One changed file as a rule sees it: both versions parsed, and the functions that differ."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar, TypeVarTuple

from reviewlab.analysis.compare.change_index import ChangeIndex
from reviewlab.analysis.compare.pairing import FunctionPair, pair_up
from reviewlab.analysis.languages.registry import Language
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition, Document
from reviewlab.analysis.syntax.indexes import group_by, index_lines
from reviewlab.core.change import FileChange, Side
from reviewlab.core.finding import Evidence
from reviewlab.rules.rule import Hit
from reviewlab.settings.schema import Policy

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")


@dataclass(eq=False, repr=False)
class FileVersion:
    """One side of a file."""

    path: str
    side: Side
    document: Document

    def hit(self, node: n.Node, title: str, **details: Any) -> Hit:
        """A hit on `node`, which is also its quote and identity unless `details` give others."""
        details = {"identity": node.key, "quote": node.text} | details
        return Hit(self.path, self.side, node.line, node.end_line, title, **details)

    def evidence(self, node: n.Node, note: str) -> Evidence:
        """Quotes whole lines, as a secret is known by the name beside it."""
        return Evidence(note, self.path, node.line, node.line, self.lines[node.line - 1].strip())

    @cached_property
    def lines(self) -> list[str]:
        return self.document.text.split("\n")

    @cached_property
    def lines_by_word(self) -> dict[str, list[str]]:
        return index_lines(self.lines)

    def named(self, name: str, kind: str = "") -> list[Definition]:
        """The definitions with this name, of one kind or of any."""
        return [definition for definition in self._by_name.get(name, ()) if kind in ("", definition.kind)]

    @cached_property
    def _by_name(self) -> dict[str, list[Definition]]:
        return group_by(self.document.outline, lambda definition: definition.name)


class Memo:
    def __init__(self) -> None:
        self._results: dict[object, Any] = {}

    def shared(self, analyse: Callable[[Self, *_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        """The result of an analysis that is asked for many times, worked out once."""
        if (key := (analyse, arguments)) not in self._results:
            self._results[key] = analyse(self, *arguments)
        result: _Result = self._results[key]
        return result


class FileContext(Memo):
    """`old`, `new` and `pairs` are for rules that name their languages. An absent side is an empty document."""

    def __init__(self, file: FileChange, language: Language | None, elsewhere: ChangeIndex, policy: Policy) -> None:
        super().__init__()
        self.file = file
        self.path = file.path
        self.language = language
        self.elsewhere = elsewhere
        self.policy = policy
        self.is_test = file.path in elsewhere.tests

    @cached_property
    def old(self) -> FileVersion:
        return self._version("old")

    @cached_property
    def new(self) -> FileVersion:
        return self._version("new")

    def _version(self, side: Side) -> FileVersion:
        assert self.language
        text = self.file.text(side)
        if not self.file.whole:
            text = self.language.complete(text)
        return FileVersion(self.path, side, Document(self.language, text))

    @cached_property
    def pairs(self) -> list[FunctionPair]:
        """The functions that changed, came or went."""
        if self.file.new_path is None:
            return []
        return pair_up(self.old.document.outline, self.new.document.outline)

    def introduced(self, find: Callable[[n.Function, FileVersion], Iterable[Hit]]) -> Iterator[Hit]:
        """What `find` sees in the changed functions now and did not see before, here or in code that moved here."""
        hits = [hit for pair in self.pairs if pair.after for hit in find(pair.after, self.new)]
        if not hits:
            return
        known = Counter(hit.identity for pair in self.pairs if pair.before for hit in find(pair.before, self.old))
        # Of several alike, those on untouched lines are the old ones.
        for hit in sorted(hits, key=lambda each: self.adds_any(range(each.line, each.end_line + 1))):
            known[hit.identity] -= 1
            lines = [*range(hit.line, hit.end_line + 1), *(each.start_line for each in hit.evidence if each.start_line)]
            if known[hit.identity] < 0 and not self.has_moved_here(lines):
                yield hit

    def adds_any(self, lines: Iterable[int]) -> bool:
        return any(line in self.file.added for line in lines)

    def has_moved_here(self, lines: Iterable[int]) -> bool:
        """Whether the change took these lines of the new file out of another file."""
        text = "\n".join(self.new.lines[line - 1] for line in lines)
        return self.elsewhere.removed.has_lines(text, besides=self.path)
