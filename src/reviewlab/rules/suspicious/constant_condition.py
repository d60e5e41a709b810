"""The rule `constant-condition`."""

from collections.abc import Iterator
from itertools import combinations

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_reference, is_tested
from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.repeats import merge_repeats
from reviewlab.rules.rule import FileRule, Hit, quote

_TYPE_NAMES = ("undefined", "object", "boolean", "number", "string", "function", "symbol", "bigint", "unknown")
_MAX_OPERANDS = 12  # that are compared in pairs


def _find_constants(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for test in function.find(n.Operation):
        if test.op in ("and", "or"):
            title = _describe_bare_alternative(test) or _describe_exclusive_pair(test)
        else:
            title = _describe_impossible_value(test) or _describe_negated_operand(test) or _describe_column_test(test)
        if title:
            yield Hit.at(version, test, title)
    for assign in function.find(n.Assign):
        # Brackets of its own are the usual sign that an assignment in a condition is meant.
        if isinstance(assign.value, n.Literal) and isinstance(assign.parent, n.If) and is_tested(assign):
            yield Hit.at(version, assign, f"{quote(assign)} assigns, and does not compare")


def _describe_bare_alternative(test: n.Operation) -> str:
    """`x == "a" or "b"`, and `"a" and "b" in x`."""
    operands = test.operands
    for before, operand, after in zip([None, *operands], operands, [*operands[1:], None], strict=False):
        if not (isinstance(operand, n.Literal) and operand.value and operand.value is not True):
            continue
        follows_test = _is_comparison(before) and is_tested(test)
        if follows_test or (_is_comparison(after) and before is None):
            return f"{quote(operand)} is always true here: it is not compared with anything"
    return ""


def _describe_column_test(test: n.Operation) -> str:
    """`query.filter(Order.paid is None)`. A column can overload `==`, but not `is` or `in`."""
    call, owner = test.parent, n.dotted(test.operands[0]).rpartition(".")[0].rpartition(".")[2]
    is_criterion = isinstance(call, n.Call) and call.name in ("filter", "where", "having", "or_", "and_")
    if is_criterion and test.op in ("is", "is not", "in", "not in") and (owner[:1].isupper() or owner == "c"):
        return f"Python decides `{test.op}` itself, so the query gets a constant in place of {quote(test)}"
    return ""


def _is_comparison(node: n.Node | None) -> bool:
    return isinstance(node, n.Operation) and node.op in ("==", "!=", "in", "not in", "is", "is not")


def _describe_exclusive_pair(test: n.Operation) -> str:
    """`x != 1 or x != 2`, and `x == 1 and x == 2`."""
    wanted = "!=" if test.op == "or" else "=="
    compared = [found for operand in test.operands[:_MAX_OPERANDS] if (found := _read_comparison(operand, wanted))]
    for (subject, first), (other, second) in combinations(compared, 2):
        if subject.key == other.key and type(first.value) is type(second.value) and first.value != second.value:
            outcome = "true" if test.op == "or" else "false"
            return f"{quote(subject)} cannot be both {quote(first)} and {quote(second)}, so this is always {outcome}"
    return ""


def _read_comparison(node: n.Node, op: str) -> tuple[n.Node, n.Literal] | None:
    if isinstance(node, n.Unary) and node.op == "not":
        return _read_comparison(node.operand, "==" if op == "!=" else "!=")
    if isinstance(node, n.Call) and node.name == "equals" and op == "==" and node.receiver and len(node.args) == 1:
        sides = [node.receiver, *node.args]
    else:
        sides = node.operands if isinstance(node, n.Operation) and node.op == op else []
    return next(
        ((a, b) for a, b in zip(sides, sides[::-1], strict=True) if is_reference(a) and isinstance(b, n.Literal)), None
    )


def _describe_impossible_value(test: n.Operation) -> str:
    left, right = test.operands[0], test.operands[-1]
    is_zero = isinstance(right, n.Literal) and right.value == 0
    # A method named `size` may give -1 for "unknown", which the built-in `len` never does.
    if test.op in ("<", ">=") and is_zero and isinstance(left, n.Call) and n.dotted(left.callee) == "len":
        return f"A length is never negative, so {quote(test)} is always {'false' if test.op == '<' else 'true'}"
    if test.op not in ("==", "!="):
        return ""
    if isinstance(left, n.Unary) and left.op == "typeof" and isinstance(right, n.Literal):
        return "" if right.value in _TYPE_NAMES else f"`typeof` never gives {quote(right)}"
    if n.dotted(right) in ("NaN", "Number.NaN", "Double.NaN", "Float.NaN"):
        return f"Nothing equals {quote(right)}, not even itself"
    if right.grammar_type in ("array", "object") and isinstance(right, n.Collection):
        return f"{quote(test)} compares with a new object, which nothing else is"
    return ""


def _describe_negated_operand(test: n.Operation) -> str:
    """`!key in map`, where `!` binds first."""
    left, right = test.operands[0], test.operands[-1]
    is_text = isinstance(right, n.Literal) and isinstance(right.value, str)
    takes_no_truth = test.op in ("in", "instanceof") or (test.op in ("==", "!=") and is_text)
    if takes_no_truth and isinstance(left, n.Unary) and left.op == "not" and left.offset == test.offset:
        return f"In {quote(test)}, `!` applies only to {quote(left.operand)}"
    return ""


RULE = FileRule(
    name="constant-condition",
    summary="A condition is written so that it always has the same result.",
    reason="One outcome can never happen, so the values that it was meant for are handled like all the others.",
    advice="Write out each comparison in full, and check the operators that join them.",
    confidence=0.9,
    cwe=570,
    defers_to=("code-without-its-effect", "repeated-operand"),
    check=lambda context: merge_repeats(context.find_new(_find_constants)),
    bad=[
        new_file("orders.py", "unpaid = session.query(Order).filter(Order.paid is None)  <- minor"),
        new_file(
            "job.py", "def stop(job):", '    if job.state == "done" or "failed":  <- minor', "        job.close()"
        ),
        new_file("job.py", "def is_timed(job):", '    return "start" and "end" in job  <- minor'),
        new_file(
            "job.go", "package job", 'func isOpen(s string) bool { return s != "done" || s != "failed" }  <- minor'
        ),
        new_file("job.go", "package job", "func isEmpty(jobs []int) bool { return len(jobs) < 0 }  <- minor"),
        new_method("boolean isOver(String s)", 'return s.equals("done") && "failed".equals(s);  <- minor'),
        new_file("job.js", "const isUnset = (job) => typeof job === undefined  <- minor"),
        new_file("job.js", "const isEmpty = (jobs) => jobs === []  <- minor"),
        new_file("job.js", "const isNew = (id) => !id in jobs  <- minor"),
        new_file("job.js", "if (job.state = 'done') close(job)  <- minor"),
    ],
    near_misses=[
        new_file("job.py", "def label(job):", '    return job.state == "done" and "Done" or "Open"'),
        new_file("job.py", "def is_empty(jobs):", "    return jobs == []"),
        new_file("job.go", "package job", 'func isOpen(s string) bool { return s != "done" && s != "failed" }'),
        new_file("job.js", "const isNew = (id) => !(id in jobs) && typeof id === 'string'"),
    ],
)
