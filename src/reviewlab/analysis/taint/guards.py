"""What a condition proves about the input that it tests, on the path where it holds and on the one where it fails."""

import re
from collections.abc import Iterable

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import access_paths, interprocedural
from reviewlab.analysis.taint.frame import Frame, Invocation
from reviewlab.analysis.taint.models import find_named_kinds, split_name, validates
from reviewlab.analysis.taint.values import UNKNOWN, Presumption, Taint, Value

NORMALISED = "normalised"  # in `Taint.cleared`: the path has no `..` left in it, so its prefix can be trusted

_WITHOUT = {"..": ("path",), "/": ("path",), "'": ("sql", "xpath"), "<": ("html",), "//": ("redirect",)}
_MEMBERSHIP = {"contains", "containsKey"}
_EQUALITY = {"equals", "equalsIgnoreCase", "contentEquals"}
_PREFIX = {"startswith", "startsWith", "is_relative_to"}
_CHARACTER_CLASS = {"isdigit", "isdecimal", "isnumeric", "isalnum", "isalpha", "isidentifier"}
_MATCHING = {"match", "fullmatch", "matches", "isNumeric", "isAlphanumeric", "isAlpha"}
_SAME_TEXT = {"lower", "upper", "strip", "casefold", "toLowerCase", "toUpperCase", "trim", "toString"}
_HOST = {"netloc", "hostname", "host", "getHost", "getAuthority"}
_MAX_CONDITION = 3000  # characters of its `key`: about a hundred nodes


def assume(frame: Frame, condition: n.Node | None, holds: bool) -> None:
    """Narrows the variables to the path on which `condition`, already evaluated, came out as `holds`."""
    if condition is None or not frame.is_reachable or len(condition.key) > _MAX_CONDITION:
        return
    # Its parts are evaluated again, which must not report anything a second time.
    flows, calls = len(frame.run.flows), len(frame.run.calls)
    _narrow(frame, condition, holds)
    del frame.run.flows[flows:], frame.run.calls[calls:]


def trust(frame: Frame, subject: n.Node) -> None:
    """Untaints an expression that is known to be one of a few harmless values."""
    while isinstance(subject, n.Call) and subject.name in _SAME_TEXT and subject.receiver:
        subject = subject.receiver
    if not (value := frame.evaluate(subject)).is_untrusted:
        return
    if n.last_name(subject) in _HOST:
        _clear(frame, value, ["redirect"])
    if n.last_name(subject) in ("commonpath", "commonprefix", "parent", "getParent", "getParentFile"):
        _clear_if_normalised(frame, value)
    _replace(frame, subject, value.untaint())


def mark_validated(frame: Frame, call: n.Call) -> None:
    """Marks the arguments of a call that may have validated them."""
    for subject in (*call.args, *(keyword.value for keyword in call.keywords)):
        if (value := access_paths.peek(frame, subject)).all_taints:
            _replace(frame, subject, value.mark_uncertain(f"`{call.name}` may already check it"))


def kinds_safe_without(text: object) -> tuple[str, ...]:
    """The kinds of sink that cannot be attacked with input that lacks this text."""
    return _WITHOUT.get(".." if text in ("../", "/..") else str(text), ())


def _narrow(frame: Frame, test: n.Node, holds: bool) -> None:
    match test:
        case n.Unary(op="not", operand=operand):
            _narrow(frame, operand, not holds)
        case n.Operation(op="and" | "or" as op, operands=operands) if holds == (op == "and"):
            for operand in operands:
                _narrow(frame, operand, holds)
        case n.Operation(op="and" | "or", operands=operands):
            _narrow_to_any(frame, operands, holds)
        case n.Operation(op="is" | "==" | "is not" | "!=" as op, operands=[n.Call() as call, n.Literal(value=None)]):
            _narrow(frame, call, holds == (op in ("is not", "!=")))
        case n.Assign(value=n.Node() as value):
            _narrow(frame, value, holds)
        case n.Operation(operands=[_, _]) if access_paths.is_repeatable(test):
            _comparison(frame, test, holds)
        case n.Call() if access_paths.is_repeatable(test) and (test.name not in _HOST):
            _predicate(frame, test, holds)
        case _ if n.last_name(test) in _HOST and not holds:
            _clear(frame, access_paths.peek(frame, test), ["redirect"])


def _narrow_to_any(frame: Frame, tests: list[n.Node], holds: bool) -> None:
    """Narrows by a disjunction, keeping only what each of the tests would prove alone."""
    start, ends = frame.fork(), []
    for test in tests:
        frame.resume(start)
        _narrow(frame, test, holds)
        ends += frame.fork()
    frame.resume(ends)


def _comparison(frame: Frame, test: n.Operation, holds: bool) -> None:
    left, right = test.operands
    if test.op in ("in", "not in"):
        _containment(frame, right, left, holds == (test.op == "in"))
    elif test.op in ("==", "!=") and holds == (test.op == "=="):
        _equality(frame, left, right)


def _equality(frame: Frame, left: n.Node, right: n.Node) -> None:
    for subject, other in ((left, right), (right, left)):
        if not frame.evaluate(other).is_untrusted:
            trust(frame, subject)


