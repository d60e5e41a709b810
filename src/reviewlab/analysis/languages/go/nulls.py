"""What gives null in Go, and what fails on it."""

from collections.abc import Iterator

from reviewlab.analysis.languages.nulls import LOGGING, NO_MATCH, NullableCall, Nulls, searches_input
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_callee, is_target
from reviewlab.core.patterns import Pattern


def _list_go_operands(node: n.Node) -> Iterator[n.Node]:
    match node:
        case n.Unary(op="*"):
            yield node.operand
        case n.Index() if is_target(node):
            yield node.owner
        case n.Index(index=n.Literal(value=int())) if not _is_declared_a_map(node.owner):
            yield node.owner
        case n.Attribute() if is_callee(node):
            yield node.owner


def _is_declared_a_map(variable: n.Node) -> bool:
    """A nil map can be read, and a nil slice cannot."""
    function = variable.enclosing(n.Function)
    declarations = function.find(n.Assign) if function else ()
    return any(one.target.key == variable.key and one.type.startswith("map[") for one in declarations)


NULLS = Nulls(
    failure="panics",
    calls=(
        NullableCall(
            Pattern(
                r"(http\.(Get|Head|Post|PostForm|NewRequest(WithContext)?)|.*[cC]lient\.Do|url\.Parse(RequestURI)?"
                r"|os\.(Stat|Lstat)|net\.(Dial|DialTimeout|Listen)|regexp\.Compile|sql\.Open"
                r"|.*(db|DB|tx)\.(Query|QueryContext|Begin|BeginTx|Prepare))\([^(]*"
            ),
            "with an error",
            needs_error=True,
        ),
        NullableCall(Pattern(r"pem\.Decode\(x\)"), "when it finds no block"),
        NullableCall(Pattern(r".*\.Find(String)?Submatch\(x\)"), NO_MATCH, applies=searches_input),
    ),
    list_operands=_list_go_operands,
    returning_calls=Pattern(rf"fmt\.F?[pP]rint\w*|http\.(Error|NotFound)|\w+\.(JSON|WriteHeader)|{LOGGING}"),
    result_type=Pattern(r"\*.*"),
    nullable_map=Pattern(r"map\[\w+\]\*.*"),
    returns_errors=True,
    failing_methods=Pattern(r"Error"),
    safe_methods=Pattern(r"Get[A-Z]\w*|String"),
)  # fmt: skip
