"""Fixes that put back what a change removed: `restore` inserts it, `revert` resets lines, `rewrite` swaps one node."""

import re

from reviewlab.analysis.compare.comparison import FileComparison, ParsedFile
from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Fix
from reviewlab.rules.rule import replace_node

_MAX_LINES = 40  # of one fix
_MAX_NEIGHBOURS = 2  # changed lines beside the node, which come back with it
_BESIDE = re.compile(rb"\s*([]@[]|await)?\s*;?\s*((#|//).*)?")  # what may share a statement's or a decorator's lines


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
    was, now = ({one.module for one in side.imports if one.name == "*"} for side in (old, comparison.new.document))
    if was - now and any(name[:1].isupper() for name in needed):  # it may have come from a wildcard
        return None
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


def revert(revision: Revision, node: n.Node) -> Fix | None:
    """A fix that gives an old node's lines their old text.

    None if that would undo something that the change wrote there, or bring back a name that is gone.
    """
    comparison, file = revision.comparison, revision.comparison.file
    first, last = node.line, node.end_line
    while first in file.removed and first - 1 in file.removed:
        first -= 1
    while last in file.removed and last + 1 in file.removed:
        last += 1
    old = _read(comparison.old, first, last)
    beside = (*old[: node.line - first], *old[node.end_line - first + 1 :])
    if not file.whole or len(old) > _MAX_LINES or sum(bool(line.strip()) for line in beside) > _MAX_NEIGHBOURS:
        return None
    start, stop = file.new_line_at(first), file.new_line_at(last + 1)
    new = _read(comparison.new, start, stop - 1)
    if not _list_words(new) <= _list_words(old) or not _list_words(old).isdisjoint(_list_gone(revision, first)):
        return None
    if not new:  # a fix replaces at least one line
        start, new = start - 1, [comparison.new.lines[start - 2].removesuffix("\r")]
        old = new + old
    return Fix(start, start + len(new) - 1, "\n".join(new), "\n".join(old)) if start else None


def _list_words(lines: list[str]) -> set[str]:
    return set(re.findall(r"\w+", "\n".join(lines)))


def _list_gone(revision: Revision, line: int) -> set[str]:
    """The imports, definitions and variables that the old code could use at this line, and the new code cannot."""
    old, new = revision.comparison.old.document, revision.comparison.new.document
    before, after = (
        {*(each.alias for each in side.imports), *(each.name for each in side.outline)} for side in (old, new)
    )
    assigns = (assign for assign in revision.had(n.Assign) if assign.line < line)
    variables = {
        name.id for assign in assigns for name in assign.target.find(n.Name) if not revision.new_keys[name.key]
    }
    return (before - after) | variables


def rewrite(revision: Revision, old: n.Node, new: n.Node) -> Fix | None:
    """A fix that puts an old node in the place of its successor, if both are on one line and its names still exist."""
    before, after = revision.comparison.old.symbols, revision.comparison.new.symbols
    names = (name for name in old.find(n.Name) if name.id != "self" and before.resolve(name))
    can_fix = after.is_whole and old.line == old.end_line and all(after.resolve_name(name.id, new) for name in names)
    return replace_node(revision.comparison.new, new, old.text) if can_fix else None
