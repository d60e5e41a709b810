"""Turns fixes into edits of the current files, and only where the code is still what was reviewed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from reviewlab.core.finding import Finding, Fix
from reviewlab.core.hunks import CONTEXT_LINES
from reviewlab.core.project import TextTree, Tree
from reviewlab.core.text import decode, split_lines
from reviewlab.engine.fix.file_bytes import FileBytes, FixRefused
from reviewlab.engine.last_review import FileSnapshot
from reviewlab.engine.prove.outlines import find_enclosing


def relocate(
    span: range, snapshot: FileSnapshot, source: FileBytes, branch: str | None, fixes: Iterable[Fix] = ()
) -> range:
    """Finds where `span` of the snapshot is in the file now. Lines count from 0, and any of `fixes` may be applied.

    On another branch the whole file must be unchanged. On the same branch, the function or the nearby code must be.
    """
    old, new, fixes_at = snapshot.lines, source.masked_lines, defaultdict(list)
    for fix in fixes:
        fixes_at[fix.start_line - 1].append(fix)
    places = _align(old, range(len(old)), new, 0, fixes_at) if old else None if new else {0: 0}
    if places is None and branch != snapshot.branch:
        raise FixRefused("the file has other contents on this branch")
    if places is None and None not in old:
        owners, scope = _find_scope(source.path, old, span)
        matches = [match for start in range(len(new)) if (match := _align(old, scope, new, start, fixes_at))]
        duplicates = [start for start in range(len(old)) if _align(old, scope, old, start, {})]
        if owners:
            matches = [
                match
                for match in matches
                if span.start not in match or _name_owners(source.path, new, match[span.start]) == owners
            ]
            offset = span.start - scope.start
            duplicates = [start for start in duplicates if _name_owners(source.path, old, start + offset) == owners]
        if matches and (len(matches) > 1 or len(duplicates) > 1):
            raise FixRefused("its lines have moved, and several places now match them")
        places = matches[0] if matches else None
    if places is None:
        raise FixRefused("its lines, or those around them, have changed")
    if not all(line in places for line in (span.start, *span)):
        raise FixRefused("it is already applied, or another fix of its lines is")
    return range(places[span.start], places[span.start] + len(span))


def _align(
    old: Sequence[str | None], scope: range, new: Sequence[str | None], at: int, fixes_at: Mapping[int, list[Fix]]
) -> dict[int, int] | None:
    """The new number of each line that no fix has replaced, if `scope` of `old` stands at this line of `new`."""
    places, line = {}, scope.start
    while line < scope.stop:
        if applied := next((fix for fix in fixes_at.get(line, ()) if _is_applied(fix, new, at)), None):
            line, at = applied.end_line, at + len(list_replacement(applied))
        elif at < len(new) and old[line] in (None, new[at]):
            places[line], line, at = at, line + 1, at + 1
        else:
            return None
    return places | {line: at}


def list_replacement(fix: Fix) -> list[str]:
    return fix.replacement.replace("\r\n", "\n").split("\n") if fix.replacement else []


def _is_applied(fix: Fix, lines: Sequence[str | None], at: int) -> bool:
    """Whether the fix is applied at this line. If one text is a prefix of the other, the longer decides."""
    old, new = fix.original.split("\n"), list_replacement(fix)
    return lines[at : at + len(new)] == new and (len(new) > len(old) or lines[at : at + len(old)] != old)


def _find_scope(path: str, lines: Sequence[str | None], span: range) -> tuple[list[str], range]:
    """The names of the definitions around `span`, and the lines that must be unchanged."""
    enclosing = find_enclosing(path, "".join(f"{line}\n" for line in lines), span.start + 1)
    first, last = span.start, span.stop
    if enclosing:
        first, last = min(first, enclosing[-1].line - 1), max(last, enclosing[-1].end_line)
    margin = 0 if enclosing and enclosing[-1].kind == "function" else CONTEXT_LINES
    return _name_owners(path, lines, span.start), range(max(first - margin, 0), min(last + margin, len(lines)))


def _name_owners(path: str, lines: Sequence[str | None], line: int) -> list[str]:
    enclosing = find_enclosing(path, "".join(f"{text}\n" for text in lines), line + 1)
    return [definition.qualified_name for definition in enclosing if definition.kind != "statement"]


@dataclass(frozen=True)
class LocatedFix:
    """A fix at its current position: raw `lines` replace `span`, which counts from 0."""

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

    def locate(self, edit: LocatedFix) -> int:
        """Where the edit begins in the fixed file."""
        earlier = (other for other in self.edits if other.span.start < edit.span.start)
        return edit.span.start + 1 + sum(len(other.lines) - len(other.span) for other in earlier)


def group_by_file(edits: Sequence[LocatedFix]) -> list[FixedFile]:
    sources = {edit.source.path: edit.source for edit in edits}
    return [FixedFile(sources[path], [edit for edit in edits if edit.source.path == path]) for path in sorted(sources)]


def apply_edits(tree: Tree, edits: Sequence[LocatedFix]) -> Tree:
    return TextTree({file.path: decode(file.data) for file in group_by_file(edits)}, tree)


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
    return LocatedFix(finding, source, span, source.encode_lines(span, new))
