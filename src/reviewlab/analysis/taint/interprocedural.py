"""Interprocedural analysis: follows a call into one of the project's functions, in any file.

A callee is interpreted with the values that it is given. Its summary for those values is kept, and reused.
"""

from collections.abc import Hashable

from reviewlab.analysis.symbols.callers import find_mentioning
from reviewlab.analysis.symbols.calls import Signature
from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import Variable
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_spread
from reviewlab.analysis.taint import access_paths, containers, dispatch, guards, handlers
from reviewlab.analysis.taint.frame import Frame, Invocation
from reviewlab.analysis.taint.hints import sanitises
from reviewlab.analysis.taint.sources import mark_password, read_source
from reviewlab.analysis.taint.types import apply_type
from reviewlab.analysis.taint.values import MADE_SAFE, UNKNOWN, Closure, Value, derive, join, join_all, sequence

_FUEL_PER_CALL = 20
_NEAR = 3  # calls


def follow(frame: Frame, call: Invocation, closure: Closure | None, *, is_sink: bool) -> Value | None:
    """What the call returns, or None where it cannot be followed."""
    if not closure and not (call.node.name in frame.spellings.defined if is_sink else _is_worth_reading(frame, call)):
        return None
    may_construct = not closure and (call.node.is_new or frame.semantics.callable_classes)
    if may_construct and isinstance(cls := frame.file.callee(call.node), ClassSymbol):
        return _construct(frame, call, cls)
    if call.node.is_new and (maker := frame.file.target(call.node)) and can_call(frame, Closure(maker)):
        return _construct_by_function(frame, call, maker)
    callees = [closure] if closure else [Closure(one) for one in dispatch.list_targets(frame, call)]
    if not (callees and all(can_call(frame, callee) for callee in callees)):
        return None
    results = [_call(frame, call, callee) for callee in callees]
    frame.is_reachable &= any(returns for _, returns in results)
    return join_all(value for value, _ in results).add_names(*call.names[:1])


def find_member(frame: Frame, call: Invocation) -> Closure | None:
    """The method of an object that some function made and a variable holds, where no class declares it."""
    if not (
        call.node.receiver and not frame.semantics.overloads and any(holds_input(frame, one) for one in call.inputs)
    ):
        return None
    holder = frame.file.resolve(call.node.receiver).follow()
    if frame.file.callee(call.node) or not (isinstance(holder, Variable) and isinstance(holder.value, n.Call)):
        return None
    frame.run.forced.add(holder.value)
    made = access_paths.evaluate_binding(frame, holder, holder.bindings[0], call.node)
    return made.entries.get((call.node.name,), UNKNOWN).function


def can_call(frame: Frame, callee: Closure) -> bool:
    function = callee.signature.function
    return function is not None and frame.can_enter(function, callee.signature.file)


def _is_worth_reading(frame: Frame, call: Invocation) -> bool:
    """Whether the callee may pass on input. One that is given none is read only near the entry point."""
    given, is_near = (call.receiver, *call.inputs), len(frame.stack) <= _NEAR
    if call.node in frame.run.forced or any(map(_is_live, given)):
        return True
    if is_near and (call.node.name in frame.spellings.defined or any(holds_input(frame, value) for value in given)):
        return True
    block = call.node.parent
    ends_a_branch = isinstance(block, n.Block) and isinstance(block.parent, n.If) and block.statements[-1] is call.node
    if ends_a_branch and not frame.semantics.spreads_results and any(map(_is_live, frame.variables.values())):
        return True  # it may raise, and so make the branch a guard
    # Where the request is a global, any function may read it.
    return frame.spellings.imports("flask", "quart") and len(frame.stack) == 1


def _is_live(value: Value) -> bool:
    """Whether it holds a taint that could still be reported."""
    return any(taint.doubts < 2 and all(one.kinds for one in taint.presumptions) for taint in value.all_taints)


def holds_input(frame: Frame, value: Value) -> bool:
    """Whether a value is input, or is or holds an object that input is read from."""
    parts = (value, *value.entries.values())
    return _is_live(value) or any(frame.run.models.requests.find(part.names) for part in parts)


