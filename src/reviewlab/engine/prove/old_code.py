"""Tells new logic from code that a change only moves or lays out anew."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.statements import Statement, list_statements
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.core.change import Change, FileChange, Side
from reviewlab.core.paths import language_name
from reviewlab.rules.coverage.untested_change import RULE

_MIN_MOVED = 3  # statements; fewer may well be written twice by chance


def parse_side(file: FileChange, side: Side) -> Document:
    language = language_of(file.paths[0] if side == "old" else file.path)
    assert language
    return Document(language, file.text(side))


class OldCode:
    """The statements that a change removes, so that code which is only moved or laid out anew is not taken for new."""

    def __init__(self, change: Change) -> None:
        self._change = change

    def includes(self, missed: Sequence[Statement]) -> bool:
        function, name = missed[0].function, missed[0].name
        if function and function.body.key in self._bodies:
            return True
        homes = [self._homes.get(statement.node.key) for statement in missed]
        return all(names and (name in names or len(missed) >= _MIN_MOVED) for names in homes)

    def list_kept_lines(self, file: FileChange) -> set[int]:
        """The added lines of a file that hold only such code."""
        known: defaultdict[n.Function | None, list[Statement]] = defaultdict(list)
        edited: set[int] = set()
        with suppress(Unparsable):
            for statement in list_statements(parse_side(file, "new"), file.added):
                if statement.node.key in self._homes:
                    known[statement.function].append(statement)
                else:
                    edited |= statement.lines
        kept = (one for group in known.values() for one in group if len(group) >= _MIN_MOVED or self.includes([one]))
        return {line for statement in kept for line in statement.lines} - edited

    @cached_property
    def _removed(self) -> list[Statement]:
        removed: list[Statement] = []
        for file in self._change.files:
            if file.removed and file.whole and language_name(file.paths[0]) in RULE.languages:
                with suppress(Unparsable):
                    removed += list_statements(parse_side(file, "old"), file.removed)
        return removed

    @cached_property
    def _bodies(self) -> set[str]:
        return {statement.function.body.key for statement in self._removed if statement.function}

    @cached_property
    def _homes(self) -> dict[str, set[str]]:
        homes = defaultdict(set)
        for statement in self._removed:
            homes[statement.node.key].add(statement.name)
        return homes
