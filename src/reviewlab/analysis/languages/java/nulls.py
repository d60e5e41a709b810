"""What gives null in Java, and what fails on it."""

from collections.abc import Iterator

from reviewlab.analysis.languages.nulls import (
    BY_DEFAULT,
    LOGGING,
    NO_KEY,
    UNSET,
    NullableCall,
    Nulls,
    looks_up_input,
    may_be_unset,
)
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern


def _list_java_operands(node: n.Node) -> Iterator[n.Node]:
    match node:
        case n.Loop(iterable=n.Node() as value):
            yield value
        case n.Operation(op="-" | "*" | "/" | "<" | "<=" | ">" | ">="):
            yield from node.operands
        case n.Operation(op="+", operands=[value, n.Literal(value=int())]) if isinstance(value, n.Call):
            yield value
        case n.Assign(type="int" | "long" | "double" | "float" | "boolean", value=n.Node() as value):
            yield value


NULLS = Nulls(
    failure="throws `NullPointerException`",
    calls=(
        NullableCall(Pattern(r".*\.(orElse\(n|getOrDefault\([sx],n)\)"), BY_DEFAULT),
        NullableCall(Pattern(r"System\.getenv\([sx]\)"), UNSET, applies=may_be_unset),
        NullableCall(Pattern(r"java\.util\.(\w+\.)?\w*Map\.get\([sx]\)"), NO_KEY, applies=looks_up_input),
        NullableCall(Pattern(r"java\.util\.Properties\.getProperty\([sx]\)"), NO_KEY),
        NullableCall(Pattern(r"java\.util\.[\w.]*(Queue|Deque)\.(poll|peek)\(\)"), "when it is empty"),
        NullableCall(Pattern(r"java\.io\.File\.list(Files)?\([^(]*"), "when the folder cannot be read"),
        NullableCall(Pattern(r"java\.io\.BufferedReader\.readLine\(\)"), "at the end of the input"),
        NullableCall(Pattern(r".*\.HttpServletRequest\.get(Header|Parameter)\([sx]\)"), NO_KEY),
    ),
    list_operands=_list_java_operands,
    handlers=Pattern(r"(NullPointer|Runtime)?Exception|Throwable"),
    specific_handlers=Pattern(r"NullPointerException"),
    returning_calls=Pattern(rf"System\.(out|err)\.print\w*|\w+\.(printStackTrace|sendError|setStatus)|{LOGGING}"),
    nullable_annotations=Pattern(r"Nullable|CheckForNull"),
)  # fmt: skip
