"""What a call returns, and what it does to the objects that it is given."""

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import access_paths, containers, guards, interprocedural, sinks
from reviewlab.analysis.taint.expressions import apply_format, fold_string, from_request
from reviewlab.analysis.taint.frame import Frame, Invocation
from reviewlab.analysis.taint.models import find_presumption, is_secret, looks_up, make_name_set
from reviewlab.analysis.taint.values import (
    HOLE,
    UNKNOWN,
    Presumption,
    Value,
    concatenate,
    derive,
    extend_names,
    make_source,
)

_NEVER_RETURN = make_name_set(["abort", "sys.exit", "System.exit"])
_FILL_ARGUMENT = {"read", "readFully", "readinto", "nextBytes"}
_KEEP_TEXT = {"str", "toString", "valueOf", "getvalue", "strip", "trim", "encode", "decode", "dedent"}
_MAKE_TEXT = {"hex", "hexdigest", "toHexString", "encodeToString", "String"}
_NORMALISE = {
    "resolve", "realpath", "abspath", "normpath", "normalize", "toRealPath", "getCanonicalPath", "getCanonicalFile",
}  # fmt: skip


def evaluate(frame: Frame, node: n.Call) -> Value:
    callee = _evaluate_callee(frame, node)
    args = [frame.evaluate(arg) for arg in node.args]
    keywords = {keyword.name: frame.evaluate(keyword.value) for keyword in node.keywords}
    names = extend_names(callee.names, node.name) if node.receiver else callee.names
    call = Invocation(node, names, callee if node.receiver else UNKNOWN, args, keywords)
    frame.run.calls += [] if frame.site else [call]
    frame.defer(node.members)
    is_sink = sinks.check_call(frame, call)
    closure = None if node.receiver else callee.function
    if value := _call_modelled(frame, call) or interprocedural.follow(frame, call, closure, is_sink=is_sink):
        return value
    if _NEVER_RETURN.find(names) and (not node.receiver or node.name == "exit" or "flask.abort" in names):
        frame.is_reachable = False
    sinks.configure_parser(frame, call)
    return Value(names=names) if is_sink else _call_container_method(frame, call) or _call_external(frame, call)


def _evaluate_callee(frame: Frame, node: n.Call) -> Value:
    """The receiver of a method, and otherwise the function itself."""
    if node.receiver:
        return frame.evaluate(node.receiver)
    if not isinstance(node.callee, n.Name):
        return frame.evaluate(node.callee)
    if not frame.semantics.first_class_functions:
        return Value(names=(frame.spellings.type_name(node.name),))
    return access_paths.look_up(frame, node.callee)


def _call_modelled(frame: Frame, call: Invocation) -> Value | None:
    """The result of a call that is known as a source or a sanitiser."""
    models = frame.run.models
    if models.sources.find(call.names):
        return from_request(call.node).add_names(*call.names)
    if models.predictable.find(call.names) and not _picks_a_secret(call.node):
        made = make_source("random", call.node, "A predictable generator is used here")
        return made.add_taints(derive(call.inputs).taints).add_names(*call.names)
    operands = [call.receiver, *call.args] if call.node.receiver else call.args
    if folded := fold_string(call.node.name, operands):
        return folded
    if (sanitisers := models.sanitisers.find(call.names)) and not _only_shares_a_name(frame, call):
        value = _make_result(call, derive([call.receiver, *call.inputs]))
        kinds = [kind for sanitiser in sanitisers for kind in sanitiser.kinds]
        return value.sanitise(kinds) if all(sanitiser.kinds for sanitiser in sanitisers) else value.untaint()
    converter = call.keywords.get("type", UNKNOWN)
    return UNKNOWN if converter.names and models.sanitisers.find(converter.names) else None


def _picks_a_secret(call: n.Call) -> bool:
    """Whether it chooses one of several existing secrets, as in `api_key = choice(keys)`, and so makes none."""
    assign = call.parent
    if call.name != "choice" or not isinstance(assign, n.Assign) or assign.op != "=":
        return False
    return is_secret(n.last_name(assign.target), holds_text=False)


def _only_shares_a_name(frame: Frame, call: Invocation) -> bool:
    """Whether a call that is named like a library's sanitiser is the project's own, or a `find` on no text."""
    if not any(value.all_taints for value in call.inputs) or frame.run.models.own_sanitisers.find(call.names):
        return False
    is_lookup = call.node.name == "find" and call.receiver.text is None and not call.receiver.all_taints
    return is_lookup or interprocedural.resolve(frame, call.node, call.receiver) is not None


