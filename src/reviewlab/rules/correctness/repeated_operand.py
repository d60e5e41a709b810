"""The rule `repeated-operand`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.file_context import FileContext, FileVersion
from reviewlab.rules.rule import Example, FileRule, Hit, code


def check(edit: FileContext) -> Iterator[Hit]:
    return edit.introduced(_repeated_operands)


def _repeated_operands(function: n.Function, version: FileVersion) -> Iterator[Hit]:
    for test in function.find(n.Operation):
        if test.op in ("and", "or", "<", ">", "<=", ">=") or (test.op == "==" and isinstance(test.parent, n.If)):
            keys = list(map(_exact_key, test.operands))
            for at, operand in enumerate(test.operands):
                has_effects = any(
                    not re.match(r"equals|contains|startswith|startsWith|is[A-Z_i]", x.name)
                    for x in operand.find(n.Call)
                )
                # In `x and x.ready and x`, the last one is the result.
                is_result = test.op == "and" and at == len(keys) - 1 > 1 and isinstance(operand, n.Name)
                if keys[at] in keys[:at] and not (has_effects or is_result or isinstance(operand, n.Literal)):
                    yield replace(
                        version.hit(operand, f"{code(operand)} stands twice in {code(test)}"), identity=test.key
                    )


def _exact_key(node: n.Node) -> list[str]:
    """A node's own key takes JavaScript's `null` and `undefined` for one."""
    return [node.key, *(each.text for each in node.walk() if n.is_null(each))]


RULES = [
    FileRule(
        name="repeated-operand",
        summary="A condition tests the same thing twice, or compares a value with itself.",
        reason="One of the two was most likely meant to be something else, which now goes untested.",
        advice="Change the copy to what was meant, or delete it.",
        confidence=0.8,
        cwe=571,
        check=check,
        bad=[Example({"box.py": " def is_empty(box):\n+    return box.width == 0 or box.width == 0"})],
        near_misses=[
            Example({"box.py": " def is_empty(box):\n+    return box.width == 0 or box.height == 0"}),
            Example({"box.py": " def if_open(box):\n+    return box and box.is_open and box"}),
            Example({"box.ts": "+const isUnset = (size) => size === undefined || size === null;"}),
        ],
    ),
]  # fmt: skip