def _containment(frame: Frame, whole: n.Node, part: n.Node, holds: bool) -> None:
    container = frame.evaluate(whole)
    if not holds:
        _clear(frame, container, kinds_safe_without(frame.evaluate(part).constant))
    elif not container.is_untrusted:
        trust(frame, part)
    elif n.last_name(whole) == "parents":
        _clear_if_normalised(frame, container)


def _predicate(frame: Frame, call: n.Call, holds: bool) -> None:
    name, receiver = call.name, call.receiver
    if receiver and call.args and name in _MEMBERSHIP:
        _containment(frame, receiver, call.args[0], holds)
    elif receiver and call.args and name in _PREFIX:
        _prefix(frame, frame.evaluate(receiver), frame.evaluate(call.args[0]), holds)
    elif receiver and call.args and name in _EQUALITY:
        if holds:
            _equality(frame, receiver if len(call.args) == 1 else call.args[1], call.args[0])
    elif name in _MATCHING | _CHARACTER_CLASS | {"search", "find"} and not interprocedural.resolve(frame, call):
        _pattern(frame, call, holds)
    elif any(frame.evaluate(argument).all_taints for argument in call.args):
        _call_predicate(frame, call, holds)


def _call_predicate(frame: Frame, call: n.Call, holds: bool) -> None:
    """Narrows by the test that one of the project's functions returns. Any other may check its arguments."""
    callee = interprocedural.resolve(frame, call)
    function = callee.function if callee else None
    if callee and function and (test := _find_only_result(function)) and frame.can_enter(function, callee.file):
        invocation = Invocation(call, (), UNKNOWN, [frame.evaluate(argument) for argument in call.args], {})
        inner = interprocedural.bind_arguments(frame, invocation, callee, UNKNOWN)
        assume(inner, test, holds)
        interprocedural.propagate_to_caller(frame, inner, invocation, callee)
    elif callee or validates(call.name):
        mark_validated(frame, call)
        # A name such as `is_safe_url` says what it vouches for.
        vouches = holds and not {"safe", "allow", "allowed"}.isdisjoint(split_name(call.name))
        if vouches and (kinds := find_named_kinds(call.name)):
            presumption = Presumption("sanitiser", call.name, frozenset(kinds))
            _replace(frame, call.args[0], frame.evaluate(call.args[0]).presume(presumption))


def _find_only_result(function: n.Function) -> n.Node | None:
    """The result of a function that has no other statement, apart from its docstring."""
    first, *rest = [node for node in function.body.statements if not isinstance(node, n.Literal)] or [function]
    result = first.value if isinstance(first, n.Jump) and first.kind == "return" and not rest else None
    return result.args[0] if isinstance(result, n.Call) and result.name == "bool" and result.args else result


def _prefix(frame: Frame, subject: Value, prefix: Value, holds: bool) -> None:
    if not holds:
        _clear(frame, subject, ["redirect"] if prefix.constant == "//" else [])
        if prefix.constant in ("..", "../"):
            _clear_if_normalised(frame, subject)
    elif not prefix.is_untrusted:
        _clear_if_normalised(frame, subject)
        # `//host` starts with a slash too, and any site starts with a scheme.
        if not re.fullmatch(r"/|https?(:/*)?", prefix.text or ""):
            _clear(frame, subject, ["redirect"])


def _pattern(frame: Frame, call: n.Call, holds: bool) -> None:
    """Narrows by a regular expression: a match proves the input safe, as does a failed search for bad characters."""
    matcher = call.receiver if isinstance(call.receiver, n.Call) and call.receiver.name == "matcher" else call
    subjects = [*filter(None, [matcher.receiver]), *matcher.args]
    patterns = [text for subject in subjects if (text := frame.evaluate(subject).constant) and isinstance(text, str)]
    if call.name in ("search", "find"):
        is_proof = any(text[0] + text[-1] == "^$" if holds else text[0] == "[" for text in patterns)
    else:
        is_proof = holds and not any(re.search(r"(?<!\\)\.[*+]", pattern) for pattern in patterns)
    if is_proof and call.name == "match" and not all(pattern.endswith(("$", "\\Z")) for pattern in patterns):
        mark_validated(frame, call)  # it checks only the start
    elif is_proof:
        for subject in subjects:
            trust(frame, subject)
    elif not patterns and call.name in ("search", "find") and (matcher is not call or call.name == "search"):
        mark_validated(frame, matcher)


def _clear_if_normalised(frame: Frame, checked: Value) -> None:
    if any(NORMALISED in taint.cleared for taint in checked.all_taints):
        _clear(frame, checked, ["path"])


def _clear(frame: Frame, checked: Value, kinds: Iterable[str]) -> None:
    """Sanitises a checked value and what it was computed from, as a check of a URL's host covers the URL."""
    added, tested = frozenset(kinds), checked.all_taints

    def clear(taint: Taint) -> Taint:
        is_tested = any(taint.shares_lineage(other) for other in tested)
        return taint._replace(cleared=taint.cleared | added) if is_tested else taint

    if added and tested:
        frame.variables = {name: value.map_taints(clear) for name, value in frame.variables.items()}


def _replace(frame: Frame, subject: n.Node, value: Value) -> None:
    if isinstance(subject, n.Name):
        access_paths.store(frame, subject, value)
    else:
        frame.bind(subject.key, value)
