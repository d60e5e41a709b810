"""For each language, the library calls that can give null and the operations that fail on it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.syntax.lowering import field_text, parts, words
from reviewlab.analysis.syntax.queries import is_callee, is_target
from reviewlab.core.patterns import NOTHING, Pattern


class NullableCall(NamedTuple):
    """A library call that can give null. `callee` matches it as written or as resolved, and `when` ends a sentence."""

    callee: Pattern
    when: str
    needs_error: bool = False  # null only together with an error
    applies: Callable[[n.Call], bool] = lambda _: True


class Nulls(NamedTuple):
    """What null does in a language. Patterns for calls match the whole dotted name of the callee."""

    failure: str  # what a dereference does
    calls: tuple[NullableCall, ...] = ()
    list_operands: Callable[[n.Node], Iterator[n.Node]] = lambda _: iter(())  # that must not be null, besides owners
    handlers: Pattern = NOTHING  # the exception types that catch the failure
    specific_handlers: Pattern = NOTHING  # those that show that it is expected
    returning_calls: Pattern = NOTHING  # known never to raise on purpose
    nullable_annotations: Pattern = NOTHING
    result_type: Pattern = Pattern(r"(?s).*")  # the declared types on which a null fails
    nullable_map: Pattern = NOTHING  # the types whose subscript gives null for a missing key
    returns_null_at_end: bool = False
    returns_errors: bool = False  # a function's last result may be an error
    falsy_members: Pattern | None = None  # all that a falsy value has, if objects are never falsy
    failing_methods: Pattern = Pattern(r".*")  # certainly fail on null
    safe_methods: Pattern = NOTHING  # by convention, may be called on null


def spell_call(call: n.Call, callee: str = "") -> str:
    """A call as the tables match it, such as `a.b().get(s,n)`."""
    arguments = [*map(_spell_argument, call.args), *(f"{keyword.name}=" for keyword in call.keywords)]
    return f"{callee or spell_callee(call.callee)}({','.join(arguments)})"


def _spell_argument(node: n.Node) -> str:
    """`s` for a key, `n` for null, `f` for a function, and `x` for anything else."""
    return "s" if _is_a_key(node) else "n" if n.is_null(node) else "f" if isinstance(node, n.Function) else "x"


def _is_a_key(node: n.Node) -> bool:
    return isinstance(node, n.Literal) and isinstance(node.value, str) and "/" not in node.value


def spell_callee(node: n.Node) -> str:
    if isinstance(node, n.Attribute):
        return f"{spell_callee(node.owner)}.{node.name}"
    return (
        f"{spell_callee(node.callee)}()" if isinstance(node, n.Call) else node.id if isinstance(node, n.Name) else "_"
    )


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


def list_result_types(function: n.Function) -> list[str]:
    """The declared type of each result. Only Go has several."""
    listed = function.source.child_by_field_name("result")
    if not listed or listed.type != "parameter_list":
        return [function.returns]
    return [
        field_text(result, "type")
        for result in parts(listed)
        for _ in [name for name in result.children_by_field_name("name") if name.is_named] or [result]
    ]


def _list_parameters(node: n.Node) -> set[str]:
    functions = [outer for outer in node.ancestors() if isinstance(outer, n.Function) and outer.name]
    return {name for function in functions for name in function.parameter_names} - {"self", "cls"}


def _takes_input(call: n.Call) -> bool:
    """Whether the key or the table is the caller's. A key that the function works out is mostly known to be there."""
    parts = [call.receiver] if call.receiver and all(map(_is_a_key, call.args)) else call.args
    return not _list_parameters(call).isdisjoint(name.id for part in parts for name in part.find(n.Name))


def _looks_up_input(call: n.Call) -> bool:
    """Whether a function looks its input up in a table at hand. A private one knows its keys, or returns the miss."""
    function, table = call.enclosing(n.Function), n.dotted(call.receiver).removeprefix("self.")
    is_private = function and ("private" in function.modifiers or function.name.startswith(("_", "#")))
    return (not is_private or isinstance(call.parent, n.Jump)) and table.isidentifier() and _takes_input(call)


def may_fail_on_input(call: n.Call) -> bool:
    """Whether a call whose error is dropped is given the caller's own value. Building a request all but never fails."""
    return not call.name.startswith("New") and not _list_parameters(call).isdisjoint(map(n.dotted, call.args[-1:]))


def _may_be_unset(call: n.Call) -> bool:
    return not _SYSTEM_VARIABLES.fullmatch(call.args[0].text[1:-1])


