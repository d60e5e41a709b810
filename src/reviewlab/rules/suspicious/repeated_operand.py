"""The rule `repeated-operand`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_reference, is_tested, make_exact_key
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileRule, Hit, quote

_COMPARISONS = ("equals", "equalsIgnoreCase", "compare", "compareTo", "localeCompare", "Equal", "EqualFold", "Compare")
_QUERY = Pattern(
    r"equals|contains|includes|(starts|ends)[Ww]ith|is[A-Z_i]|(len|length|size|trim|strip|lower)$"
    r"|get(?!Next|Char|Byte|Short|Int|Long|Random)[A-Z]"
)


def _find_repeats(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for test in (*function.find(n.Operation), *function.find(n.Call)):
        operands = _list_compared(test)
        if len({operand.key for operand in operands}) == len(operands):
            continue
        keys = list(map(make_exact_key, operands))
        for at, operand in enumerate(operands):
            if keys[at] in keys[:at] and not isinstance(operand, n.Literal):
                title = f"{quote(operand)} appears twice in {quote(test)}"
                exemption = find_exemption(_EXEMPTIONS, operand)
                yield Hit.at(version, operand, title, identity=test.key, exemption=exemption)


def _list_compared(test: n.Node) -> list[n.Node]:
    match test:
        case n.Call() if test.name in _COMPARISONS:
            return test.args if len(test.args) == 2 else [*filter(None, [test.receiver]), *test.args[:1]]
        case n.Operation(op="and" | "or" | "<" | ">" | "<=" | ">="):
            return test.operands
        # A variable is compared with itself to tell whether it is NaN.
        case n.Operation(op="==" | "!=", operands=[first, _]):
            is_meant = isinstance(first, n.Name) and not (test.op == "==" and isinstance(test.parent, n.If))
            return [] if is_meant else test.operands
    return []


def _has_effects(operand: n.Node) -> bool:
    return not all(_QUERY.match(call.name) for call in operand.find(n.Call))


def _is_result(operand: n.Node) -> bool:
    test = operand.parent
    if not isinstance(test, n.Operation) or test.op != "and" or test.operands[-1] is not operand:
        return False
    is_shown = is_reference(operand) and not is_tested(test) and not isinstance(test.parent, n.Jump | n.Assign)
    return is_shown or (len(test.operands) > 2 and isinstance(operand, n.Name))


_EXEMPTIONS: list[Exemption[n.Node]] = [
    Exemption(
        "call-may-differ",
        "it holds a call, which may give another result each time",
        _has_effects,
        Example({"box.py": " def has_two(box):\n+    return box.take() and box.take()"}),
    ),
    Exemption(
        "last-is-the-result",
        "the last operand of `and` is the value that the expression gives",
        _is_result,
        Example({"box.py": " def if_open(box):\n+    return box and box.is_open and box"}),
    ),
]

RULE = FileRule(
    name="repeated-operand",
    summary="A condition tests the same thing twice, or compares a value with itself.",
    reason="One of the two was most likely meant to be something else, which now goes untested.",
    advice="Correct the duplicate, or delete it.",
    confidence=0.8,
    cwe=571,
    exemptions=_EXEMPTIONS,
    check=lambda context: context.find_new(_find_repeats),
    bad=[
        Example({"box.py": " def is_empty(box):\n+    return box.width == 0 or box.width == 0  <- minor"}),
        Example({"box.py": " def fits(box, gap):\n+    return box.depth != box.depth  <- minor"}),
        Example({"Box.java": "+class Box { boolean fits(Box gap) { return Objects.equals(lid, lid); } }  <- minor"}),
    ],
    near_misses=[
        Example({"box.py": " def is_nan(size):\n+    return size != size"}),
        Example({"box.py": " def is_empty(box):\n+    return box.width == 0 or box.height == 0"}),
        Example({"box.py": " def is_empty(box):\n+    return box == [] or box == {}"}),
        Example({"box.ts": "+const isUnset = (size) => size === undefined || size === null;"}),
    ],
)  # fmt: skip
