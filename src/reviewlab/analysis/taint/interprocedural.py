"""Interprocedural analysis: follows a call into a function of the same file."""

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import access_paths
from reviewlab.analysis.taint.frame import Frame, Invocation, LocalFunction
from reviewlab.analysis.taint.models import find_sanitised_kinds
from reviewlab.analysis.taint.values import UNKNOWN, Value, derive, join_all, sequence

_FUEL_PER_CALL = 20


def follow(frame: Frame, call: Invocation, closure: n.Function | None) -> Value | None:
    """What the call returns, or None where it cannot be followed."""
    class_name = frame.run.scope.class_named(call.names)
    if class_name and (call.node.is_new or frame.semantics.callable_classes):
        return _construct(frame, call, class_name)
    callee = LocalFunction(closure, frame.owner) if closure else _resolve(frame, call)
    if not callee or not frame.can_enter(callee.function):
        return None
    instance = call.receiver if call.node.receiver else frame.variables.get("self", UNKNOWN)
    inner = _enter(frame, call, callee, instance, is_closure=closure is not None)
    if callee.owner and "self" in inner.variables and not closure:
        _write_back(frame, n.dotted(call.node.receiver) if call.node.receiver else "self", inner.variables["self"])
    result = join_all(value.add_step(node, f"`{call.node.name}` returns it") for node, value in inner.returned)
    # Escaping one character at a time is more than can be followed, so there the name is trusted.
    if (kinds := find_sanitised_kinds(call.node.name)) is not None and any(callee.function.find(n.Loop)):
        result = result.sanitise(kinds) if kinds else result.untaint()
    return access_paths.apply_type(frame, result, callee.function.returns).add_names(*call.names[:1])


def _resolve(frame: Frame, call: Invocation) -> LocalFunction | None:
    scope, node = frame.run.scope, call.node
    if not node.receiver:
        is_shadowed = frame.semantics.first_class_functions and node.name in frame.variables
        owner = frame.owner if frame.semantics.implicit_this else ""
        return None if is_shadowed else scope.find_function(node.name, owner, len(node.args))
    class_name = scope.class_named(call.receiver.names)
    return scope.find_function(node.name, class_name, len(node.args)) if class_name else None


def _construct(frame: Frame, call: Invocation, class_name: str) -> Value:
    scope = frame.run.scope
    instance = Value(names=(class_name,))
    callee = scope.find_function(frame.semantics.constructor or call.node.name, class_name, len(call.args))
    if callee and frame.can_enter(callee.function):
        return _enter(frame, call, callee, instance).variables.get("self", instance)
    return instance.add_taints(derive(call.inputs).mark_uncertain(f"`{call.node.name}` may check it").taints)


def _enter(frame: Frame, call: Invocation, callee: LocalFunction, instance: Value, is_closure: bool = False) -> Frame:
    function = callee.function
    inner = Frame(frame.run, function, callee.owner, (*frame.callers, frame.function))
    frame.run.fuel -= _FUEL_PER_CALL
    parameters = function.parameters
    if is_closure:
        inner.variables = dict(frame.variables)
    elif callee.owner:
        inner.variables["self"] = instance.add_names(callee.owner)
        if frame.semantics.explicit_self and "staticmethod" not in map(n.last_name, function.decorators):
            inner.variables |= {parameter.name: inner.variables["self"] for parameter in parameters[:1]}
            parameters = parameters[1:]
    for at, parameter in enumerate(parameters):
        value = _select_argument(inner, call, parameter, at).add_step(call.node, f"It is passed to `{call.node.name}`")
        value = value if value.names else value.add_names(parameter.name)
        inner.bind(parameter.name, access_paths.apply_type(inner, value, parameter.type))
    inner.evaluate(function.body)
    inner.resume(inner.fork() + inner.exits["return"])
    if inner.is_reachable:
        _propagate_to_caller(frame, inner, call, parameters)
    return inner


def _select_argument(inner: Frame, call: Invocation, parameter: n.Parameter, at: int) -> Value:
    if parameter.kind == "rest":
        return sequence(call.args[at:])
    if parameter.kind == "options":
        return derive(call.keywords.values())
    if at < len(call.args) and parameter.kind != "keyword":
        return call.args[at]
    return call.keywords.get(parameter.name) or inner.evaluate(parameter.default).widen()


def _propagate_to_caller(frame: Frame, inner: Frame, call: Invocation, parameters: list[n.Parameter]) -> None:
    """Gives the caller what the callee added to an argument, or proved about it."""
    pairs = zip(call.node.args, call.args, parameters, strict=False)
    for argument, before, parameter in pairs:
        after = inner.variables.get(parameter.name, UNKNOWN)
        if parameter.kind == "rest" or _summarise_taints(before) == _summarise_taints(after):
            continue
        if all(n.dotted(assign.target) != parameter.name for assign in inner.function.find(n.Assign)):
            _write_back(frame, n.dotted(argument), after)


def _summarise_taints(value: Value) -> set[object]:
    return {(taint.source, taint.cleared, taint.uncertainty) for taint in value.all_taints}


def _write_back(frame: Frame, name: str, value: Value) -> None:
    if name in frame.variables:
        frame.bind(name, value)
