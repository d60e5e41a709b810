"""The library calls that can give null and the operations that fail on it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.syntax.lowering import field_text, parts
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


def list_parameters(node: n.Node) -> set[str]:
    functions = [outer for outer in node.ancestors() if isinstance(outer, n.Function) and outer.name]
    return {name for function in functions for name in function.parameter_names} - {"self", "cls"}


def _takes_input(call: n.Call) -> bool:
    """Whether the key or the table is the caller's. A key that the function works out is mostly known to be there."""
    parts = [call.receiver] if call.receiver and all(map(_is_a_key, call.args)) else call.args
    return not list_parameters(call).isdisjoint(name.id for part in parts for name in part.find(n.Name))


def looks_up_input(call: n.Call) -> bool:
    """Whether a function looks its input up in a table at hand. A private one knows its keys, or returns the miss."""
    function, table = call.enclosing(n.Function), n.dotted(call.receiver).removeprefix("self.")
    is_private = function and ("private" in function.modifiers or function.name.startswith(("_", "#")))
    return (not is_private or isinstance(call.parent, n.Jump)) and table.isidentifier() and _takes_input(call)


def may_fail_on_input(call: n.Call) -> bool:
    """Whether a call whose error is dropped is given the caller's own value. Building a request all but never fails."""
    return not call.name.startswith("New") and not list_parameters(call).isdisjoint(map(n.dotted, call.args[-1:]))


def may_be_unset(call: n.Call) -> bool:
    return not _SYSTEM_VARIABLES.fullmatch(call.args[0].text[1:-1])


def searches_input(call: n.Call) -> bool:
    """Whether it searches what the caller gives, or an item of that. The author mostly knows the form of the rest."""
    inputs = list_parameters(call)
    for loop in reversed([outer for outer in call.ancestors() if isinstance(outer, n.Loop)]):
        if loop.target and loop.iterable and any(name.id in inputs for name in loop.iterable.find(n.Name)):
            inputs |= {name.id for name in loop.target.find(n.Name)}
    return any(n.dotted(part).partition(".")[0] in inputs for part in (call.receiver, *call.args))


_SYSTEM_VARIABLES = Pattern(r"(?i)PATH|HOME|USER(NAME|PROFILE)?|(LOCAL)?APPDATA|TEMP|WINDIR|SYSTEMROOT|PROGRAM\w+")
NO_MATCH = "when nothing matches"
NO_KEY = "when the key is missing"
NO_ROW = "when there is no such row"
BY_DEFAULT = "as its default"
UNSET = "when the variable is not set"
LOGGING = r"(\w+\.)*_?(?i:s?log|logger|logging|console)\.(?i:debug|info|warn|warning|error|exception|print)(f|ln)?"


def nulls_of(language: Language) -> Nulls:
    return language.load("nulls") or Nulls("fails")
