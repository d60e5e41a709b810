"""Interprets control flow. A statement has a value too, for comprehensions and for Java's `switch` expressions."""

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_await
from reviewlab.analysis.taint import access_paths, containers, guards, sinks
from reviewlab.analysis.taint.expressions import combine
from reviewlab.analysis.taint.frame import Evaluator, Frame, Variables
from reviewlab.analysis.taint.types import apply_type
from reviewlab.analysis.taint.values import UNKNOWN, Value, constant, join_all, sequence


def _block(frame: Frame, node: n.Block) -> Value:
    value = UNKNOWN
    for statement in node.statements:
        if not frame.is_reachable:
            break
        value = _statement(frame, statement)
    return value


def _statement(frame: Frame, node: n.Node) -> Value:
    value = frame.evaluate(node)
    if isinstance(call := node.operand if is_await(node) else node, n.Call) and frame.is_reachable:
        guards.assume_returned(frame, call)
    return value


def _assign(frame: Frame, node: n.Assign) -> Value:
    value = frame.evaluate(node.value) if node.op not in ("++", "--") else constant(1)
    if node.op != "=":
        value = combine(frame, node.op[:-1], [frame.evaluate(node.target), value])
    elif isinstance(node.target, n.Index | n.Attribute) and not access_paths.is_repeatable(node.target):
        frame.evaluate(node.target)
    sinks.check_store(frame, node, value)
    if node.type or not frame.semantics.declares_variables:
        targets = node.target.find(n.Name) if isinstance(node.target, n.Name | n.Collection) else ()
        frame.declared.update(name.id for name in targets)
    guards.remember_test(frame, node)
    if not isinstance(node.target, n.Collection):
        name = n.dotted(node.target) or n.dotted(next(iter(node.target.children), None))
        value = value.add_step(node, f"It goes into `{name}`" if name else "It is stored")
    if isinstance(node.target, n.Name):
        previous = frame.variables.get(node.target.id, UNKNOWN)
        # With static types, a variable keeps its declared type, whatever is assigned to it later.
        value = value.add_names(*previous.names[:1]) if frame.semantics.static_types and not node.type else value
        value = value if value.names or value.text is not None else value.add_names(node.target.id)
    value = apply_type(frame, value, node.type)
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
    element = _pick_item(frame, node)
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
    # A comprehension of pairs is a map, and one with two loops is already a list.
    is_whole = value.shape == "map" and any(node.find(n.KeyValue)) and "dictionary" in node.grammar_type
    return value if is_whole or isinstance(next(iter(node.body.statements), None), n.Loop) else containers.repeat(value)


def _pick_item(frame: Frame, node: n.Loop) -> Value:
    iterable = frame.evaluate(node.iterable)
    if not frame.support.ranges_over_pairs:
        return containers.iterate(iterable)
    # A lone variable gets the key, and the key of a slice is a number.
    key = containers.pick_key(iterable) if iterable.shape != "list" else UNKNOWN
    return sequence([key, containers.pick_element(iterable)]) if isinstance(node.target, n.Collection) else key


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
        if is_literal and node.subject:
            guards.trust(frame, node.subject)
        elif not node.subject and len(case.values) == 1:
            guards.assume(frame, case.values[0], True)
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
    value = Value(function=frame.enclose(node))
    if node.name and frame.semantics.first_class_functions and isinstance(node.parent, n.Block):
        frame.bind(node.name, value)
    return value


def _class(frame: Frame, node: n.Class) -> Value:
    for member in node.members:
        if isinstance(member, n.Function):
            frame.enclose(member)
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
