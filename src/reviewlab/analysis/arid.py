"""Arid code: what nobody would write a test for, such as logging. The word is from arXiv 2102.11378."""

from reviewlab.analysis.compare.checks import is_logging
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern

# Matched against a callee's text, without its arguments.
_REPORTING = Pattern(
    r"(?i)(^|\.)_?(s?log|\w*logger|get_?logger|metrics?|statsd|telemetry|tracer|span|sentry(_sdk)?)(\(\))?\.\w+"
    r"|(^|\.)_?(log_\w+|debug|trace|deprecat\w+|printStackTrace|sleep|set_?timeout)$"
    r"|(^|\.)std(err|out)\.(write|flush)$"
)
_ARGUMENTS = Pattern(r"\([^()]*\)")
_UNFINISHED = Pattern(
    r"(?i)NotImplemented|UnsupportedOperation|AssertionError|not implemented|unimplemented|unreachable"
)
_NEVER_UNDER_TEST = Pattern(
    r"""__name__ *== *["']__main__["']|["']__main__["'] *== *__name__|(\w+\.)?TYPE_CHECKING"""
    r"|require\.main *===? *module|import\.meta\.main"
)
_LOG_LEVEL = Pattern(r"(?i)\.is_?(enabled_?for|loggable|(trace|debug|info|warn|error)_?enabled)\(")
_DECLARATION = Pattern(
    r"(import|package|using|use|namespace|type_alias|type|interface|global|nonlocal|pass|empty|ambient|future_import"
    r"|import_from|debugger)_(statement|declaration|directive|clause)|ellipsis|\.\.\.|pass|;"
)
_FOR_DEBUGGING = ("__repr__", "__rich_repr__", "toString", "ToString", "GoString")
_WITH_NO_BODY = ("overload", "abstractmethod")


def is_arid(node: n.Node) -> bool:
    """Whether the node is arid, or is inside something that is."""
    return any(map(is_arid_itself, (node, *node.ancestors())))


def is_arid_itself(node: n.Node) -> bool:
    """Whether the node, with all that it holds, is arid. A compound statement is if all its statements are."""
    match node:
        case n.Call():
            return _is_reporting(node) or (node.name == "panic" and bool(_UNFINISHED.search(node.text)))
        case n.Unary(op="await" | "defer"):
            return is_arid_itself(node.operand)
        case n.Jump(kind="raise", value=n.Node() as error):
            return bool(_UNFINISHED.search(error.text))
        case n.Assert(condition=n.Literal(value=False)):
            return True
        case n.Block(parent=n.If() as branch) if node is branch.then and _is_never_taken(branch.condition):
            return True
        case n.If():
            return (_is_never_taken(node.condition) or _is_all_arid(node.then)) and _is_all_arid(node.otherwise)
        case n.Loop() if isinstance(node.parent, n.Block):
            return bool(node.body.statements) and _is_all_arid(node.body) and _is_all_arid(node.otherwise)
        case n.Function():
            is_stub = any(n.last_name(decorator) in _WITH_NO_BODY for decorator in node.decorators)
            return node.name in _FOR_DEBUGGING or (is_stub and len(node.body.statements) < 2) or _is_accessor(node)
        case n.Assign(value=None, op="="):
            return True
        case n.Literal(value=str(), parent=n.Block(parent=n.Function()) | None):  # a docstring
            return True
    return isinstance(node, n.Other) and isinstance(node.parent, n.Block | None) and _is_declaration(node)


def _is_declaration(node: n.Other) -> bool:
    return bool(_DECLARATION.fullmatch(node.grammar_type) or _DECLARATION.fullmatch(node.kind))


def _is_all_arid(block: n.Block | None) -> bool:
    return block is None or all(map(is_arid_itself, block.statements))


def _is_reporting(call: n.Call) -> bool:
    """Whether it logs, counts or waits. A call whose value is used, such as `math.log(x)`, does more."""
    user = call.parent.parent if isinstance(call.parent, n.Unary) else call.parent
    if not isinstance(user, n.Block | None) or any(isinstance(argument, n.Function) for argument in call.args):
        return False
    return is_logging(call) or bool(_REPORTING.search(_ARGUMENTS.sub(lambda _: "()", call.callee.text)))


def _is_never_taken(condition: n.Node) -> bool:
    """Whether it holds only for a script, a type checker or a log level."""
    is_log_level = isinstance(condition, n.Call) and _LOG_LEVEL.search(condition.text)
    return bool(is_log_level or _NEVER_UNDER_TEST.fullmatch(condition.text))


def _is_accessor(function: n.Function) -> bool:
    """Whether it only returns a field or a constant, or only stores its parameters in fields."""
    statements = [statement for statement in function.body.statements if not is_arid_itself(statement)]
    match statements:
        case [n.Jump(kind="return", value=value)]:
            return bool(function.name) and (value is None or isinstance(value, n.Literal) or bool(n.dotted(value)))
    names = function.parameter_names
    return all(
        isinstance(store, n.Assign) and store.op == "=" and n.dotted(store.target) and n.dotted(store.value) in names
        for store in statements
    )
