"""What gives null in JavaScript, and what fails on it."""

from collections.abc import Iterator

from reviewlab.analysis.languages.nulls import (
    LOGGING,
    NO_KEY,
    NO_MATCH,
    NO_ROW,
    NullableCall,
    Nulls,
    list_parameters,
    looks_up_input,
    searches_input,
)
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import words
from reviewlab.core.patterns import Pattern


def _list_javascript_operands(node: n.Node) -> Iterator[n.Node]:
    match node:
        case n.Loop(iterable=n.Node() as value) if "of" in words(node.source):
            yield value
        case n.Assign(target=n.Collection(), value=n.Node() as value):
            yield value
        case n.Call(args=[first]) if n.dotted(node.callee) in ("Object.keys", "Object.values", "Object.entries"):
            yield first
        case n.Operation(op="in"):
            yield node.operands[-1]
        case n.Unary(op="spread") if node.parent and node.parent.grammar_type != "object":
            yield node.operand


def _finds_by_input(call: n.Call) -> bool:
    """Whether the key is a parameter or a request's. A constant or an object's own list mostly has all the keys."""
    if not call.receiver or _OWN_LIST.search(call.receiver.text):
        return False
    keys = [read for read in call.args[0].walk() if not isinstance(read.parent, n.Attribute)]
    inputs = list_parameters(call)
    return any(key in inputs or _REQUEST_VALUE.match(key) for key in map(n.dotted, keys))


def _searches_text(call: n.Call) -> bool:
    """A plain `match(value)` is a library's pattern matching, and no method of a string."""
    return call.receiver is not None and searches_input(call)


_OWN_LIST = Pattern(r"^(Object\.\w+\()?(this\b|(?!Object\b)[A-Z])")
_REQUEST_VALUE = Pattern(r"(req|request|ctx)\.(params|query|body)\.")

NULLS = Nulls(
    failure="throws `TypeError`",
    calls=(
        NullableCall(Pattern(r".*\.(find|findLast)\(f\)"), NO_MATCH, applies=_finds_by_input),
        NullableCall(Pattern(r"(.*\.match|RegExp\.exec)\(x\)"), NO_MATCH, applies=_searches_text),
        NullableCall(Pattern(r".*\.(findOne|findByPk|findById|findUnique|findFirst)\([^(]*"), NO_ROW),
        NullableCall(Pattern(r"(Weak)?Map\.get\([sx]\)"), NO_KEY, applies=looks_up_input),
        NullableCall(Pattern(r"(.*\.)?(local|session)Storage\.getItem\([sx]\)"), NO_KEY),
        NullableCall(Pattern(r"(.*\.)?(headers|searchParams)\.get\([sx]\)"), NO_KEY),
    ),
    list_operands=_list_javascript_operands,
    returning_calls=Pattern(rf"(res|response|reply)\..*|next|reject|resolve|{LOGGING}"),
    returns_null_at_end=True,
    falsy_members=Pattern(
        r"length|to[A-Z]\w*|valueOf|constructor|trim\w*|pad(Start|End)|(starts|ends)With|replace(All)?|split|slice"
        r"|substr(ing)?|includes|(lastI|i)ndexOf|match(All)?|char(Code)?At|at|concat|repeat|localeCompare|normalize"
    ),
)  # fmt: skip