def _call(frame: Frame, call: Invocation, callee: Closure) -> tuple[Value, bool]:
    """What one callee returns, and whether it can."""
    instance = call.receiver if call.node.receiver else frame.variables.get("self", UNKNOWN)
    inner = run(frame, call, callee, instance)
    function, name = inner.function, call.node.name or "the function"
    own_name = function.receiver or "self"
    if inner.cls and own_name in inner.variables and not callee.outer:
        holder = n.dotted(call.node.receiver) if call.node.receiver else "self"
        if holder in frame.variables:
            frame.bind(holder, inner.variables[own_name])
    result = join_all(value.add_step(node, f"`{name}` returns it") for node, value in inner.returned)
    if result.all_taints and _may_filter_characters(function):
        result = result.mark_uncertain(f"`{name}` may make it safe, one character at a time")
    # One that loops and does not return is a generator or a server, and has not raised.
    return apply_type(inner, result, function.returns), inner.is_reachable or any(function.find(n.Loop))


def _may_filter_characters(function: n.Function) -> bool:
    """Whether a loop in it chooses what to keep of a text, which is more than can be followed."""
    for loop in function.find(n.Loop):
        nodes = list(loop.walk())
        chooses = any(isinstance(node, n.If | n.Switch | n.Conditional) or n.last_name(node) == "get" for node in nodes)
        texts = (node.value for node in nodes if isinstance(node, n.Literal) and isinstance(node.value, str))
        if chooses and (sanitises(function.name) or any(len(text) == 1 for text in texts)):
            return True
    return False


def _construct(frame: Frame, call: Invocation, cls: ClassSymbol) -> Value:
    instance = Value(names=(*call.names[:1], cls.local_name), cls=cls)
    if form := read_source(frame, call.node, tuple(filter(None, (base.external_name for base in cls.hierarchy)))):
        return form
    constructor = frame.file.target(call.node)
    if constructor and can_call(frame, Closure(constructor)):
        return run(frame, call, Closure(constructor), instance).variables.get("self", instance)
    is_literal = frame.semantics.methods_outside_classes
    doubt = "" if is_literal else f"`{call.node.name}` may check it"
    if is_literal or (constructor and not constructor.function):  # generated from its fields
        names = (parameter.name for parameter in constructor.parameters) if constructor else cls.body.bindings
        for name, value in (dict(zip(names, call.args, strict=False)) | call.keywords).items():
            instance = containers.put(instance, (name,), value.widen().mark_uncertain(doubt))
        return instance
    # A model's constructor, which a library supplies, keeps each keyword as a field.
    for name, value in call.keywords.items():
        instance = containers.put(instance, (name,), value.widen().mark_uncertain(doubt))
    return instance.add_taints(derive(call.args).mark_uncertain(f"`{call.node.name}` {MADE_SAFE}").taints)


def _construct_by_function(frame: Frame, call: Invocation, maker: Signature) -> Value:
    """The object that `new` makes with a plain function: what that sets on it, and on its prototype."""
    assert maker.function
    inner = bind_arguments(frame, call, Closure(maker))
    inner.bind("self", Value(names=call.names[:1]))
    inner.execute()
    instance = inner.variables.get("self", UNKNOWN)
    prototype = f"{maker.function.name}.prototype"
    for statement in find_mentioning(maker.file, prototype):
        if isinstance(statement, n.Assign) and n.dotted(statement.target).startswith(prototype):
            value, name = inner.evaluate(statement.value), n.last_name(statement.target)
            instance = (
                containers.merge(instance, value) if name == "prototype" else containers.put(instance, (name,), value)
            )
    inner.bind("self", instance)
    return instance


def run(frame: Frame, call: Invocation, callee: Closure, instance: Value = UNKNOWN) -> Frame:
    """Interprets a callee, gives its effects to the caller, and returns its last state."""
    start = dict(callee.outer.variables) if callee.outer else {}
    inner = interpret(frame, call, callee, instance)
    if inner.is_reachable:
        propagate_to_caller(frame, inner, call)
    if outer := callee.outer:
        for name, value in inner.variables.items():
            if name in outer.variables and name not in inner.declared and value is not start.get(name):
                outer.bind(name, join(outer.variables[name], value).widen())
    return inner


def interpret(frame: Frame, call: Invocation, callee: Closure, instance: Value) -> Frame:
    """A callee's last state, which is its summary for these values and is worked out once."""
    given = (instance, *call.inputs)
    is_tainted = any(value.all_taints for value in given)
    key = (callee.signature.function, is_tainted and call.node, tuple(call.keywords), *map(_identify, given))
    inner, is_recorded = frame.run.summaries.get(key, (None, False))
    if not inner or callee.outer or (frame.run.is_recording and not is_recorded):
        (inner := bind_arguments(frame, call, callee, instance)).execute()
        frame.run.summaries[key] = inner, frame.run.is_recording
    inner.arguments = _name_arguments(call, callee)
    return inner


