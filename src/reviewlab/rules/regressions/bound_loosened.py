"""The rule `bound-loosened`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.checks import Check, list_operands
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.regressions._fixes import revert
from reviewlab.rules.regressions._lost_checks import name_function
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, cite, quote, replace_node

_TINY = Pattern(r"(?i)eps|tiny|\de-\d")


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        for old, new in _pair_comparisons(revision):
            from reviewlab.analysis.guards.bounds import find_boundary_failure
            from reviewlab.analysis.guards.edit import Edit

            if use := find_boundary_failure(revision.shared(Edit), old, new):
                yield Hit.at(
                    context.new,
                    new.node,
                    f"In {name_function(revision, new.node)}, {quote(old.node)} became {quote(new.node)}",
                    consequence=f"The case in which the two are equal was excluded, and now reaches {quote(use)}.",
                    evidence=(cite(context.new, use, "it fails at the boundary"),),
                    fix=replace_node(context.new, new.node, old.node.text),
                )
        yield from _find_unguarded_divisions(revision)


def _pair_comparisons(revision: Revision) -> Iterator[tuple[Check, Check]]:
    """The comparisons of order that have another operator now, before and after."""
    gained = group_by(filter(_compares_order, revision.gained_checks), list_operands)
    for old in filter(_compares_order, revision.lost_checks):
        line = revision.comparison.file.new_line_at(old.node.line)
        if alike := gained.get(list_operands(old)):
            yield old, alike.pop(min(range(len(alike)), key=lambda at: abs(alike[at].node.line - line)))


def _compares_order(check: Check) -> bool:
    return isinstance(check.node, n.Operation) and check.node.op in ("<", "<=", ">", ">=")


def _find_unguarded_divisions(revision: Revision) -> Iterator[Hit]:
    for old in revision.lost(n.Operation):
        parent = old.parent
        divides = isinstance(parent, n.Operation | n.Assign) and parent.op in ("/", "/=") and parent.children[-1] is old
        has_epsilon = old.op == "+" and _TINY.search(old.operands[-1].text)
        if divides and has_epsilon and revision.is_reduced(old, old.operands[0]):
            title = f"In {name_function(revision, old)}, a divisor lost its {quote(old.operands[-1])}"
            consequence = f"When {quote(old.operands[0])} is zero, this now divides by zero."
            yield Hit.at(
                revision.comparison.old, old, title, consequence=consequence, cwe=369, fix=revert(revision, old)
            )


RULE = FileRule(
    name="bound-loosened",
    summary="A bounds check now admits its boundary value, or a divisor can now be zero.",
    reason="The boundary value that the old check excluded now reaches code that cannot handle it.",
    advice="Check what happens at the boundary, and add a test for it.",
    cwe=193,
    languages=WITH_CONTROL_FLOW,
    check=check,
    bad=[
        Example({"Sum.java": """
             class Sum {
                 void add(int[] items) {
            -        for (int i = 0; i < items.length; i++) total += items[i];
            +        for (int i = 0; i <= items.length; i++) total += items[i];  <- minor
                 }
             }
        """}),
        Example({"ring.py": """
             def at(items, index):
            -    if index >= len(items):
            +    if index > len(items):  <- minor
                     raise IndexError(index)
                 return items[index]
        """}),
        Example({"scale.py": """
             def scale(values, spread):
            -    return values / (spread + 1e-9)  <- minor
            +    return values / spread
        """}),
    ],
    near_misses=[
        Example({"stack.py": """
             def unwind(frames, at):
            -    while at > 0:
            +    while at >= 0:
                     frames[at].close()
                     at -= 1
        """}),
        Example({"ring.py": """
             def at(items, index):
            -    if index > len(items):
            +    if index >= len(items):
                     raise IndexError(index)
                 return items[index]
        """}),
    ],
)  # fmt: skip
