"""Tells the mutants that nobody should write a test to kill."""

from collections.abc import Iterator

from reviewlab.analysis.arid import is_arid_itself
from reviewlab.analysis.mutation import deletions, operators
from reviewlab.analysis.mutation.context import MutationContext, Rewrite, is_empty
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_statement, is_tested
from reviewlab.core.patterns import Pattern
from reviewlab.core.text import split_words

_TUNING = frozenset({
    "timeout", "deadline", "sleep", "delay", "backoff", "jitter", "elapsed", "monotonic", "random", "epsilon",
    "cache", "cached", "caches", "memo", "capacity", "cap", "grow", "reserve", "pool", "debug", "verbose",
})  # fmt: skip
_HOUSEKEEPING = frozenset({
    "close", "flush", "fsync", "lock", "unlock", "rlock", "runlock", "acquire", "release", "dispose", "wait",
    "shutdown",
})  # fmt: skip
# Options that matter only in a crash, a race or a misuse.
_SAFEGUARDS = ("strict", "flush", "daemon", "copy", "exist_ok", "missing_ok", "ignore_errors")
_PLATFORM = Pattern(
    r"sys\.(platform|version_info)|os\.name|platform\.\w+|process\.(platform|versions?)|runtime\.GO(OS|ARCH)"
    r"|(\w+\.)?_?(IS_)?(WIN|WINDOWS|CYGWIN|LINUX|MACOS|PYPY|PY\d+)"
)
_CLOCKS = ("now", "utcnow", "time", "perf_counter", "currentTimeMillis", "nanoTime", "Since")
_CONSTRUCTORS = ("__init__", "constructor")
_UNCHECKED_FUNCTIONS = ("hashCode", "__hash__", "__del__")


def is_off_limits(node: n.Node) -> bool:
    """Whether nothing in the node is worth mutating."""
    if is_arid_itself(node):
        return True
    if isinstance(node, n.Function):
        return node.name in _UNCHECKED_FUNCTIONS
    if isinstance(node, n.Call | n.Assign) and _is_message(node):
        return True
    is_case = isinstance(node.parent, n.SwitchCase) and node is not node.parent.body
    is_raise = isinstance(node, n.Jump) and node.kind == "raise"
    return is_case or is_raise or isinstance(node, n.Assert | n.Template)


def _is_message(node: n.Call | n.Assign) -> bool:
    if isinstance(node, n.Call):
        return node.name.endswith(("Error", "Errorf", "Exception")) and node.name[0].isupper()
    return isinstance(node.target, n.Name) and split_words(node.target.id)[-1:] in (["msg"], ["message"])


def is_unproductive(operator: object, node: n.Node, rewrite: Rewrite, context: MutationContext) -> bool:
    if _is_tuning(node, rewrite) or _depends_on_the_platform(node):
        return True
    if operator is operators.boundary_shifted:
        return any(isinstance(side, n.Call) and side.name in _CLOCKS for side in node.children)  # one instant
    if operator is deletions.statement_removed:
        return _is_housekeeping(node, context.function)
    return operator is operators.boolean_flipped and _is_safeguard(node.parent)


def _is_tuning(node: n.Node, rewrite: Rewrite) -> bool:
    """Whether the code, or the argument or variable that it goes to, is about time, caches or capacity."""
    names = list(_list_names(rewrite.shown))
    statement = find_statement(node)
    for outer in node.ancestors() if node is not statement else ():
        if isinstance(outer, n.Keyword):
            names.append(outer.name)
        elif isinstance(outer, n.Call):
            names.append(n.dotted(outer.callee))
        elif isinstance(outer, n.Assign):
            names += _list_names(outer.target)
        if outer is statement:
            break
    return any(not _TUNING.isdisjoint(split_words(name)) for name in names)


def _list_names(node: n.Node) -> Iterator[str]:
    for part in node.walk():
        if isinstance(part, n.Name | n.Attribute):
            yield n.last_name(part)


def _depends_on_the_platform(node: n.Node) -> bool:
    """Whether it is part of a condition on the operating system or the runtime, which one run cannot vary."""
    while isinstance(node.parent, n.Operation | n.Unary):
        node = node.parent
    is_condition = is_tested(node) or isinstance(node, n.Operation | n.Conditional)
    return is_condition and any(_PLATFORM.fullmatch(n.dotted(part)) for part in node.walk())


def _is_safeguard(argument: n.Node | None) -> bool:
    return isinstance(argument, n.Keyword) and argument.name in _SAFEGUARDS


def _is_housekeeping(statement: n.Node, function: n.Function) -> bool:
    """Whether it releases something, keeps a base class or a private flag up to date, or stores a plain default."""
    if isinstance(statement, n.Assign):
        value, is_private = statement.value, n.last_name(statement.target).startswith(("_", "#"))
        is_flag = is_private and statement.op == "=" and isinstance(value, n.Literal)
        is_plain_field = function.name in _CONSTRUCTORS and n.dotted(value) in function.parameter_names
        return is_flag or is_plain_field or is_empty(value)
    call = next(statement.find(n.Call))
    is_for_a_base = call.text.startswith("super") or call.name.endswith("__")
    return is_for_a_base or not _HOUSEKEEPING.isdisjoint(split_words(call.name))
