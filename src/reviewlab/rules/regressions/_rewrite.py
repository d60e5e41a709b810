"""A fix that puts an old expression or statement back in the place of its successor."""

from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Fix
from reviewlab.rules.rule import replace_node


def rewrite(revision: Revision, old: n.Node, new: n.Node) -> Fix | None:
    """None if either spans several lines, or if a name that the old code reads is gone."""
    before, after = revision.comparison.old.symbols, revision.comparison.new.symbols
    names = (name for name in old.find(n.Name) if name.id != "self" and before.resolve(name))
    can_fix = after.is_whole and old.line == old.end_line and all(after.resolve_name(name.id, new) for name in names)
    return replace_node(revision.comparison.new, new, old.text) if can_fix else None