def _searches_input(call: n.Call) -> bool:
    """Whether it searches what the caller gives, or an item of that. The author mostly knows the form of the rest."""
    inputs = _list_parameters(call)
    for loop in reversed([outer for outer in call.ancestors() if isinstance(outer, n.Loop)]):
        if loop.target and loop.iterable and any(name.id in inputs for name in loop.iterable.find(n.Name)):
            inputs |= {name.id for name in loop.target.find(n.Name)}
    return any(n.dotted(part).partition(".")[0] in inputs for part in (call.receiver, *call.args))


def _matches_input(call: n.Call) -> bool:
    """An object's own pattern is mostly the one by which it was chosen for this input."""
    return not (call.args[1:] and n.dotted(call.args[0]).startswith(("self.", "cls."))) and _searches_input(call)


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
    inputs = _list_parameters(call)
    return is_filtered and function is not None and any(name.id in inputs for name in function.body.find(n.Name))


def _selects_by_input(call: n.Call) -> bool:
    """Whether a query depends on the caller's values. Any other is mostly for a row that is known to be there."""
    queries = (query for query in call.find(n.Call) if not _ONE_ROW.search(call.text))
    keys = (key for query in queries for key in (*query.args, *query.keywords))
    return not _list_parameters(call).isdisjoint(name.id for key in keys for name in key.find(n.Name))


def _finds_by_input(call: n.Call) -> bool:
    """Whether the key is a parameter or a request's. A constant or an object's own list mostly has all the keys."""
    if not call.receiver or _OWN_LIST.search(call.receiver.text):
        return False
    keys = [read for read in call.args[0].walk() if not isinstance(read.parent, n.Attribute)]
    inputs = _list_parameters(call)
    return any(key in inputs or _REQUEST_VALUE.match(key) for key in map(n.dotted, keys))


_OWN_LIST = Pattern(r"^(Object\.\w+\()?(this\b|(?!Object\b)[A-Z])")
_REQUEST_VALUE = Pattern(r"(req|request|ctx)\.(params|query|body)\.")
_SELECT, _WHERE = Pattern(r"(?i)\bselect\s"), Pattern(r"(?i)\swhere\s")
_ONE_ROW = Pattern(r"(?i)\b(count|sum|min|max|avg|exists) *\(")
_SYSTEM_VARIABLES = Pattern(r"(?i)PATH|HOME|USER(NAME|PROFILE)?|(LOCAL)?APPDATA|TEMP|WINDIR|SYSTEMROOT|PROGRAM\w+")
# A form's fields are always there, unless the request was made by hand.
_REQUEST_TABLES = "(args|files|json|data|GET|META|headers|cookies|COOKIES|query_params|session)"
_QUERY = "(objects|query|filter|filter_by|order_by|scalars)"
_NO_MATCH = "when nothing matches"
_NO_KEY = "when the key is missing"
_NO_ROW = "when there is no such row"
_BY_DEFAULT = "as its default"
_UNSET = "when the variable is not set"
_LOGGING = r"(\w+\.)*_?(?i:s?log|logger|logging|console)\.(?i:debug|info|warn|warning|error|exception|print)(f|ln)?"

