"""What a call returns, and what it does to the objects that it is given."""

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import access_paths, containers, entities, guards, helpers, sinks, words
from reviewlab.analysis.taint.constants import fold_string
from reviewlab.analysis.taint.expressions import formatted, from_request
from reviewlab.analysis.taint.frame import Frame, Invocation
from reviewlab.analysis.taint.models import name_set
from reviewlab.analysis.taint.values import HOLE, UNKNOWN, Value, concatenation, derived, extended, source

_NEVER_RETURN = name_set(["abort", "sys.exit", "System.exit"])
_FILL_ARGUMENT = {"read", "readFully", "readinto", "nextBytes"}
_KEEP_TEXT = {"str", "toString", "valueOf", "getvalue", "strip", "trim", "encode", "decode", "dedent"}
_MAKE_TEXT = {"hex", "hexdigest", "toHexString", "encodeToString", "String"}
_NORMALISE = {
    "resolve", "realpath", "abspath", "normpath", "normalize", "toRealPath", "getCanonicalPath", "getCanonicalFile",
}  # fmt: skip


def evaluate(frame: Frame, node: n.Call) -> Value:
    callee = _callee(frame, node)
    args = [frame.evaluate(arg) for arg in node.args]
    keywords = {keyword.name: frame.evaluate(keyword.value) for keyword in node.keywords}
    names = extended(callee.names, node.name) if node.receiver else callee.names
    call = Invocation(node, names, callee if node.receiver else UNKNOWN, args, keywords)
    frame.run.calls.append(call)
    frame.defer(node.members)
    is_sink = sinks.check_call(frame, call)
    value = _listed(frame, call) or helpers.follow(frame, call, None if node.receiver else callee.function)
    if value:
        return value
    if _NEVER_RETURN.find(names) and (not node.receiver or node.name == "exit" or "flask.abort" in names):
        frame.is_reachable = False
    entities.configure(frame, call)
    return Value(names=names) if is_sink else _on_container(frame, call) or _outside(frame, call)


def _callee(frame: Frame, node: n.Call) -> Value:
    """The receiver of a method, and otherwise the function itself."""
    if node.receiver:
        return frame.evaluate(node.receiver)
    if not isinstance(node.callee, n.Name):
        return frame.evaluate(node.callee)
    if not frame.semantics.first_class_functions:
        return Value(names=(frame.run.scope.type_name(node.name),))
    return access_paths.look_up(frame, node.name)


def _listed(frame: Frame, call: Invocation) -> Value | None:
    """The result of a call that is known as a source or a sanitiser."""
    knowledge = frame.run.knowledge
    if knowledge.sources.find(call.names):
        return from_request(call.node).named(*call.names)
    if knowledge.predictable.find(call.names):
        made = source("random", call.node, "A predictable generator is used here")
        return made.plus(derived(call.inputs).taints).named(*call.names)
    operands = [call.receiver, *call.args] if call.node.receiver else call.args
    if folded := fold_string(call.node.name, operands):
        return folded
    if sanitisers := knowledge.sanitisers.find(call.names):
        value = _result(call, derived([call.receiver, *call.inputs]))
        return (
            value.cleared(k for sanitiser in sanitisers for k in sanitiser.kinds)
            if all(sanitiser.kinds for sanitiser in sanitisers)
            else value.trusted()
        )
    converter = call.keywords.get("type", UNKNOWN)
    return UNKNOWN if converter.names and knowledge.sanitisers.find(converter.names) else None


def _on_container(frame: Frame, call: Invocation) -> Value | None:
    if made := next(
        filter(None, (containers.created(name, call.args, call.keywords) for name in call.names[:1])), None
    ):
        return made
    target = call.node.receiver
    if not target or not (outcome := containers.apply(call.receiver, call.node.name, call.args)):
        return None
    after, result = outcome
    while isinstance(target, n.Call) and target.name in ("append", "insert"):
        target = target.receiver
    if target and after is not call.receiver:
        step = f"It is added to `{n.dotted(target)}`"
        access_paths.store(frame, target, after.through(call.node, step) if derived(call.args).taints else after)
    return result


def _outside(frame: Frame, call: Invocation) -> Value:
    """A call to code that is not in this file."""
    name, knowledge = call.node.name, frame.run.knowledge
    own = Value(call.receiver.all_taints if call.receiver.shape else call.receiver.taints)
    if own.taints and name in _FILL_ARGUMENT and call.args:
        access_paths.store(frame, call.node.args[0], call.args[0].flat().plus(own.taints))
    if name in ("format", "formatted", "format_map") and (template := _template(call)):
        return formatted(template, call.inputs)
    given = derived(call.inputs)
    if knowledge.passes.find(call.names) or call.receiver.text is not None:
        return _passed(frame, call, derived([own, given]))
    if (kinds := words.sanitised_kinds(name)) is not None:
        value = derived([own, given.doubted(f"`{name}` may make it safe")])
        return _result(call, value.cleared(kinds) if kinds else value.trusted())
    if any(taint.origin == "wrapper" for taint in own.taints) and call.args and call.args[0].text:
        doubt = f"`{name}` is only assumed to return request data"
        return source("request", call.node, "This reads from an object that was built from the request", doubt)
    if any(knowledge.requests.find(value.names) for value in call.inputs):
        return _result(call, source("wrapper", call.node, ""))
    if call.node.receiver and not call.node.constructs and words.looks_up(name):
        return _result(call, derived([own, *call.args[1:2]]) if name == "get" and own.taints else own)
    value = derived([own, given.doubted(f"`{name}` may make it safe")])
    return _result(call, value).plus(entities.enabled_by(frame, call))


def _template(call: Invocation) -> Value | None:
    if call.receiver.text is not None:
        return call.receiver
    return next((arg for arg in call.args[:2] if arg.text is not None), None)


def _passed(frame: Frame, call: Invocation, value: Value) -> Value:
    name, args = call.node.name, call.args
    if name == "join" and call.receiver.text is not None and args:
        return (
            concatenation([*(args[0].items[:1] or [UNKNOWN]), call.receiver, *args[0].items[1:]])
            .variable()
            .plus(value.taints)
        )
    if name == "concat":
        return concatenation([call.receiver, *args])
    if name in ("replace", "replaceAll", "sub") and len(args) > 1:
        value = _without(value, call)
    if name in _NORMALISE and not (frame.libraries.resolve_joins_paths and args and name == "resolve"):
        value = value.cleared([guards.NORMALISED])
    # A path's methods mostly give a path again.
    return _result(call, value).named(*call.receiver.names[:2])


def _without(value: Value, call: Invocation) -> Value:
    """What is left once a replacement has taken some text out."""
    removed = call.args[0].constant
    if call.node.name != "replace" and not _kinds_left_safe(removed):
        is_allow_list = isinstance(removed, str) and removed.startswith(("[^", "\\W", "\\D"))
        return value.trusted() if is_allow_list else value.doubted(f"`{call.node.name}` may make it safe")
    return value.cleared(_kinds_left_safe(removed))


def _kinds_left_safe(removed: object) -> tuple[str, ...]:
    # Taking `../` out of `....//` puts one together again.
    return () if removed in ("../", "/..") else guards.kinds_safe_without(removed)


def _result(call: Invocation, value: Value) -> Value:
    name, text = call.node.name, None
    if name in _KEEP_TEXT:
        text = next((value.text for value in (call.receiver, *call.args[:1]) if value.text is not None), HOLE)
    elif name in _MAKE_TEXT or (call.receiver.text is not None and "split" not in name):
        text = HOLE
    return value._replace(names=call.names, text=text)
