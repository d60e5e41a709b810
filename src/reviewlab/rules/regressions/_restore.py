"""Fixes that put back what a change removed."""

import re

from reviewlab.analysis.compare.comparison import FileComparison, ParsedFile
from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Fix

_MAX_LINES = 40  # of a fix that reaches up to the imports
_BESIDE = re.compile(rb"\s*(@|await)?\s*;?\s*((#|//).*)?")  # what may share a statement's or a decorator's lines


def restore(revision: Revision, node: n.Node) -> Fix | None:
    """A fix that puts an old statement or decorator back where it stood, with any import that went with it.

    None if it shares a line with other code, if its place is unclear, or if a name that it reads is gone.
    """
    comparison = revision.comparison
    if not comparison.file.whole or not _has_its_own_lines(comparison.old, node):
        return None
    lines = _read(comparison.old, node.line, node.end_line)
    place, imports = _find_place(revision, node), _find_lost_imports(comparison, node)
    if place is None or imports is None or _indent(lines[0]) != _indent(comparison.new.lines[place - 1]):
        return None
    insertions = {**imports, place: [*imports.get(place, ()), *lines]}
    first, last = min(insertions), max(insertions)
    if last - first > _MAX_LINES or last != place or not _can_read_its_names(revision, node, place):
        return None
    original = _read(comparison.new, first, last)
    fixed = [line for at, kept in enumerate(original, first) for line in (*insertions.get(at, ()), kept)]
    return Fix(first, last, "\n".join(original), "\n".join(fixed))


def _read(version: ParsedFile, first: int, last: int) -> list[str]:
    return [line.removesuffix("\r") for line in version.lines[first - 1 : last]]


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _has_its_own_lines(version: ParsedFile, node: n.Node) -> bool:
    start, end = node.columns
    first, last = (version.lines[number - 1].encode(errors="replace") for number in (node.line, node.end_line))
    return all(map(_BESIDE.fullmatch, (first[:start], last[end:] if end else b"")))


def _find_place(revision: Revision, node: n.Node) -> int | None:
    """The line of the new file before which the node belongs."""
    comparison = revision.comparison
    removed, lines = comparison.file.removed, comparison.new.lines
    above = (number for number in range(node.line - 1, 0, -1) if comparison.old.lines[number - 1].strip())
    if node.line in removed and next(above, 0) not in removed:
        start = comparison.file.new_line_at(node.line)
        return next((number for number in range(start, len(lines) + 1) if lines[number - 1].strip()), None)
    # What stood above it has changed too, so it goes by what stood below.
    later = (other for other in (node.parent.children if node.parent else ()) if other.line > node.end_line)
    following = next(later, None)
    if following and isinstance(node.parent, n.Block) and revision.new_keys[following.key]:
        return revision.counterpart(following).line
    below = node.end_line + 1
    return comparison.file.new_line_at(below) if node.line in removed and below not in removed else None


def _find_lost_imports(comparison: FileComparison, node: n.Node) -> dict[int, list[str]] | None:
    """The removed import statements that the node needs, by their place. None if one is only partly gone."""
    old, kept = comparison.old.document, {imported.alias for imported in comparison.new.document.imports}
    needed = {name.id for name in node.find(n.Name)} - kept
    found: dict[int, list[str]] = {}
    for statement in dict.fromkeys(old.definition_at(each.line) for each in old.imports if each.alias in needed):
        span = range(statement.line, statement.end_line + 1) if statement and statement.kind == "statement" else None
        if not span or any(imported.line in span and imported.alias in kept for imported in old.imports):
            return None
        found.setdefault(comparison.file.new_line_at(span[0]), []).extend(_read(comparison.old, span[0], span[-1]))
    return found


def keeps_names(revision: Revision, node: n.Node, line: int) -> bool:
    """Whether an old node could stand on this line of the new file, with no import or variable brought back."""
    return _find_lost_imports(revision.comparison, node) == {} and _can_read_its_names(revision, node, line)


def _can_read_its_names(revision: Revision, node: n.Node, place: int) -> bool:
    """Whether each variable and definition that the node used is still there above `place`."""
    old, new = revision.comparison.old, revision.comparison.new
    gone = _list_bound(revision.before, node.line) - _list_bound(revision.after, place)
    names = {name.id for name in node.find(n.Name)} | {call.name for call in node.find(n.Call)}
    return names.isdisjoint(gone) and not any(old.named(name) and not new.named(name) for name in names)


def _list_bound(function: n.Function, line: int) -> set[str]:
    binders = (node for node in function.walk() if isinstance(node, n.Assign | n.Loop))
    targets = (binder.target for binder in binders if binder.target and binder.line < line)
    parameters = {parameter.name for parameter in function.find(n.Parameter)}
    return parameters | {name.id for target in targets for name in target.find(n.Name)}