_BY_FAMILY = {
    "python": Nulls(
        failure="raises `AttributeError` or `TypeError`",
        calls=(
            NullableCall(Pattern(r"(os\.)?(getenv|environ\.get)\([sx]\)"), _UNSET, applies=_may_be_unset),
            NullableCall(
                Pattern(r"re\.(compile\(\)\.|Pattern\.)?(match|search|fullmatch)\([^(]*"),
                _NO_MATCH,
                applies=_matches_input,
            ),
            NullableCall(Pattern(rf".*\.{_QUERY}\b.*\.(first|last)\(\)"), _NO_ROW, applies=_selects_by_input),
            NullableCall(Pattern(r".*\.(one_or_none|scalar_one_or_none|find_one)\([^(]*"), _NO_ROW),
            NullableCall(Pattern(r".*\.fetchone\(\)"), _NO_ROW, applies=_may_select_nothing),
            NullableCall(Pattern(r"(.*\.(get|pop|getenv)|next)\([sx],n\)|getattr\(x,[sx],n\)"), _BY_DEFAULT),
            NullableCall(Pattern(r"(.*\.select_one|(bs4\..*|(.*\.)?soup|xml\.etree\..*)\.find)\([^(]*"), _NO_MATCH),
            NullableCall(Pattern(r"shutil\.which\([^(]*"), "when the program is not installed"),
            NullableCall(Pattern(r".*\.get\(s\)"), _NO_KEY, applies=_is_tested_elsewhere),
            NullableCall(Pattern(rf"(.*\.)?request\.{_REQUEST_TABLES}\.get\(s\)"), _NO_KEY),
            NullableCall(Pattern(r"(\w+\.)*([dD]ict|\w*Mapping)\.get\([sx]\)"), _NO_KEY, applies=_looks_up_input),
        ),
        list_operands=_list_python_operands,
        handlers=Pattern(r"(Base)?Exception|AttributeError|TypeError"),
        specific_handlers=Pattern(r"AttributeError|TypeError"),
        returning_calls=Pattern(rf"print|warnings\.warn|flash|{_LOGGING}"),
        returns_null_at_end=True,
    ),
    "java": Nulls(
        failure="throws `NullPointerException`",
        calls=(
            NullableCall(Pattern(r".*\.(orElse\(n|getOrDefault\([sx],n)\)"), _BY_DEFAULT),
            NullableCall(Pattern(r"System\.getenv\([sx]\)"), _UNSET, applies=_may_be_unset),
            NullableCall(Pattern(r"java\.util\.(\w+\.)?\w*Map\.get\([sx]\)"), _NO_KEY, applies=_looks_up_input),
            NullableCall(Pattern(r"java\.util\.Properties\.getProperty\([sx]\)"), _NO_KEY),
            NullableCall(Pattern(r"java\.util\.[\w.]*(Queue|Deque)\.(poll|peek)\(\)"), "when it is empty"),
            NullableCall(Pattern(r"java\.io\.File\.list(Files)?\([^(]*"), "when the folder cannot be read"),
            NullableCall(Pattern(r"java\.io\.BufferedReader\.readLine\(\)"), "at the end of the input"),
            NullableCall(Pattern(r".*\.HttpServletRequest\.get(Header|Parameter)\([sx]\)"), _NO_KEY),
        ),
        list_operands=_list_java_operands,
        handlers=Pattern(r"(NullPointer|Runtime)?Exception|Throwable"),
        specific_handlers=Pattern(r"NullPointerException"),
        returning_calls=Pattern(rf"System\.(out|err)\.print\w*|\w+\.(printStackTrace|sendError|setStatus)|{_LOGGING}"),
        nullable_annotations=Pattern(r"Nullable|CheckForNull"),
    ),
    "javascript": Nulls(
        failure="throws `TypeError`",
        calls=(
            NullableCall(Pattern(r".*\.(find|findLast)\(f\)"), _NO_MATCH, applies=_finds_by_input),
            NullableCall(Pattern(r"(.*\.match|RegExp\.exec)\(x\)"), _NO_MATCH, applies=_searches_input),
            NullableCall(Pattern(r".*\.(findOne|findByPk|findById|findUnique|findFirst)\([^(]*"), _NO_ROW),
            NullableCall(Pattern(r"(Weak)?Map\.get\([sx]\)"), _NO_KEY, applies=_looks_up_input),
            NullableCall(Pattern(r"(.*\.)?(local|session)Storage\.getItem\([sx]\)"), _NO_KEY),
            NullableCall(Pattern(r"(.*\.)?(headers|searchParams)\.get\([sx]\)"), _NO_KEY),
        ),
        list_operands=_list_javascript_operands,
        returning_calls=Pattern(rf"(res|response|reply)\..*|next|reject|resolve|{_LOGGING}"),
        returns_null_at_end=True,
        falsy_members=Pattern(
            r"length|to[A-Z]\w*|valueOf|constructor|trim\w*|pad(Start|End)|(starts|ends)With|replace(All)?|split|slice"
            r"|substr(ing)?|includes|(lastI|i)ndexOf|match(All)?|char(Code)?At|at|concat|repeat|localeCompare|normalize"
        ),
    ),
    "go": Nulls(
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
            NullableCall(Pattern(r".*\.Find(String)?Submatch\(x\)"), _NO_MATCH, applies=_searches_input),
        ),
        list_operands=_list_go_operands,
        returning_calls=Pattern(rf"fmt\.F?[pP]rint\w*|http\.(Error|NotFound)|\w+\.(JSON|WriteHeader)|{_LOGGING}"),
        result_type=Pattern(r"\*.*"),
        nullable_map=Pattern(r"map\[\w+\]\*.*"),
        returns_errors=True,
        failing_methods=Pattern(r"Error"),
        safe_methods=Pattern(r"Get[A-Z]\w*|String"),
    ),
}  # fmt: skip


def nulls_of(language: Language) -> Nulls:
    return _BY_FAMILY.get(language.family) or Nulls("fails")
