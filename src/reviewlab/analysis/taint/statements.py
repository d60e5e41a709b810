"""Interprets control flow. A statement has a value too, for comprehensions and for Java's `switch` expressions."""

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import access_paths, containers, guards, interprocedural, sinks
from reviewlab.analysis.taint.expressions import combine
from reviewlab.analysis.taint.frame import Evaluator, Frame, Variables
from reviewlab.analysis.taint.models import validates
from reviewlab.analysis.taint.values import UNKNOWN, Value, constant, join_all

_PARSERS = {"int", "float", "UUID", "ip_address", "parseInt", "parseLong", "fromString"}


def _block(frame: Frame, node: n.Block) -> Value:
    value = UNKNOWN
    for statement in node.statements:
        if not frame.is_reachable:
            break
        value = _statement(frame, statement)
    return value


def _statement(frame: Frame, node: n.Node) -> Value:
    value = frame.evaluate(node)
    # A call whose result is dropped may be there to raise on bad input.
    if isinstance(node, n.Call) and node.args and frame.is_reachable:
        if node.name in _PARSERS and isinstance(node.args[0], n.Name):
            guards.trust(frame, node.args[0])
        elif validates(node.name) and _has_input(frame, node) and not _is_followed(frame, node):
            guards.mark_validated(frame, node)
    return value


def _has_input(frame: Frame, call: n.Call) -> bool:
    return any(access_paths.peek(frame, part).all_taints for part in (*call.args, *call.keywords))


def _is_followed(frame: Frame, call: n.Call) -> bool:
    """Whether the callee is analysed. One that validates in a loop, or validates a copy, is more than can be."""
    function = callee.function if (callee := interprocedural.resolve(frame, call)) else None
    if not (callee and function and frame.can_enter(function, callee.file)):
        return False
    return not any(function.find(n.Loop)) and not (any(function.find(n.Assign)) and any(function.find(n.If)))


def _assign(frame: Frame, node: n.Assign) -> Value:
    value = frame.evaluate(node.value) if node.op not in ("++", "--") else constant(1)
    if node.op != "=":
        value = combine(frame, node.op[:-1], [frame.evaluate(node.target), value])
    elif isinstance(node.target, n.Index) and not access_paths.is_repeatable(node.target):
        frame.evaluate(node.target)
    sinks.check_store(frame, node, value)
    name = n.dotted(node.target) or n.dotted(next(iter(node.target.children), None))
    value = value.add_step(node, f"It goes into `{name}`" if name else "It is stored")
    if isinstance(node.target, n.Name):
        previous = frame.variables.get(node.target.id, UNKNOWN)
        # With static types, a variable keeps its declared type, whatever is assigned to it later.
        value = value.add_names(*previous.names[:1]) if frame.semantics.static_types and not node.type else value
        value = value if value.names or value.text is not None else value.add_names(node.target.id)
    value = access_paths.apply_type(frame, value, node.type)
    access_paths.store(frame, node if node.type and isinstance(node.target, n.Name) else node.target, value)
    return value


def _branch(frame: Frame, node: n.If | n.Conditional) -> Value:
    truth = frame.evaluate(node.condition).truth
    start, ends, values = frame.fork(), [], []
    for holds, branch in ((True, node.then), (False, node.otherwise)):
        if truth in (None, holds):
            frame.resume(start)
            guards.assume(frame, node.condition, holds)
            values += [frame.evaluate(branch)] if branch else []
            ends += frame.fork()
    frame.resume(ends)
    return join_all(values)


def _loop(frame: Frame, node: n.Loop) -> Value:
    """Runs a loop twice, so that what one iteration leaves behind reaches the next."""
    outer = {kind: frame.exits[kind] for kind in ("break", "continue")}
    frame.exits |= {"break": [], "continue": []}
    element = containers.pick_element(frame.evaluate(node.iterable))
    value = _iterate(frame, node, element)
    if frame.run.fuel > 0:
        value = _iterate(frame, node, element)
    if node.iterable is None and (node.condition is None or access_paths.peek(frame, node.condition).truth):
        frame.resume([])
    guards.assume(frame, node.condition, False)
    breaks = frame.exits["break"]
    frame.exits |= outer
    frame.evaluate(node.otherwise)
    frame.resume(frame.fork() + breaks)
    return containers.forget_positions(value)


