"""Functions that are handed to a library: what it calls them with, and what becomes of their results."""

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import access_paths, containers, guards, handlers, interprocedural
from reviewlab.analysis.taint.frame import Frame, Invocation
from reviewlab.analysis.taint.values import UNKNOWN, Closure, Value, join_all, sequence

SETTLE = "Promise.settle"  # the name of the function that a promise's executor is given

_MAPPING = {
    "map",
    "flatMap",
    "then",
    "thenApply",
    "thenCompose",
    "flatMapMany",
    "mapToObj",
    "Map",
    "computed",
    "useMemo",
}
_SELECTING = {"filter", "find", "Filter"}
_VISITING = {"forEach", "each", "some", "every", "ifPresent", "peek", "thenAccept", "subscribe", "doOnNext", "reduce"}
_ERRORS = {"err", "error", "_"}


def apply_to_elements(frame: Frame, call: Invocation) -> Value | None:
    """The result of a call such as `map`, `filter` or `then`; None for any other."""
    name = call.node.name
    if name not in _MAPPING | _SELECTING | _VISITING or not call.args:
        return None
    subject = next((value for value in (call.receiver, *call.args) if value.all_taints), call.receiver)
    at = next((at for at, value in enumerate(call.args) if value is not subject), 0)
    callback = _find_callback(frame, call.node.args[at], call.args[at], is_needed=bool(subject.all_taints))
    element = containers.pick_element(subject) if subject.shape == "list" else subject
    if not callback:
        return _apply_unread(frame, subject, call.args[at]) if name in _MAPPING and subject.all_taints else None
    given = [call.args[-1] if len(call.args) > 1 else UNKNOWN, element] if name == "reduce" else [element]
    given = [UNKNOWN, element] if "jQuery.each" in call.names else given
    inner = interprocedural.run(frame, call._replace(args=given, keywords={}, is_callback=True), callback)
    if name in _SELECTING:
        result = _select(inner, element)
    elif name in _MAPPING or name == "reduce":
        result = join_all(value for _, value in inner.returned)
    else:
        return UNKNOWN
    return containers.repeat(result) if subject.shape == "list" and name not in ("find", "reduce") else result


def _apply_unread(frame: Frame, subject: Value, function: Value) -> Value:
    sanitisers = frame.run.models.sanitisers.find(function.names)
    if not sanitisers:
        return subject if frame.run.models.passes.find(function.names) else subject.mark_uncertain("it is converted")
    return subject.sanitise(sanitisers[0].kinds) if sanitisers[0].kinds else subject.untaint()


def _select(inner: Frame, element: Value) -> Value:
    """An element, as it is where the predicate in `inner` has held."""
    guards.assume_result(inner, holds=True)
    parameter = next(iter(inner.function.parameters), None)
    source = parameter and inner.support.find_pattern(parameter.source)
    if source and isinstance(pattern := inner.file.lower(source), n.Collection) and element.items:
        known = [inner.variables.get(item.text) for item in pattern.items]
        return sequence(known[at] or item if at < len(known) else item for at, item in enumerate(element.items))
    return inner.variables.get(parameter.name, element) if parameter else element


def run_callbacks(frame: Frame, call: Invocation, result: Value) -> Value:
    """Runs the functions that an unread call is given. They get what it would return, as callbacks do."""
    is_promise = call.node.is_new and call.node.name == "Promise"
    settled = len(frame.run.settled)
    given = Value(names=(SETTLE,)) if is_promise else result
    # At the top of a file, each callback is an entry point with a budget of its own.
    if not (given.all_taints or frame.caller or frame.function.name or frame.function.parameters):
        return result
    for node, value in zip(call.node.args, call.args, strict=True):
        callback = _find_callback(frame, node, value, is_needed=bool(given.all_taints))
        function = callback and callback.signature.function
        if callback and function and not (callback.outer and handlers.find_handler(callback.outer, function)):
            names = (parameter.name for parameter in callback.signature.parameters)
            args = [UNKNOWN if name in _ERRORS or (is_promise and at) else given for at, name in enumerate(names)]
            interprocedural.run(frame, call._replace(args=args, keywords={}, is_callback=True), callback)
    return join_all(frame.run.settled[settled:]) if is_promise else result


def _find_callback(frame: Frame, node: n.Node, value: Value, *, is_needed: bool) -> Closure | None:
    """The function that an argument is. One that is only named is looked for if it `is_needed`."""
    callback = value.function
    if not callback and is_needed and not value.all_taints and (symbol := access_paths.find_function(frame, node)):
        callback = Closure(symbol.signatures[-1])
    return callback if callback and interprocedural.can_call(frame, callback) else None
