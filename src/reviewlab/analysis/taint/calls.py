"""What a call returns, and what it does to the objects that it is given."""

from functools import partial, reduce

from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import Variable
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import (
    access_paths,
    callbacks,
    containers,
    dispatch,
    guards,
    interprocedural,
    sinks,
    strings,
    templates,
    xml,
)
from reviewlab.analysis.taint.expressions import fold_string
from reviewlab.analysis.taint.frame import Frame, Invocation, spell
from reviewlab.analysis.taint.hints import is_secret, looks_up
from reviewlab.analysis.taint.sources import mark_password, read_source
from reviewlab.analysis.taint.types import read_input_field
from reviewlab.analysis.taint.values import (
    MADE_SAFE,
    UNKNOWN,
    Presumption,
    Value,
    constant,
    derive,
    extend_names,
    make_source,
    sequence,
)

_LOADERS = ("require", "import")


def evaluate(frame: Frame, node: n.Call) -> Value:
    if node.callee.text in _LOADERS and node.args and isinstance(module := node.args[0], n.Literal):
        return Value(names=frame.run.models.add_aliases((spell(str(module.value)),)))
    callee = _evaluate_callee(frame, node)
    args = [frame.evaluate(arg) for arg in node.args]
    keywords = {keyword.name: frame.evaluate(keyword.value) for keyword in node.keywords}
    names = extend_names(callee.names, node.name) if node.receiver else callee.names
    call = _resolve_names(frame, Invocation(node, names, callee if node.receiver else UNKNOWN, args, keywords))
    for member in node.members:
        frame.evaluate(member)
    if node.args and node.args[0].end_offset == node.end_offset and not node.is_new and node.text.endswith("`"):
        return Value(names=call.names)  # a tagged template, whose tag gets the values apart from the text
    is_sink = sinks.check_call(frame, call)
    templates.check_call(frame, call)
    closure = callee.entries.get((node.name,), UNKNOWN).function if node.receiver else callee.function
    if not (value := _call_modelled(frame, call)):
        closure = closure or interprocedural.find_member(frame, call)
        if value := interprocedural.follow(frame, call, closure, is_sink=is_sink):
            return value
        if not is_sink and (value := callbacks.apply_to_elements(frame, call)):
            return value
        value = Value(names=call.names) if is_sink else _call_container(frame, call) or _call_external(frame, call)
        _apply_effects(frame, call)
    value = _decode(frame, call, strings.take_last_part(node.receiver, value) if node.name in ("pop", "at") else value)
    _fill_arguments(frame, call, value)
    key = args[0].constant if args else node.name.removeprefix("get")
    return callbacks.run_callbacks(frame, call, mark_password(frame, node, key, value))


def _evaluate_callee(frame: Frame, node: n.Call) -> Value:
    """The receiver of a method, and otherwise the function itself."""
    if node.receiver:
        return frame.evaluate(node.receiver)
    if not isinstance(node.callee, n.Name):
        return frame.evaluate(node.callee)
    if not frame.semantics.first_class_functions:
        return Value(names=(frame.spellings.type_name(node.name),))
    return access_paths.look_up(frame, node.callee)


def _resolve_names(frame: Frame, call: Invocation) -> Invocation:
    """The call with all its names. Where input is at stake, the symbol layer may know the receiver's type."""
    names, models = call.names, frame.run.models
    if not call.receiver.taints and any(value.all_taints for value in call.inputs):
        callee = frame.file.callee(call.node)
        names += models.expand(spell(callee.external_name)) if callee.external_name else ()
        if isinstance(callee, Variable) and isinstance(callee.value, n.Call):  # as in `run = promisify(exec)`
            names += access_paths.evaluate_binding(frame, callee, callee.bindings[0], call.node).names
    return call._replace(names=models.add_aliases((*models.aliases.find([f"{call.node.name}()"]), *names)))


def _call_modelled(frame: Frame, call: Invocation) -> Value | None:
    """The result of a call that is known as a source or a sanitiser."""
    models = frame.run.models
    if source := read_source(frame, call.node, call.names, next(iter(call.args), None)):
        given = derive(call.args if models.passes.find(call.names) else [])
        return UNKNOWN if _converts(frame, call) else source.add_taints(given.taints)
    if models.predictable.find(call.names) and not _picks_a_secret(call.node):
        made = make_source("random", call.node, "A predictable generator is used here")
        return made.add_taints(derive(call.inputs).taints).add_names(*call.names)
    operands = [call.receiver, *call.args] if call.node.receiver else call.args
    if folded := fold_string(call.node.name, operands):
        return folded
    if models.wrappers.find(call.names) and call.args:
        return call.args[0]
    if (sanitisers := models.sanitisers.find(call.names)) and not _only_shares_a_name(frame, call):
        value = strings.name_result(call, strings.normalise(frame, call, derive([call.receiver, *call.inputs])))
        kinds = [kind for sanitiser in sanitisers for kind in sanitiser.kinds]
        return value.sanitise(["nosql", *kinds]) if all(one.kinds for one in sanitisers) else value.untaint()
    return UNKNOWN if _converts(frame, call) else None


