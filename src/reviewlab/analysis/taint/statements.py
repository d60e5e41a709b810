"""Follows control flow. A statement has a value too, for comprehensions and for Java's `switch` expressions."""

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import access_paths, containers, guards, sinks, words
from reviewlab.analysis.taint.expressions import combine
from reviewlab.analysis.taint.frame import Evaluator, Frame, Variables
from reviewlab.analysis.taint.values import UNKNOWN, Value, any_of, constant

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
        elif words.validates(node.name) and not _is_followed(frame, node):
            guards.doubt(frame, node)
    return value


def _is_followed(frame: Frame, call: n.Call) -> bool:
    """A helper in this file speaks for itself, unless it checks piece by piece."""
    owner = frame.owner if frame.semantics.implicit_this or call.receiver else ""
    helper = frame.run.scope.helper(call.name, owner, len(call.args))
    return helper is not None and not any(helper.function.find(n.Loop))


def _assign(frame: Frame, node: n.Assign) -> Value:
    value = frame.evaluate(node.value) if node.op not in ("++", "--") else constant(1)
    if node.op != "=":
        value = combine(frame, node.op[:-1], [frame.evaluate(node.target), value])
    elif isinstance(node.target, n.Index) and not access_paths.is_repeatable(node.target):
        frame.evaluate(node.target)
    sinks.check_store(frame, node, value)
    name = n.dotted(node.target) or n.dotted(next(iter(node.target.children), None))
    value = value.through(node, f"It goes into `{name}`" if name else "It is stored")
    if isinstance(node.target, n.Name):
        previous = frame.variables.get(node.target.id, UNKNOWN)
        # With static types, a variable keeps its declared type, whatever is assigned to it later.
        value = value.named(*previous.names[:1]) if frame.semantics.static_types and not node.type else value
        value = value if value.names or value.text is not None else value.named(node.target.id)
    value = access_paths.declared(frame, value, node.type)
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
    return any_of(values)


def _loop(frame: Frame, node: n.Loop) -> Value:
    """Twice round, so that what one turn leaves behind reaches the next."""
    outer = {how: frame.exits[how] for how in ("break", "continue")}
    frame.exits |= {"break": [], "continue": []}
    each = containers.element(frame.evaluate(node.iterable))
    value = _turn(frame, node, each)
    if frame.run.fuel > 0:
        value = _turn(frame, node, each)
    if node.iterable is None and (node.condition is None or access_paths.peek(frame, node.condition).truth):
        frame.resume([])
    guards.assume(frame, node.condition, False)
    breaks = frame.exits["break"]
    frame.exits |= outer
    frame.evaluate(node.otherwise)
    frame.resume(frame.fork() + breaks)
    return containers.scattered(value)


def _turn(frame: Frame, node: n.Loop, each: Value) -> Value:
    frame.evaluate(node.condition)
    skipped = frame.fork()
    guards.assume(frame, node.condition, True)
    if node.target:
        access_paths.store(frame, node.target, each)
    value = frame.evaluate(node.body)
    frame.resume(frame.fork() + frame.exits["continue"])
    frame.evaluate(node.step)
    frame.resume(skipped + frame.fork())
    return value


def _switch(frame: Frame, node: n.Switch) -> Value:
    subject = frame.evaluate(node.subject)
    start, ends, values = frame.fork(), [], []
    falling: list[Variables] = []
    arms, is_exhaustive = _possible_arms(frame, node, subject)
    outer = frame.exits["break"]
    frame.exits["break"] = [] if frame.semantics.break_leaves_switch else outer
    for arm in node.arms:
        frame.resume(start if arm in arms else [])
        if (
            isinstance(node.subject, n.Name)
            and arm.values
            and all(isinstance(value, n.Literal) for value in arm.values)
        ):
            guards.trust(frame, node.subject)
        frame.resume(frame.fork() + falling)
        values += [frame.evaluate(arm.body)] if frame.is_reachable else []
        falling = frame.fork() if arm.falls else []
        ends += [] if arm.falls else frame.fork()
    ends += frame.exits["break"] if frame.semantics.break_leaves_switch else []
    frame.exits["break"] = outer
    frame.resume(ends + falling + ([] if is_exhaustive else start))
    return any_of(values)


def _possible_arms(frame: Frame, node: n.Switch, subject: Value) -> tuple[set[n.SwitchCase], bool]:
    """The arms at which control may enter, and whether it must enter at one."""
    possible = set()
    for arm in node.arms:
        labels = [frame.evaluate(value) for value in arm.values]
        if not (subject.is_constant and all(label.is_constant for label in labels)):
            possible.add(arm)
        elif any(label.constant == subject.constant for label in labels):
            return possible | {arm}, True
    defaults = {arm for arm in node.arms if not arm.values}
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
    frame.evaluate(node.cleanup)
    frame.is_reachable &= bool(ends)
    return UNKNOWN


def _exit(frame: Frame, node: n.Jump) -> Value:
    value = frame.evaluate(node.value)
    if node.how == "return" and frame.is_reachable:
        frame.returned.append((node, value))
    if node.how in frame.exits:
        frame.exits[node.how] += frame.fork()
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
    n.Jump: _exit,
    n.Assert: _assert,
    n.Function: _function,
    n.Class: _class,
}
