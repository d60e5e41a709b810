"""What fails on null in C#."""

from collections.abc import Iterator

from reviewlab.analysis.languages.nulls import NO_MATCH, UNSET, NullableCall, Nulls, may_be_unset
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern


def _list_operands(node: n.Node) -> Iterator[n.Node]:
    match node:
        case n.Loop(iterable=n.Node() as value) | n.Unary(op="await" | "spread", operand=value):
            yield value
        case n.With(locks=True):
            yield from node.items


NULLS = Nulls(
    failure="throws `NullReferenceException`",
    calls=(
        NullableCall(Pattern(r".*\.(First|Single|Last)OrDefault(Async)?\([^(]*"), NO_MATCH),
        NullableCall(Pattern(r"Environment\.GetEnvironmentVariable\([sx]\)"), UNSET, applies=may_be_unset),
    ),
    list_operands=_list_operands,
    handlers=Pattern(r"(NullReference|System)?Exception"),
    specific_handlers=Pattern(r"NullReferenceException"),
    nullable_annotations=Pattern(r"CanBeNull|AllowNull|MaybeNull"),
)