def _converts(frame: Frame, call: Invocation) -> bool:
    """Whether the call is told to convert its result, as in `get("page", type=int)`."""
    return bool(frame.run.models.sanitisers.find(call.keywords.get("type", UNKNOWN).names))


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
    return is_lookup or dispatch.resolve(frame, call.node) is not None


def _call_container(frame: Frame, call: Invocation) -> Value | None:
    node = call.node
    if node.is_new and frame.semantics.methods_outside_classes:
        return _make_composite(frame, call)
    if call.names and (made := containers.create(call.names[0], call.args, call.keywords)):
        return made
    target = node.receiver
    if not target or not (outcome := containers.apply(call.receiver, node.name, call.args)):
        return None
    after, result = outcome
    while isinstance(target, n.Call) and target.name in ("append", "insert"):
        target = target.receiver
    if target and after is not call.receiver:
        step = f"It is added to `{n.dotted(target)}`"
        access_paths.store(frame, target, after.add_step(node, step) if derive(call.args).taints else after)
    return result


def _make_composite(frame: Frame, call: Invocation) -> Value:
    """The literal of a slice, a map or a library's struct."""
    if call.args or call.node.callee.text.startswith("["):
        return sequence(call.args).add_names(*call.names)
    for keyword in call.node.keywords:
        sinks.check_entry(frame, keyword, keyword.name.strip('"'), call.keywords[keyword.name])
    entries = ((constant(name.strip('"')), value) for name, value in call.keywords.items())
    return reduce(lambda made, entry: containers.put_at(made, *entry), entries, Value(names=call.names, shape="map"))


def _call_external(frame: Frame, call: Invocation) -> Value:
    """The result of a call to code that could not be read."""
    name, receiver = call.node.name, call.receiver
    if text := strings.apply(frame, call):
        return text
    if receiver.cls and not call.args:  # a generated accessor
        field = name.removeprefix("get")
        return read_input_field(frame, receiver, field[:1].lower() + field[1:]).add_names(*call.names)
    own = Value(receiver.all_taints) if receiver.shape else receiver.take_part()
    own = own.mark_uncertain(f"`{name}` {MADE_SAFE}") if receiver.shape == "map" and name != "copy" else own
    # A random option, such as a delay or a form's field, does not make the result predictable.
    options = (taint for value in call.keywords.values() for taint in value.all_taints if taint.origin != "random")
    doubtful = derive(call.args).add_taints(options).mark_uncertain(f"`{name}` {MADE_SAFE}").sanitise(["nosql"])
    if not call.node.is_new and looks_up(name) and (call.node.receiver or name.lower() != name):
        default = call.args[1:2] if name == "get" and own.taints else []
        # Its arguments only choose what comes back.
        keys = Value(tuple(taint for taint in doubtful.taints if taint.origin != "random"))
        return strings.name_result(call, derive([own, *default, keys.presume(Presumption("lookup", name))]))
    return strings.name_result(call, derive([own, doubtful])).add_taints(xml.mark_parser(frame, call))


def _apply_effects(frame: Frame, call: Invocation) -> None:
    models = frame.run.models
    if models.exits.find(call.names):
        frame.is_reachable = False
    if callbacks.SETTLE in call.names:
        frame.run.settled += call.args
    xml.configure_parser(frame, call)


def _decode(frame: Frame, call: Invocation, value: Value) -> Value:
    """Undoes what made input safe, where the call decodes it. A call that inspects input vouches for it."""
    models = frame.run.models
    for check in models.checks.find(call.names):
        presumption = Presumption("check", call.node.name, frozenset(check.kinds))
        frame.run.checked |= {taint.steps[:2]: presumption for taint in derive(call.inputs).taints}
        guards.change_lineage(frame, derive(call.inputs), partial(Value.presume, presumption=presumption))
    kinds = {kind for decoder in models.decoders.find(call.names) for kind in decoder.kinds}
    return value.map_taints(lambda taint: taint._replace(cleared=taint.cleared - kinds)) if kinds else value


def _fill_arguments(frame: Frame, call: Invocation, result: Value) -> None:
    """Puts the result into the variable that the call is given to fill, as in `Decode(&order)`."""
    if not (result.taints and frame.run.models.fills.find(call.names)):
        return
    pairs = [pair for pair in zip(call.node.args, call.args, strict=True) if not pair[1].is_untrusted]
    for node, value in pairs[-1:] if frame.semantics.spreads_results else pairs[:1]:
        target = node.operand if isinstance(node, n.Unary) else node
        cls = value.cls or frame.file.type_of(target).symbol
        filled = Value(result.taints, value.names, cls=cls if isinstance(cls, ClassSymbol) else None)
        filled = filled.sanitise(["nosql"] * frame.file.find_declared_type(target).endswith("]string"))
        access_paths.store(frame, target, filled.add_step(call.node, f"It goes into `{target.text}`"))
