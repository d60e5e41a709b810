"""The rule `bound-loosened`."""

from collections import defaultdict
from collections.abc import Iterator

from reviewlab.analysis.compare.checks import Check, find_exit, find_variables
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote

_WIDER = {"<": "<=", ">": ">="}
_TINY = Pattern(r"(?i)eps|tiny|\de-\d")


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        for old, new in _pair_by_operands(revision):
            if _admits_one_more(old, new):
                title = f"In {describe(revision)}, {quote(old.node)} became {quote(new.node)}"
                consequence = "The case in which the two are equal was excluded, and is now allowed."
                yield Hit.at(context.new, new.node, title, consequence=consequence)
        yield from _find_unguarded_divisions(revision)


def _pair_by_operands(revision: Revision) -> Iterator[tuple[Check, Check]]:
    gained = defaultdict(list)
    for new in revision.gained_checks:
        gained[_list_operands(new)].append(new)
    return ((old, new) for old in revision.lost_checks for new in gained[_list_operands(old)])


def _list_operands(check: Check) -> tuple[str, ...]:
    return tuple(child.key for child in check.node.children)


def _admits_one_more(old: Check, new: Check) -> bool:
    before, after = old.node, new.node
    if not (isinstance(before, n.Operation) and isinstance(after, n.Operation)):
        return False
    if type(old.holder) is not type(new.holder) or isinstance(after.parent, n.Unary):
        return False
    if (
        isinstance(new.holder, n.If)
        and find_exit(new.holder.then)
        and not any(map(new.protects, new.holder.then.walk()))
    ):
        return _WIDER.get(after.op) == before.op
    names = new.subjects
    indexes = (
        node for node in new.holder.walk() if isinstance(node, n.Index) or n.last_name(node) in ("charAt", "get")
    )
    return _WIDER.get(before.op) == after.op and any(not names.isdisjoint(find_variables(index)) for index in indexes)


def _find_unguarded_divisions(revision: Revision) -> Iterator[Hit]:
    for old in revision.lost(n.Operation):
        parent = old.parent
        divides = isinstance(parent, n.Operation | n.Assign) and parent.op in ("/", "/=") and parent.children[-1] is old
        has_epsilon = old.op == "+" and _TINY.search(old.operands[-1].text)
        if divides and has_epsilon and revision.is_reduced(old, old.operands[0]):
            title = f"In {describe(revision)}, a divisor lost its {quote(old.operands[-1])}"
            consequence = f"When {quote(old.operands[0])} is zero, this now divides by zero."
            yield Hit.at(revision.comparison.old, old, title, consequence=consequence, cwe=369)


RULE = FileRule(
    name="bound-loosened",
    summary="A bounds check now admits its boundary value, or a divisor can now be zero.",
    reason="The boundary value that the old check excluded now reaches code that cannot handle it.",
    advice="Check what happens at the boundary, and add a test for it.",
    cwe=193,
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
        Example({"ring.py": """
             def at(items, index):
            -    if index > len(items):
            +    if index >= len(items):
                     raise IndexError(index)
                 return items[index]
        """}),
    ],
)  # fmt: skip
