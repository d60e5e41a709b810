"""Interprocedural analysis: follows a call into one of the project's functions, in any file."""

from reviewlab.analysis.symbols.calls import Signature
from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import FunctionSymbol
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import access_paths, containers
from reviewlab.analysis.taint.frame import Frame, Invocation
from reviewlab.analysis.taint.models import find_presumption, sanitises
from reviewlab.analysis.taint.values import UNKNOWN, Value, derive, join_all, sequence

_FUEL_PER_CALL = 20


def follow(frame: Frame, call: Invocation, closure: n.Function | None, *, is_sink: bool) -> Value | None:
    """What the call returns, or None where it cannot be followed."""
    if not (closure or _is_worth_reading(frame, call)) or (is_sink and call.node.name not in frame.spellings.defined):
        return None
    may_construct = not closure and (call.node.is_new or frame.semantics.callable_classes)
    if may_construct and isinstance(cls := frame.file.callee(call.node), ClassSymbol):
        return _construct(frame, call, cls)
    callee = Signature(frame.file, closure.parameters, closure) if closure else resolve(frame, call.node, call.receiver)
    if not (callee and (function := callee.function) and frame.can_enter(function, callee.file)):
        return None
    instance = call.receiver if call.node.receiver else frame.variables.get("self", UNKNOWN)
    inner = bind_arguments(frame, call, callee, instance, is_closure=closure is not None)
    _run(frame, inner, call, callee)
    if inner.cls and "self" in inner.variables and not closure:
        _write_back(frame, n.dotted(call.node.receiver) if call.node.receiver else "self", inner.variables["self"])
    frame.is_reachable &= inner.is_reachable or not _ends_by_raising(function)
    result = join_all(value.add_step(node, f"`{call.node.name}` returns it") for node, value in inner.returned)
    if result.all_taints and _may_filter_characters(function):
        result = result.mark_uncertain(f"`{call.node.name}` may make it safe, one character at a time")
        result = result.presume(presumption) if (presumption := find_presumption(call.node.name)) else result
    return access_paths.apply_type(inner, result, function.returns).add_names(*call.names[:1])


def _is_worth_reading(frame: Frame, call: Invocation) -> bool:
    """Whether the callee is in this file, or may pass on input. Only then is another file opened for it."""
    if call.node.name in frame.spellings.defined or call.receiver.cls:
        return True
    requests = frame.run.models.requests
    if any(value.all_taints or value.entries or requests.find(value.names) for value in call.inputs):
        return True
    block = call.node.parent
    ends_a_branch = isinstance(block, n.Block) and isinstance(block.parent, n.If) and block.statements[-1] is call.node
    if ends_a_branch and any(value.taints for value in frame.variables.values()):
        return True  # it may raise, and so make the branch a guard
    # Where the request is a global, any function that is told a field's name may read it.
    is_given_a_name = any(isinstance(value.constant, str) for value in call.args[:1])
    return is_given_a_name and not call.node.receiver and frame.spellings.imports("flask", "quart")


def resolve(frame: Frame, call: n.Call, receiver: Value = UNKNOWN) -> Signature | None:
    """The project's function that a call runs, going by the class of the object where that was seen being made."""
    found = None
    if receiver.cls and call.receiver and not isinstance(frame.file.resolve(call.receiver), ClassSymbol):
        if frame.semantics.overloads:
            fitting = [one for one in receiver.cls.list_overloads(call.name) if one.bind(call).fits]
            found = fitting[0] if len(fitting) == 1 else None
        elif isinstance(method := receiver.cls.member(call.name), FunctionSymbol) and method.signatures:
            found = method.signatures[-1]
    found = found or frame.file.target(call)
    return found if found and found.function and not _is_abstract(found.function) else None


def _is_abstract(function: n.Function) -> bool:
    statements = function.body.statements
    return (
        not statements
        or "NotImplemented" in statements[-1].text
        or "abstractmethod" in map(n.last_name, function.decorators)
    )


def _ends_by_raising(function: n.Function) -> bool:
    """Whether a function that did not return raised, and is not a generator or a server in an endless loop."""
    return not any(function.find(n.Loop))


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
    constructor = frame.file.target(call.node)
    if constructor and constructor.function and frame.can_enter(constructor.function, constructor.file):
        _run(frame, inner := bind_arguments(frame, call, constructor, instance), call, constructor)
        return inner.variables.get("self", instance)
    doubt = f"`{call.node.name}` may check it"
    if constructor and not constructor.function:  # generated from its fields
        given = dict(zip((parameter.name for parameter in constructor.parameters), call.args, strict=False))
        for name, value in (given | call.keywords).items():
            instance = containers.put(instance, (name,), value.widen().mark_uncertain(doubt))
        return instance
    return instance.add_taints(derive(call.inputs).mark_uncertain(doubt).taints)


def bind_arguments(
    frame: Frame, call: Invocation, callee: Signature, instance: Value, *, is_closure: bool = False
) -> Frame:
    """The callee's frame, as it is before its first statement."""
    assert callee.function
    inner = frame.enter(callee.function, callee.file, call.node)
    frame.run.fuel -= _FUEL_PER_CALL
    if is_closure:
        inner.variables = dict(frame.variables)
    elif inner.cls:
        own = instance.add_names(inner.cls.local_name)._replace(cls=instance.cls or inner.cls)
        receivers = callee.function.parameters[: len(callee.function.parameters) - len(callee.parameters)]
        inner.variables |= dict.fromkeys(("self", *(parameter.name for parameter in receivers)), own)
    for at, parameter in enumerate(callee.parameters):
        value = _select_argument(inner, call, parameter, at).add_step(call.node, f"It is passed to `{call.node.name}`")
        value = value if value.names else value.add_names(parameter.name)
        inner.bind(parameter.name, access_paths.apply_type(inner, value, parameter.type))
    return inner


def _run(frame: Frame, inner: Frame, call: Invocation, callee: Signature) -> None:
    inner.evaluate(inner.function.body)
    inner.resume(inner.fork() + inner.exits["return"])
    if inner.is_reachable:
        propagate_to_caller(frame, inner, call, callee)


def _select_argument(inner: Frame, call: Invocation, parameter: n.Parameter, at: int) -> Value:
    if parameter.kind == "rest":
        return sequence(call.args[at:])
    if parameter.kind == "options":
        return derive(call.keywords.values())
    if at < len(call.args) and parameter.kind != "keyword":
        return call.args[at]
    return call.keywords.get(parameter.name) or inner.evaluate(parameter.default).widen()


def propagate_to_caller(frame: Frame, inner: Frame, call: Invocation, callee: Signature) -> None:
    """Gives the caller what the callee added to an argument, or proved about it."""
    pairs = zip(call.node.args, call.args, callee.parameters, strict=False)
    for argument, before, parameter in pairs:
        after = inner.variables.get(parameter.name, UNKNOWN)
        if parameter.kind == "rest" or _summarise_taints(before) == _summarise_taints(after):
            continue
        if all(n.dotted(assign.target) != parameter.name for assign in inner.function.find(n.Assign)):
            _write_back(frame, n.dotted(argument), after)


def _summarise_taints(value: Value) -> set[object]:
    return {(taint.source, taint.cleared, taint.uncertainty, taint.presumptions) for taint in value.all_taints}


def _write_back(frame: Frame, name: str, value: Value) -> None:
    if name in frame.variables:
        frame.bind(name, value)
