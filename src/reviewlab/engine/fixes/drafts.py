"""Finds where each fix belongs in a file as it is now, and gathers the fixes for one file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from reviewlab.core.finding import Finding, Fix
from reviewlab.core.project import TextTree, Tree
from reviewlab.core.text import decode, split_lines
from reviewlab.engine.fixes.source import Refusal, Source


@dataclass(frozen=True)
class Edit:
    """`span` counts lines from 0."""

    finding: Finding
    fix: Fix
    source: Source
    span: range
    lines: Sequence[str]

    def overlaps(self, other: "Edit") -> bool:
        return self.source is other.source and self.span.start < other.span.stop and other.span.start < self.span.stop


@dataclass(frozen=True)
class Draft:
    """One file with edits that do not overlap."""

    source: Source
    edits: Sequence[Edit]

    @property
    def path(self) -> str:
        return self.source.path

    @cached_property
    def data(self) -> bytes:
        return self.source.with_lines([(edit.span, edit.lines) for edit in self.edits])

    def line_of(self, edit: Edit) -> int:
        """Where the edit begins in the fixed file."""
        return (
            edit.span.start + 1 + sum(len(x.lines) - len(x.span) for x in self.edits if x.span.start < edit.span.start)
        )


def drafts_of(edits: Sequence[Edit]) -> list[Draft]:
    sources = {edit.source.path: edit.source for edit in edits}
    return [Draft(sources[path], [x for x in edits if x.source.path == path]) for path in sorted(sources)]


def edited(tree: Tree, edits: Sequence[Edit]) -> Tree:
    return TextTree({draft.path: decode(draft.data) for draft in drafts_of(edits)}, tree)


def locate(finding: Finding, source: Source, others: Iterable[Finding] = ()) -> Edit:
    """`others` are the review's findings. Fixes of identical lines are told apart by their order."""
    if not (fix := finding.fix):
        raise Refusal("the finding has no fix")
    old, new = split_lines(fix.original + "\n"), split_lines(fix.replacement + "\n") if fix.replacement else []
    if old == new:
        raise Refusal("it changes nothing")
    done = _places(source.lines, new)
    # A fix that only adds lines leaves its original in place.
    starts = [x for x in _places(source.lines, old) if not any(at <= x <= at + len(new) - len(old) for at in done)]
    if fix.start_line - 1 not in starts and _distance(done, fix) < _distance(starts, fix):
        raise Refusal("it is already applied")
    twins = sorted(
        {x.fix.start_line for x in others if x.path == finding.path and x.fix and x.fix.original == fix.original}
    )
    start = _choose(starts, fix.start_line, twins or [fix.start_line])
    return Edit(finding, fix, source, range(start, start + len(old)), new)


def _choose(starts: Sequence[int], line: int, twins: Sequence[int]) -> int:
    if len(starts) == len(twins):
        return starts[twins.index(line)]
    if line - 1 in starts:
        return line - 1
    if len(starts) > len(twins):
        raise Refusal("its lines have moved, and several places now match them; review again")
    raise Refusal("its lines have changed since the review; review again")


def _places(lines: list[str], wanted: list[str]) -> list[int]:
    return [at for at, line in enumerate(lines) if [line] == wanted[:1] and lines[at : at + len(wanted)] == wanted]


def _distance(starts: Sequence[int], fix: Fix) -> float:
    return min((abs(start + 1 - fix.start_line) for start in starts), default=float("inf"))
