"""A fix for code that was cut down in place, as when an `if` is unwrapped or a condition loses a part."""

import re

from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Fix

_MAX_LINES = 40
_MAX_NEIGHBOURS = 2  # changed lines beside the node, which come back with it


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
    old = [line.removesuffix("\r") for line in comparison.old.lines[first - 1 : last]]
    beside = (*old[: node.line - first], *old[node.end_line - first + 1 :])
    if not file.whole or len(old) > _MAX_LINES or sum(bool(line.strip()) for line in beside) > _MAX_NEIGHBOURS:
        return None
    start, stop = file.new_line_at(first), file.new_line_at(last + 1)
    new = [line.removesuffix("\r") for line in comparison.new.lines[start - 1 : stop - 1]]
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
