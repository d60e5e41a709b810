"""Says what an injected bug does, in the code's own names, so that no stock sentence says the same."""

from collections.abc import Callable, Iterator

from reviewlab.analysis.mutation.context import MutationContext, Rewrite
from reviewlab.analysis.syntax import nodes as n

_MAX_QUOTED = 60
_RELATIONS = {
    "<": "is less than", "<=": "is at most", ">": "is greater than", ">=": "is at least",
    "==": "equals", "===": "equals", "!=": "differs from", "!==": "differs from",
    "is": "is", "is not": "is not", "in": "is in", "not in": "is not in",
}  # fmt: skip


def describe(operator: str, node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    """The cause of the bug that `operator` made of `node`, and then its symptom, if the code shows one."""
    return _DESCRIBERS[operator](node, rewrite, context)


def _quote(node: n.Node) -> str:
    """The node's code, or the start of it."""
    is_compound = isinstance(node, n.If | n.Loop | n.Try | n.With | n.Switch)
    text = " ".join((node.text.partition("\n")[0] if is_compound else node.text).split()).rstrip(";:{ ")
    return f"`{text}`" if len(text) <= _MAX_QUOTED else f"`{text[:_MAX_QUOTED].rstrip()}`…"


def _tell_outcome(test: n.Node, gained: str = "", lost: str = "") -> Iterator[str]:
    """What follows when `test` has become true in the case `gained`, and false in the case `lost`."""
    whole = test
    while isinstance(whole.parent, n.Operation) and whole.parent.op in ("and", "or"):
        whole = whole.parent
    match whole.parent:
        case n.If(condition=condition, then=n.Block(statements=[first, *_])) if condition is whole:
            subject, if_true, if_false = _quote(first), "reached", "skipped"
        case n.Conditional(condition=condition, then=value) if condition is whole:
            subject, if_true, if_false = _quote(value), "chosen", "passed over"
        case n.Loop(condition=condition, body=n.Block(statements=[first, *_])) if condition is whole:
            subject, if_true, if_false = f"The loop around {_quote(first)}", "continued", "stopped"
        case n.Assign(target=target, op="=") if _is_boolean(whole):
            subject, if_true, if_false = _quote(target), "true", "false"
        case n.Jump(kind="return") if _is_boolean(whole) and (owner := whole.enclosing(n.Function)) and owner.name:
            subject, if_true, if_false = f"The result of `{owner.name}`", "true", "false"
        case _:
            return
    outcomes = [f"{outcome} when {case}" for outcome, case in ((if_true, gained), (if_false, lost)) if case]
    yield f"{subject} {'is' if whole is test else 'can be'} {', and '.join(outcomes)}."


def _is_boolean(node: n.Node) -> bool:
    """Python's `a or b` is one of its operands, which need not be true or false."""
    if isinstance(node, n.Operation):
        return all(map(_is_boolean, node.operands)) if node.op in ("and", "or") else node.op in _RELATIONS
    return isinstance(node, n.Unary) and node.op == "not"


def _boundary(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    left, right = map(_quote, node.children)
    case = f"{left} equals {right}"
    if "=" in rewrite.text:
        yield f"The comparison includes the boundary where {case}, which it must exclude."
        yield from _tell_outcome(node, gained=case)
    else:
        yield f"The comparison excludes the boundary where {case}, which it must include."
        yield from _tell_outcome(node, lost=case)


def _comparison(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    left, right = map(_quote, node.children)
    written = context.source.read(rewrite.start, rewrite.end)
    now, meant = (f"{left} {_RELATIONS[sign]} {right}" for sign in (rewrite.text, written))
    yield f"The test is the wrong way round: it holds when {now}, instead of when {meant}."
    # Where both sides are equal, `<=` and `>=` agree.
    strict = (sign.replace("<=", "<").replace(">=", ">") for sign in (rewrite.text, written))
    yield from _tell_outcome(node, *(f"{left} {_RELATIONS[sign]} {right}" for sign in strict))


def _null_check(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    if rewrite.text.endswith("in"):
        yield from _comparison(node, rewrite, context)
        return
    left, right = node.children
    value, null = _quote(right if n.is_null(left) else left), context.semantics.null
    missing, present = f"{value} is {null}", f"{value} has a value"
    now, meant = (missing, present) if rewrite.text in ("is", "==", "===") else (present, missing)
    yield f"The {null} check on {value} is inverted: it holds when {now}, instead of when {meant}."
    yield from _tell_outcome(node, now, meant)


def _connective(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    left, right = map(_quote, node.children)
    case = f"only one of {left} and {right} holds"
    if rewrite.text in ("or", "||"):
        yield f"With `{rewrite.text}`, one of {left} and {right} is enough, but both are required."
        yield from _tell_outcome(node, gained=case)
    else:
        yield f"With `{rewrite.text}`, both {left} and {right} are required, but one is enough."
        yield from _tell_outcome(node, lost=case)


def _negation(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    if isinstance(node, n.Unary):
        value = _quote(node.operand)
        yield f"The test of {value} is inverted: its negation is missing."
        yield from _tell_outcome(node, f"{value} is true", f"{value} is false")
    else:
        value = _quote(node)
        yield f"The test of {value} is inverted: it is negated by mistake."
        yield from _tell_outcome(node, f"{value} is false", f"{value} is true")


def _clause(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    assert isinstance(node, n.Operation)
    left, right = node.operands
    kept, dropped = map(_quote, (left, right) if left.text == rewrite.text else (right, left))
    yield f"The condition tests only {kept}, and lacks the check {dropped}."
    if node.op == "and":
        yield from _tell_outcome(node, gained=f"{kept} holds although {dropped} does not")
    else:
        yield from _tell_outcome(node, lost=f"{dropped} holds but {kept} does not")


def _branches(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    condition, then, otherwise = map(_quote, node.children)
    yield f"The ternary on {condition} is backwards: its branches {then} and {otherwise} are swapped."
    yield f"The value is {otherwise} when {condition} holds, and {then} when it does not."


def _loop_exit(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    loop, guard = node.enclosing(n.Loop), node.parent and node.parent.parent
    assert loop
    name = f"loop over {_quote(loop.iterable)}" if loop.iterable else f"loop in `{context.function.name}`"
    when = f" when {_quote(guard.condition)}" if isinstance(guard, n.If) and guard.then is node.parent else ""
    if rewrite.text.startswith("break"):
        yield f"`break` leaves the {name}{when}, where it should only skip to the next item."
        yield f"The {name} stops early{when}, and the remaining items are never processed."
    else:
        yield f"`continue` skips to the next item of the {name}{when}, where it should leave the loop."
        yield f"The {name} keeps going{when}, and later items are processed too."


def _tell_sum(total: n.Node, amount: str, *, adds: bool) -> str:
    done, meant = ("added to", "subtracted from") if adds else ("subtracted from", "added to")
    return f"{amount} is {done} {_quote(total)} instead of {meant} it."


def _arithmetic(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    left, right = node.children
    yield _tell_sum(left, _quote(right), adds=rewrite.text == "+")
    if isinstance(right, n.Literal) and isinstance(right.value, int) and (subject := _name_result(node)):
        yield f"{subject} comes out {2 * right.value} too {'high' if rewrite.text == '+' else 'low'}."


def _name_result(node: n.Node) -> str:
    """What takes the node's value, if that has a name."""
    match node.parent:
        case n.Assign(target=target, value=value, op="=") if value is node:
            return _quote(target)
        case n.Keyword(name=name):
            return f"`{name}`"
        case n.Jump(kind="return") if (function := node.enclosing(n.Function)) and function.name:
            return f"The result of `{function.name}`"
    return ""


def _operands(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    assert isinstance(node, n.Operation)
    left, right = map(_quote, node.operands)
    action = f"subtracts {left} from {right}" if node.op == "-" else f"divides {right} by {left}"
    yield f"The operands are swapped: it {action}."
    if subject := _name_result(node):
        yield f"{subject} {'has the wrong sign' if node.op == '-' else 'is the inverse of the ratio'}."


def _update(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    assert isinstance(node, n.Assign)
    adds, target = "-" in node.op, _quote(node.target)
    yield _tell_sum(node.target, _quote(node.value) if node.value else "1", adds=adds)
    yield f"{target} {'goes up where it should go down' if adds else 'goes down where it should go up'}."


def _accumulation(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    target, value = map(_quote, node.children)
    yield f"{value} is assigned to {target} instead of added to it."
    yield f"{target} keeps only the last {value}, and what it held before is lost."


def _constant(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    wrong, right, place = int(rewrite.text), int(node.text), rewrite.shown
    others = [child for child in place.children if child is not node]
    beside = _quote(others[0]) if others else f"`{context.function.name}`"
    yield f"The {wrong} used with {beside} is one too {'high' if wrong > right else 'low'}: it must be {right}."
    if isinstance(place, n.Index) and place.index is node:
        yield f"It takes item {wrong} of {beside} instead of item {right}."
    elif isinstance(place, n.Operation) and len(place.operands) == 2 and place.operands[1] is node:
        yield from _tell_limit(place, beside, wrong, right)


def _tell_limit(test: n.Operation, value: str, wrong: int, right: int) -> Iterator[str]:
    if test.op in ("==", "!="):
        gained, lost = (wrong, right) if test.op == "==" else (right, wrong)
        yield from _tell_outcome(test, f"{value} is {gained}", f"{value} is {lost}")
    elif test.op in ("<", "<=", ">", ">="):
        case = f"{value} is {min(wrong, right) if test.op in ('<', '>=') else max(wrong, right)}"
        is_wider = (wrong > right) == (test.op[0] == "<")
        yield from _tell_outcome(test, gained=case) if is_wider else _tell_outcome(test, lost=case)


def _boolean(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    values = f"`{rewrite.text}` instead of `{node.text}`"
    match node.parent:
        case n.Call(callee=callee):
            yield f"{_quote(callee)} is passed {values}."
        case n.Keyword(name=name, parent=n.Call(callee=callee)):
            yield f"{_quote(callee)} is called with `{name}` set to {values}."
        case n.Jump(parent=n.Block(parent=n.If(condition=condition, then=then))) if node.parent.parent is then:
            yield f"{_name_result(node) or 'The result'} is {values} when {_quote(condition)}."
        case _:
            yield f"{_name_result(node) or f'The value in `{context.function.name}`'} is {values}."


def _arguments(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    assert isinstance(node, n.Call)
    first, second = (_quote(one) for one in node.args if one.offset == rewrite.start or one.end_offset == rewrite.end)
    yield f"The arguments {first} and {second} of {_quote(node.callee)} are swapped."
    yield f"{_quote(node.callee)} gets {second} where it expects {first}, and {first} where it expects {second}."


def _variable(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    wrong, right = f"`{rewrite.text}`", _quote(node)
    yield f"`{context.function.name}` reads the parameter {wrong} here instead of {right}."
    if isinstance(node.parent, n.Call):
        yield f"{_quote(node.parent.callee)} gets {wrong} where it expects {right}."
    elif subject := _name_result(node):
        yield f"{subject} takes the value of {wrong}, and not of {right}."


def _call(node: n.Node, rewrite: Rewrite, context: MutationContext) -> Iterator[str]:
    assert isinstance(node, n.Call)
    values = " and ".join(map(_quote, [node.receiver, *node.args] if node.receiver else node.args))
    yield f"It calls `{rewrite.text}` instead of `{node.name}`" + (f" on {values}." if values else ".")


_DESCRIBERS: dict[str, Callable[[n.Node, Rewrite, MutationContext], Iterator[str]]] = {
    "boundary-shifted": _boundary, "comparison-reversed": _comparison, "equality-inverted": _comparison,
    "null-check-inverted": _null_check, "connective-swapped": _connective, "negation-flipped": _negation,
    "clause-dropped": _clause, "branches-swapped": _branches, "loop-exit-swapped": _loop_exit,
    "arithmetic-swapped": _arithmetic, "operands-swapped": _operands, "update-reversed": _update,
    "accumulation-lost": _accumulation, "constant-off-by-one": _constant, "boolean-flipped": _boolean,
    "arguments-swapped": _arguments, "wrong-variable": _variable, "opposite-call": _call,
}  # fmt: skip
