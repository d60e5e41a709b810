"""The calls that can give null in PHP's frameworks, and the operations that fail on it."""

from collections.abc import Iterator

from reviewlab.analysis.languages.nulls import NullableCall, Nulls
from reviewlab.analysis.languages.php.control_flow import is_quiet
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_target
from reviewlab.core.patterns import Pattern


def _list_operands(node: n.Node) -> Iterator[n.Node]:
    match node:
        case n.Loop(iterable=n.Node() as value) | n.Unary(op="spread", operand=value):
            yield value
        case n.Call(callee=n.Name(id="count" | "array_keys" | "array_values" | "clone"), args=[value]):
            yield value
        case n.Operation(op="in"):
            yield node.operands[-1]
        case n.Index() if not (is_target(node) or is_quiet(node)):
            yield node  # `isset` does not tell a missing key from a null


NULLS = Nulls(
    failure="throws `Error`, or warns and gives null",
    calls=(NullableCall(Pattern(r".*\.(find|findOneBy\w*|firstWhere)\([^(]+|.*\.(first|getOneOrNullResult)\(\)"),
                        "when there is no such row"),),
    list_operands=_list_operands,
    handlers=Pattern(r"Throwable|Error"),
    returns_null_at_end=True,
)  # fmt: skip
