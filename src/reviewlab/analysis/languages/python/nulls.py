"""What gives null in Python, and what fails on it."""

from collections.abc import Iterator

from reviewlab.analysis.languages.nulls import (
    BY_DEFAULT,
    LOGGING,
    NO_KEY,
    NO_MATCH,
    NO_ROW,
    UNSET,
    NullableCall,
    Nulls,
    list_parameters,
    looks_up_input,
    may_be_unset,
    searches_input,
)
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern

_PYTHON_CONSUMERS = Pattern(
    r"len|int|float|set|frozenset|list|tuple|dict|sorted|reversed|enumerate|sum|any|all|iter|next|abs|round|open|Path"
    r"|json\.loads|os\.(unlink|remove|makedirs|path\.(join|exists|isfile|isdir|basename|dirname|abspath|expanduser))"
)


def _list_python_operands(node: n.Node) -> Iterator[n.Node]:
    match node:
        case n.Call(args=[first, *_]) if _PYTHON_CONSUMERS.fullmatch(n.dotted(node.callee)):
            yield first
        case n.Call(callee=n.Attribute(owner=n.Literal(), name="join"), args=[first]):
            yield first
        case n.Operation(op="in" | "not in"):
            yield node.operands[-1]
        case n.Operation(op="+" | "-" | "*" | "/" | "//" | "<" | "<=" | ">" | ">="):
            yield from node.operands
        case n.Assign(op="+=" | "-="):
            yield node.target
        case n.Assign(target=n.Collection(), value=n.Node() as value) | n.Loop(iterable=n.Node() as value):
            yield value
        case n.Unary(op="spread"):
            yield node.operand


def _matches_input(call: n.Call) -> bool:
    """An object's own pattern is mostly the one by which it was chosen for this input."""
    return not (call.args[1:] and n.dotted(call.args[0]).startswith(("self.", "cls."))) and searches_input(call)


def _is_tested_elsewhere(call: n.Call) -> bool:
    """Whether the function tests the stored result on some other path, and so expects that it can be missing."""
    function, holder = call.enclosing(n.Function), call.parent
    if not function or not isinstance(holder, n.Assign):
        return False
    conditions = (node.condition for node in function.find(n.If))
    reads = (read for condition in conditions for read in condition.walk() if read.key == holder.target.key)
    holders = (holder.parent if read is holder.target else read.parent for read in reads)
    return any(isinstance(one, n.If | n.Unary) or any(map(n.is_null, one.children)) for one in holders if one)


def _may_select_nothing(call: n.Call) -> bool:
    """Whether the last query before a fetch may depend on input, and has no aggregate, which always gives a row."""
    function = call.enclosing(n.Function)
    texts = (node for node in function.find(n.Node) if isinstance(node, n.Literal | n.Template)) if function else ()
    queries = [node.text for node in texts if node.offset < call.end_offset and _SELECT.search(node.text)]
    is_filtered = bool(queries and _WHERE.search(queries[-1]) and not _ONE_ROW.search(queries[-1]))
    inputs = list_parameters(call)
    return is_filtered and function is not None and any(name.id in inputs for name in function.body.find(n.Name))


def _selects_by_input(call: n.Call) -> bool:
    """Whether a query depends on the caller's values. Any other is mostly for a row that is known to be there."""
    queries = (query for query in call.find(n.Call) if not _ONE_ROW.search(call.text))
    keys = (key for query in queries for key in (*query.args, *query.keywords))
    return not list_parameters(call).isdisjoint(name.id for key in keys for name in key.find(n.Name))


_SELECT, _WHERE = Pattern(r"(?i)\bselect\s"), Pattern(r"(?i)\swhere\s")
_ONE_ROW = Pattern(r"(?i)\b(count|sum|min|max|avg|exists) *\(")
# A form's fields are always there, unless the request was made by hand.
_REQUEST_TABLES = "(args|files|json|data|GET|META|headers|cookies|COOKIES|query_params|session)"
_QUERY = "(objects|query|filter|filter_by|order_by|scalars)"

NULLS = Nulls(
    failure="raises `AttributeError` or `TypeError`",
    calls=(
        NullableCall(Pattern(r"(os\.)?(getenv|environ\.get)\([sx]\)"), UNSET, applies=may_be_unset),
        NullableCall(
            Pattern(r"re\.(compile\(\)\.|Pattern\.)?(match|search|fullmatch)\([^(]*"),
            NO_MATCH,
            applies=_matches_input,
        ),
        NullableCall(Pattern(rf".*\.{_QUERY}\b.*\.(first|last)\(\)"), NO_ROW, applies=_selects_by_input),
        NullableCall(Pattern(r".*\.(one_or_none|scalar_one_or_none|find_one)\([^(]*"), NO_ROW),
        NullableCall(Pattern(r".*\.fetchone\(\)"), NO_ROW, applies=_may_select_nothing),
        NullableCall(Pattern(r"(.*\.(get|pop|getenv)|next)\([sx],n\)|getattr\(x,[sx],n\)"), BY_DEFAULT),
        NullableCall(Pattern(r"(.*\.select_one|(bs4\..*|(.*\.)?soup|xml\.etree\..*)\.find)\([^(]*"), NO_MATCH),
        NullableCall(Pattern(r"shutil\.which\([^(]*"), "when the program is not installed"),
        NullableCall(Pattern(r".*\.get\(s\)"), NO_KEY, applies=_is_tested_elsewhere),
        NullableCall(Pattern(rf"(.*\.)?request\.{_REQUEST_TABLES}\.get\(s\)"), NO_KEY),
        NullableCall(Pattern(r"(\w+\.)*([dD]ict|\w*Mapping)\.get\([sx]\)"), NO_KEY, applies=looks_up_input),
    ),
    list_operands=_list_python_operands,
    handlers=Pattern(r"(Base)?Exception|AttributeError|TypeError"),
    specific_handlers=Pattern(r"AttributeError|TypeError"),
    returning_calls=Pattern(rf"print|warnings\.warn|flash|{LOGGING}"),
    returns_null_at_end=True,
)  # fmt: skip