def _identify(value: Value) -> Hashable:
    entries = tuple((key, _identify(entry)) for key, entry in value.entries.items())
    return (
        value.taints,
        value.names,
        value.constants,
        value.text,
        tuple(map(_identify, value.items)),
        entries,
        value.function,
        value.cls,
    )


def _name_arguments(call: Invocation, callee: Closure) -> dict[str, n.Node]:
    """The caller's code for each parameter. A callback has none, since the library makes the call."""
    return {} if call.is_callback else callee.signature.bind(call.node).by_parameter


def bind_arguments(frame: Frame, call: Invocation, callee: Closure, instance: Value = UNKNOWN) -> Frame:
    """The callee's frame, as it is before its first statement."""
    signature, function = callee.signature, callee.signature.function
    assert function
    inner = frame.enter(function, signature.file, call.node)
    frame.run.fuel -= _FUEL_PER_CALL
    frame.run.called.add(function)
    frame.run.visited = function if signature.file is frame.run.file else frame.run.visited
    if callee.outer:
        inner.variables = dict(callee.outer.variables)
    elif inner.cls:
        own = instance.add_names(inner.cls.local_name)._replace(cls=instance.cls or inner.cls)
        receivers = function.parameters[: len(function.parameters) - len(signature.parameters)]
        names = ("self", function.receiver, *(parameter.name for parameter in receivers))
        inner.variables |= dict.fromkeys(filter(None, names), own)
    objects = handlers.name_parameters(inner, handlers.find_handler(inner, function))
    inner.arguments = _name_arguments(call, callee)
    for at, parameter in enumerate(signature.parameters):
        value = _select_argument(inner, call, parameter, at)
        if (
            not value.function
            and (named := inner.arguments.get(parameter.name))
            and _is_called(function, parameter.name)
        ):
            symbol = access_paths.find_function(frame, named)
            value = value._replace(function=Closure(symbol.signatures[-1])) if symbol else value
        value = value.add_step(call.node, f"It is passed to `{call.node.name}`") if call.node.name else value
        value = value.add_names(objects[parameter.name]) if parameter.name in objects and not value.taints else value
        value = value if value.names else value.add_names(parameter.name)
        access_paths.bind_parameter(inner, parameter, mark_password(inner, parameter, parameter.name, value))
    return inner


def _is_called(function: n.Function, name: str) -> bool:
    return any(n.dotted(call.callee) == name for call in function.find(n.Call))


def _select_argument(inner: Frame, call: Invocation, parameter: n.Parameter, at: int) -> Value:
    spreads = [value for node, value in zip(call.node.args, call.args, strict=False) if is_spread(node)]
    if parameter.kind == "rest":
        return containers.repeat(join_all(call.args[at:])) if spreads else sequence(call.args[at:])
    if parameter.kind == "options":
        rest = {name: value for name, value in call.keywords.items() if name not in inner.arguments}
        return Value(derive(spreads).taints, shape="map", entries={(name,): one.nest() for name, one in rest.items()})
    if at < len(call.args) - len(spreads) and parameter.kind != "keyword":
        return call.args[at]
    if parameter.name in call.keywords or not spreads:
        return call.keywords.get(parameter.name) or inner.evaluate(parameter.default).widen()
    return derive(spreads).mark_uncertain("it may go to another parameter")


def propagate_to_caller(frame: Frame, inner: Frame, call: Invocation) -> None:
    """Gives the caller what the callee added to an argument, or proved about it."""
    given = {*zip(call.node.args, map(_describe, call.args), strict=False)}
    given |= {(keyword.value, _describe(call.keywords.get(keyword.name, UNKNOWN))) for keyword in call.node.keywords}
    for name, argument in inner.arguments.items():
        if name not in inner.variables or (argument, _describe(after := inner.variables[name])) in given:
            continue
        if not rewrites(inner.function, name):
            subject = argument.operand if isinstance(argument, n.Unary) and argument.op == "&" else argument
            if isinstance(subject, n.Name) and subject.id in frame.variables:
                frame.bind(subject.id, after)
            elif isinstance(subject, n.Attribute | n.Index | n.Call):
                frame.bind(subject.key, after)


def rewrites(function: n.Function, name: str) -> bool:
    """Whether a function gives a parameter another value than its own, trimmed or in another case."""
    values = (assign.value for assign in function.find(n.Assign) if n.dotted(assign.target) == name)
    return any(not (isinstance(value, n.Call) and value.name in guards.SAME_TEXT) for value in values)


def _describe(value: Value) -> frozenset[object]:
    return frozenset((taint.source, taint.cleared, taint.uncertainty, taint.presumptions) for taint in value.all_taints)