def _call_container_method(frame: Frame, call: Invocation) -> Value | None:
    if call.names and (made := containers.create(call.names[0], call.args, call.keywords)):
        return made
    target = call.node.receiver
    if not target or not (outcome := containers.apply(call.receiver, call.node.name, call.args)):
        return None
    after, result = outcome
    while isinstance(target, n.Call) and target.name in ("append", "insert"):
        target = target.receiver
    if target and after is not call.receiver:
        step = f"It is added to `{n.dotted(target)}`"
        access_paths.store(frame, target, after.add_step(call.node, step) if derive(call.args).taints else after)
    return result


def _call_external(frame: Frame, call: Invocation) -> Value:
    """The result of a call to code that could not be read."""
    name, models = call.node.name, frame.run.models
    own = Value(call.receiver.all_taints if call.receiver.shape else call.receiver.taints)
    if own.taints and name in _FILL_ARGUMENT and call.args:
        access_paths.store(frame, call.node.args[0], call.args[0].flatten().add_taints(own.taints))
    if name in ("format", "formatted", "format_map") and (template := _find_template(call)):
        return apply_format(template, call.inputs)
    given = derive(call.inputs)
    if models.passes.find(call.names) or call.receiver.text is not None:
        return _propagate(frame, call, derive([own, given]))
    # A random option, such as a delay or a form's field, does not make the result predictable.
    options = (taint for value in call.keywords.values() for taint in value.all_taints if taint.origin != "random")
    doubtful = derive(call.args).add_taints(options).mark_uncertain(f"`{name}` may make it safe")
    if presumption := find_presumption(name):
        return _make_result(call, derive([own, doubtful]).presume(presumption))
    if call.node.receiver and not call.node.is_new and looks_up(name):
        default = call.args[1:2] if name == "get" and own.taints else []
        # Its arguments only choose what comes back.
        keys = Value(tuple(taint for taint in doubtful.taints if taint.origin == "request"))
        return _make_result(call, derive([own, *default, keys.presume(Presumption("lookup", name))]))
    return _make_result(call, derive([own, doubtful])).add_taints(sinks.mark_parser(frame, call))


def _find_template(call: Invocation) -> Value | None:
    if call.receiver.text is not None:
        return call.receiver
    return next((arg for arg in call.args[:2] if arg.text is not None), None)


def _propagate(frame: Frame, call: Invocation, value: Value) -> Value:
    name, args = call.node.name, call.args
    if name == "join" and call.receiver.text is not None and args:
        first, *rest = args[0].items or [UNKNOWN]
        return concatenate([first, call.receiver, *rest]).widen().add_taints(value.taints)
    if name == "concat":
        return concatenate([call.receiver, *args])
    if name in ("replace", "replaceAll", "sub") and len(args) > 1:
        value = _apply_replacement(value, call)
    if name in _NORMALISE and not (frame.libraries.resolve_joins_paths and args and name == "resolve"):
        value = value.sanitise([guards.NORMALISED])
    # A path's methods mostly give a path again.
    return _make_result(call, value).add_names(*call.receiver.names[:2])


def _apply_replacement(value: Value, call: Invocation) -> Value:
    """What is left once a replacement has taken some text out."""
    removed = call.args[0].constant
    if removed is None and not call.args[0].is_untrusted:
        return value.mark_uncertain(f"`{call.node.name}` may make it safe")
    if call.node.name != "replace" and not _kinds_left_safe(removed):
        is_allow_list = isinstance(removed, str) and removed.startswith(("[^", "\\W", "\\D"))
        return value.untaint() if is_allow_list else value.mark_uncertain(f"`{call.node.name}` may make it safe")
    return value.sanitise(_kinds_left_safe(removed))


def _kinds_left_safe(removed: object) -> tuple[str, ...]:
    # Taking `../` out of `....//` puts one together again.
    return () if removed in ("../", "/..") else guards.kinds_safe_without(removed)


def _make_result(call: Invocation, value: Value) -> Value:
    name, text = call.node.name, None
    if name in _KEEP_TEXT:
        text = next((value.text for value in (call.receiver, *call.args[:1]) if value.text is not None), HOLE)
    elif name in _MAKE_TEXT or (call.receiver.text is not None and "split" not in name):
        text = HOLE
    return value._replace(names=call.names, text=text)