def _iterate(frame: Frame, node: n.Loop, element: Value) -> Value:
    frame.evaluate(node.condition)
    skipped = frame.fork()
    guards.assume(frame, node.condition, True)
    if node.target:
        access_paths.store(frame, node.target, element)
    value = frame.evaluate(node.body)
    frame.resume(frame.fork() + frame.exits["continue"])
    frame.evaluate(node.step)
    frame.resume(skipped + frame.fork())
    return value


def _switch(frame: Frame, node: n.Switch) -> Value:
    subject = frame.evaluate(node.subject)
    start, ends, values = frame.fork(), [], []
    falling: list[Variables] = []
    cases, is_exhaustive = _find_possible_cases(frame, node, subject)
    outer = frame.exits["break"]
    frame.exits["break"] = [] if frame.semantics.break_leaves_switch else outer
    for case in node.cases:
        frame.resume(start if case in cases else [])
        is_literal = case.values and all(isinstance(value, n.Literal) for value in case.values)
        if is_literal and isinstance(node.subject, n.Name):
            guards.trust(frame, node.subject)
        frame.resume(frame.fork() + falling)
        values += [frame.evaluate(case.body)] if frame.is_reachable else []
        falling = frame.fork() if case.falls_through else []
        ends += [] if case.falls_through else frame.fork()
    ends += frame.exits["break"] if frame.semantics.break_leaves_switch else []
    frame.exits["break"] = outer
    frame.resume(ends + falling + ([] if is_exhaustive else start))
    return join_all(values)


def _find_possible_cases(frame: Frame, node: n.Switch, subject: Value) -> tuple[set[n.SwitchCase], bool]:
    """The cases at which control may enter, and whether it must enter at one."""
    possible = set()
    for case in node.cases:
        labels = [frame.evaluate(value) for value in case.values]
        if not (subject.is_constant and all(label.is_constant for label in labels)):
            possible.add(case)
        elif any(label.constant == subject.constant for label in labels):
            return possible | {case}, True
    defaults = {case for case in node.cases if not case.values}
    return possible | defaults, bool(defaults)


def _try(frame: Frame, node: n.Try) -> Value:
    raised = frame.fork()
    for at, statement in enumerate(node.body.statements):
        if not frame.is_reachable:
            break
        if at and frame.run.fuel > 0:
            raised += frame.fork()
        _statement(frame, statement)
    frame.evaluate(node.otherwise)
    ends = frame.fork()
    frame.resume(raised)
    raised = frame.fork()
    for handler in node.handlers:
        frame.resume(raised)
        if handler.name:
            frame.bind(handler.name, UNKNOWN)
        frame.evaluate(handler.body)
        ends += frame.fork()
    frame.resume(ends or raised)
    frame.evaluate(node.finalizer)
    frame.is_reachable &= bool(ends)
    return UNKNOWN


def _jump(frame: Frame, node: n.Jump) -> Value:
    value = frame.evaluate(node.value)
    if node.kind == "return" and frame.is_reachable:
        frame.returned.append((node, value))
    if node.kind in frame.exits:
        frame.exits[node.kind] += frame.fork()
    frame.is_reachable = False
    return UNKNOWN


def _assert(frame: Frame, node: n.Assert) -> Value:
    frame.evaluate(node.condition)
    guards.assume(frame, node.condition, True)
    return UNKNOWN


def _function(frame: Frame, node: n.Function) -> Value:
    frame.defer([node])
    if node.name and frame.semantics.first_class_functions:
        frame.bind(node.name, Value(function=node))
    return Value(function=node)


def _class(frame: Frame, node: n.Class) -> Value:
    frame.defer(node.members)
    return UNKNOWN


EVALUATORS: dict[type, Evaluator] = {
    n.Block: _block,
    n.Assign: _assign,
    n.If: _branch,
    n.Conditional: _branch,
    n.Loop: _loop,
    n.Switch: _switch,
    n.Try: _try,
    n.Jump: _jump,
    n.Assert: _assert,
    n.Function: _function,
    n.Class: _class,
}
