"""The rule `bound-loosened`."""

from collections import defaultdict
from collections.abc import Iterator

from reviewlab.analysis.compare.checks import Check, variables_in, way_out
from reviewlab.analysis.compare.revision import Revision, revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.file_context import FileContext
from reviewlab.rules.rule import Example, FileRule, Hit, code

_WIDER = {"<": "<=", ">": ">="}
_TINY = Pattern(r"(?i)eps|tiny|\de-\d")


def check(edit: FileContext) -> Iterator[Hit]:
    for revision in revisions(edit):
        for old, new in _on_the_same_operands(revision):
            if _admits_one_more(old, new):
                title = f"In {revision.subject}, {code(old.node)} became {code(new.node)}"
                consequence = "The case in which the two are equal used to be kept out, and now gets through."
                yield edit.new.hit(new.node, title, consequence=consequence)
        yield from _unguarded_divisions(revision)


def _on_the_same_operands(revision: Revision) -> Iterator[tuple[Check, Check]]:
    gained = defaultdict(list)
    for new in revision.gained_checks:
        gained[_operands(new)].append(new)
    return ((old, new) for old in revision.lost_checks for new in gained[_operands(old)])


def _operands(check: Check) -> tuple[str, ...]:
    return tuple(each.key for each in check.node.children)


def _admits_one_more(old: Check, new: Check) -> bool:
    before, after = old.node, new.node
    if not (
        isinstance(before, n.Operation) and isinstance(after, n.Operation) and type(old.holder) is type(new.holder)
    ):
        return False
    if isinstance(after.parent, n.Unary):
        return False
    if isinstance(new.holder, n.If) and way_out(new.holder.then) and not any(map(new.protects, new.holder.then.walk())):
        return _WIDER.get(after.op) == before.op
    names = new.subjects
    indexes = (x for x in new.holder.walk() if isinstance(x, n.Index) or n.last_name(x) in ("charAt", "get"))
    return _WIDER.get(before.op) == after.op and any(not names.isdisjoint(variables_in(each)) for each in indexes)


def _unguarded_divisions(revision: Revision) -> Iterator[Hit]:
    for old in revision.lost(n.Operation):
        parent = old.parent
        divides = isinstance(parent, n.Operation | n.Assign) and parent.op in ("/", "/=") and parent.children[-1] is old
        if (
            divides
            and old.op == "+"
            and _TINY.search(old.operands[-1].text)
            and revision.is_reduced(old, old.operands[0])
        ):
            title = f"In {revision.subject}, a divisor lost its {code(old.operands[-1])}"
            consequence = f"When {code(old.operands[0])} is zero, this now divides by zero."
            yield revision.edit.old.hit(old, title, consequence=consequence, cwe=369)


RULES = [
    FileRule(
        name="bound-loosened",
        summary="A bounds check now lets its edge value through, or a divisor can now be zero.",
        reason="The one value that the old form kept out now reaches code that cannot take it.",
        advice="Check the edge value by hand, and add a test for it.",
        cwe=193,
        check=check,
        bad=[
            Example({"Sum.java": """
                 class Sum {
                     void add(int[] items) {
                -        for (int i = 0; i < items.length; i++) total += items[i];
                +        for (int i = 0; i <= items.length; i++) total += items[i];
                     }
                 }
            """}),
            Example({"ring.py": """
                 def at(items, index):
                -    if index >= len(items):
                +    if index > len(items):
                         raise IndexError(index)
                     return items[index]
            """}),
            Example({"scale.py": """
                 def scale(values, spread):
                -    return values / (spread + 1e-9)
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
    ),
]  # fmt: skip
