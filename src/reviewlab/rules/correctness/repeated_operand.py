"""The rule `repeated-operand`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileRule, Hit, quote


def _find_repeats(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for test in function.find(n.Operation):
        if test.op in ("and", "or", "<", ">", "<=", ">=") or (test.op == "==" and isinstance(test.parent, n.If)):
            keys = list(map(_make_exact_key, test.operands))
            for at, operand in enumerate(test.operands):
                has_effects = any(
                    not re.match(r"equals|contains|startswith|startsWith|is[A-Z_i]", call.name)
                    for call in operand.find(n.Call)
                )
                # In `x and x.ready and x`, the last one is the result.
                is_result = test.op == "and" and at == len(keys) - 1 > 1 and isinstance(operand, n.Name)
                if keys[at] in keys[:at] and not (has_effects or is_result or isinstance(operand, n.Literal)):
                    title = f"{quote(operand)} appears twice in {quote(test)}"
                    yield Hit.at(version, operand, title, identity=test.key)


def _make_exact_key(node: n.Node) -> list[str]:
    """A node's own key takes JavaScript's `null` and `undefined` for one."""
    return [node.key, *(part.text for part in node.walk() if n.is_null(part))]


RULE = FileRule(
    name="repeated-operand",
    summary="A condition tests the same thing twice, or compares a value with itself.",
    reason="One of the two was most likely meant to be something else, which now goes untested.",
    advice="Correct the duplicate, or delete it.",
    confidence=0.8,
    cwe=571,
    check=lambda context: context.find_new(_find_repeats),
    bad=[Example({"box.py": " def is_empty(box):\n+    return box.width == 0 or box.width == 0  <- minor"})],
    near_misses=[
        Example({"box.py": " def is_empty(box):\n+    return box.width == 0 or box.height == 0"}),
        Example({"box.py": " def if_open(box):\n+    return box and box.is_open and box"}),
        Example({"box.ts": "+const isUnset = (size) => size === undefined || size === null;"}),
    ],
)  # fmt: skip
