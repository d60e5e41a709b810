"""The rule `repeated-operand`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileRule, Hit, quote
from reviewlab.rules.suspicious._expressions import make_exact_key


def _find_repeats(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for test in function.find(n.Operation):
        if test.op in ("and", "or", "<", ">", "<=", ">=") or (test.op == "==" and isinstance(test.parent, n.If)):
            if len({operand.key for operand in test.operands}) == len(test.operands):
                continue
            keys = list(map(make_exact_key, test.operands))
            for at, operand in enumerate(test.operands):
                if keys[at] in keys[:at] and not isinstance(operand, n.Literal):
                    title = f"{quote(operand)} appears twice in {quote(test)}"
                    exemption = find_exemption(_EXEMPTIONS, operand)
                    yield Hit.at(version, operand, title, identity=test.key, exemption=exemption)


def _has_effects(operand: n.Node) -> bool:
    return any(not re.match(r"equals|contains|starts[Ww]ith|is[A-Z_i]", call.name) for call in operand.find(n.Call))


def _is_result(operand: n.Node) -> bool:
    test = operand.parent
    is_last = isinstance(test, n.Operation) and test.op == "and" and test.operands[2:][-1:] == [operand]
    return is_last and isinstance(operand, n.Name)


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
    bad=[Example({"box.py": " def is_empty(box):\n+    return box.width == 0 or box.width == 0  <- minor"})],
    near_misses=[
        Example({"box.py": " def is_empty(box):\n+    return box.width == 0 or box.height == 0"}),
        Example({"box.py": " def is_empty(box):\n+    return box == [] or box == {}"}),
        Example({"box.ts": "+const isUnset = (size) => size === undefined || size === null;"}),
    ],
)  # fmt: skip
