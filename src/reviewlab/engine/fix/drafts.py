"""A fix as an edit of a file as it is now, and the edits of one file together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from reviewlab.core.finding import Finding
from reviewlab.core.project import TextTree, Tree
from reviewlab.core.text import decode, split_lines
from reviewlab.engine.fix.binding import list_replacement
from reviewlab.engine.fix.source import FileBytes, FixRefused


@dataclass(frozen=True)
class LocatedFix:
    """Raw `lines` in place of `span`, which counts from 0."""

    finding: Finding
    source: FileBytes
    span: range
    lines: Sequence[str]

    def overlaps(self, other: "LocatedFix") -> bool:
        return self.source is other.source and self.span.start < other.span.stop and other.span.start < self.span.stop


@dataclass(frozen=True)
class FixedFile:
    """One file with edits that do not overlap."""

    source: FileBytes
    edits: Sequence[LocatedFix]

    @property
    def path(self) -> str:
        return self.source.path

    @cached_property
    def data(self) -> bytes:
        return self.source.splice([(edit.span, edit.lines) for edit in self.edits])

    def line_of(self, edit: LocatedFix) -> int:
        """Where the edit begins in the fixed file."""
        return (
            edit.span.start + 1 + sum(len(x.lines) - len(x.span) for x in self.edits if x.span.start < edit.span.start)
        )


def drafts_of(edits: Sequence[LocatedFix]) -> list[FixedFile]:
    sources = {edit.source.path: edit.source for edit in edits}
    return [FixedFile(sources[path], [x for x in edits if x.source.path == path]) for path in sorted(sources)]


def edited(tree: Tree, edits: Sequence[LocatedFix]) -> Tree:
    return TextTree({draft.path: decode(draft.data) for draft in drafts_of(edits)}, tree)


def make_edit(finding: Finding, source: FileBytes, span: range | None = None) -> LocatedFix:
    """The finding's fix at `span`, or else at the lines that it names."""
    if not (fix := finding.fix):
        raise FixRefused("the finding has no fix")
    old, new = split_lines(fix.original + "\n"), list_replacement(fix)
    span = span or range(fix.start_line - 1, fix.end_line)
    if old == new:
        raise FixRefused("it changes nothing")
    if source.lines[span.start : span.stop] != old:
        raise FixRefused("its lines have changed since the review; review again")
    return LocatedFix(finding, source, span, source.spell(span, new))
