"""What a condition proves about the input that it tests, on the path where it holds and on the one where it fails."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_await, list_returned
from reviewlab.analysis.taint import access_paths, dispatch, interprocedural
from reviewlab.analysis.taint.frame import Frame, Invocation, Variables
from reviewlab.analysis.taint.hints import looks_up, proves_nothing, validates
from reviewlab.analysis.taint.values import UNKNOWN, Closure, Presumption, Taint, Value, extend_names

NORMALISED = "normalised"  # in `Taint.cleared`: the path has no `..` left in it, so its prefix can be trusted

_SITES = ("redirect", "url")
_WITHOUT = {
    **dict.fromkeys(("..", ".", "/"), ("path",)),
    "'": ("sql", "xpath"),
    "<": ("html",),
    "//": _SITES,
    "://": _SITES,
}
_MEMBERSHIP = {"contains", "containsKey", "includes", "has", "hasOwn", "hasOwnProperty", "Contains", "ContainsAny"}
_EQUALITY = {"equals", "equalsIgnoreCase", "contentEquals", "EqualFold"}
_PREFIX = {"startswith", "startsWith", "is_relative_to", "HasPrefix"}
_SUFFIX = {"endswith", "endsWith", "HasSuffix"}
_CHARACTER_CLASS = {"isdigit", "isdecimal", "isnumeric", "isalnum", "isalpha", "isidentifier"}
_MATCHING = {"match", "fullmatch", "matches"}
_SEARCHING = {"search", "find", "test", "exec", "MatchString", "FindStringSubmatch"}
SAME_TEXT = {
    "lower", "upper", "strip", "casefold", "toLowerCase", "toUpperCase", "trim", "toString", "str", "String", "ToLower",
    "ToUpper", "TrimSpace",
}  # fmt: skip
_HOST = {"netloc", "hostname", "host", "origin", "getHost", "getAuthority", "Host", "Hostname"}
_NOT_FOUND = {("==", -1), ("<", 0), ("<=", -1)}
_FOUND = {("!=", -1), (">", -1), (">=", 0)}
_MAX_CONDITION = 3000  # characters of its `key`: about a hundred nodes


def assume(frame: Frame, condition: n.Node | None, holds: bool) -> None:
    """Narrows the variables to the path on which `condition`, already evaluated, came out as `holds`."""
    if condition and frame.is_reachable and frame.run.has_taints and len(condition.key) <= _MAX_CONDITION:
        with frame.run.silence():
            _narrow(frame, condition, holds)


def assume_returned(frame: Frame, call: n.Call) -> None:
    """Narrows by a call whose result is dropped, since it may be there to raise on bad input."""
    with frame.run.silence():
        if call.args and frame.run.models.parsers.find(_name_call(frame, call)):
            trust(frame, call.args[0])
        elif validates(call.name) and _has_input(frame, call) and not _is_understood(frame, call):
            for subject in _list_subjects(call):
                _replace(
                    frame,
                    subject,
                    access_paths.peek(frame, subject).mark_uncertain(f"`{call.name}` may already check it"),
                )


def assume_result(frame: Frame, *, holds: bool) -> None:
    """Narrows a function that has run to the returns at which its result may be `holds`, or its error nil."""
    gives_error = frame.semantics.spreads_results and frame.function.returns.rstrip(")").endswith("error")
    ends: list[Variables] = []
    for (jump, value), state in zip(frame.returned, frame.exits["return"], strict=False):
        is_listed = frame.semantics.spreads_results and isinstance(jump.value, n.Collection)
        last = jump.value.children[-1] if is_listed and jump.value else jump.value
        if gives_error:
            truth = (
                True
                if n.is_null(last)
                else None
                if isinstance(last, n.Call) and "err" not in last.text.lower()
                else False
            )
        else:
            truth = (value.items[-1] if is_listed and value.items else value).truth
        if truth in (None, holds):
            frame.resume([state])
            assume(frame, last if truth is None else None, holds)
            ends += frame.fork()
    if ends:
        frame.resume(ends)


def remember_test(frame: Frame, node: n.Assign) -> None:
    """Notes that a variable holds the outcome of a test, such as a truth value, a match or an error."""
    target = node.target
    if isinstance(target, n.Collection) and frame.semantics.spreads_results and target.items:
        target = target.items[-1]
    if isinstance(target, n.Name):
        frame.tests.pop(target.id, None)
        is_test = isinstance(node.value, n.Call | n.Operation | n.Unary | n.Index) and node.op == "="
        if is_test and node.value and all(name.id != target.id for name in node.value.find(n.Name)):
            frame.tests[target.id] = node.value


def trust(frame: Frame, subject: n.Node) -> None:
    """Untaints an expression that is known to be one of a few harmless values."""
    while isinstance(subject, n.Cast) or (isinstance(subject, n.Call) and subject.name in SAME_TEXT):
        inner = subject.value if isinstance(subject, n.Cast) else next(iter(subject.args), subject.receiver)
        if not inner:
            return
        subject = inner
    if not (value := access_paths.peek(frame, subject)).is_untrusted:
        return
    if n.last_name(subject) in _HOST or (isinstance(subject, n.Name) and _HOST & {_name_last(value)}):
        _clear(frame, subject, _SITES)
    if n.last_name(subject) in ("commonpath", "commonprefix", "parent", "getParent", "getParentFile", "dirname", "Dir"):
        _clear_if_normalised(frame, subject)
    _replace(frame, subject, value.untaint())
    # A test of a trimmed copy covers the original.
    if isinstance(original := frame.tests.get(n.dotted(subject)), n.Call) and original.name in SAME_TEXT:
        trust(frame, original)


def kinds_safe_without(text: object) -> tuple[str, ...]:
    """The kinds of sink that cannot be attacked with input that lacks this text."""
    return _WITHOUT.get(".." if text in ("../", "/..") else str(text), ())


def change_lineage(frame: Frame, checked: Value, change: Callable[[Value], Value]) -> None:
    """Changes a checked value and what it was computed from, as a check of a URL's host covers the URL."""
    if not (tested := checked.all_taints):
        return

    def apply(taint: Taint) -> Taint | None:
        is_tested = any(taint.shares_lineage(other) for other in tested)
        return next(iter(change(Value((taint,))).taints), None) if is_tested else taint

    frame.variables = {name: value.map_taints(apply) for name, value in frame.variables.items()}
    # The next read of the same source is the same input.
    for source in (taint.source for taint in tested if not isinstance(taint.source, n.Parameter)):
        while isinstance(read := source.parent, n.Attribute | n.Index) and read.owner is source:
            if isinstance(read.parent, n.Call) and read.parent.callee is read:
                source = read.parent if n.last_name(read).lower() == "get" else source
                break
            source = read
        if frame.function in source.ancestors() and (value := access_paths.peek(frame, source)).taints:
            frame.bind(source.key, change(value))


def _narrow(frame: Frame, test: n.Node, holds: bool) -> None:
    match test:
        case n.Unary(op="not", operand=operand):
            _narrow(frame, operand, not holds)
        case n.Unary(op="await", operand=operand) | n.Assign(value=n.Node() as operand):
            _narrow(frame, operand, holds)
        case n.Operation(op="and" | "or" as op, operands=operands) if holds == (op == "and"):
            for operand in operands:
                _narrow(frame, operand, holds)
        case n.Operation(op="and" | "or", operands=operands):
            _narrow_to_any(frame, operands, holds)
        case n.Operation(op="is" | "==" | "is not" | "!=" as op, operands=[subject, n.Literal(value=None)]):
            # A nil error means that the test passed.
            is_error = frame.semantics.spreads_results and "err" in subject.text.lower()
            _narrow(frame, subject, holds == ((op in ("is", "==")) == is_error))
        case n.Operation(op="==" | "!=" as op, operands=[subject, n.Literal(value=bool(truth))]):
            _narrow(frame, subject, holds == ((op == "==") == truth))
        case n.Name(id=name) if name in frame.tests:
            earlier = frame.tests.pop(name)
            _narrow(frame, earlier, holds)
            frame.tests[name] = earlier
        case n.Operation(operands=[_, _]) if access_paths.is_repeatable(test):
            _comparison(frame, test, holds)
        case n.Index(owner=owner, index=index) if access_paths.is_repeatable(test):
            _containment(frame, owner, index, holds)
        case n.Call() if test.name not in _HOST:
            _predicate(frame, test, holds)
        case _ if n.last_name(test) in _HOST and not holds:
            _clear(frame, test, _SITES)
        case n.Name() if not holds:
            _replace(frame, test, frame.evaluate(test).untaint())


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
    elif isinstance(left, n.Unary) and left.op == "typeof":
        if holds == (test.op == "==") and (kind := frame.evaluate(right).constant) != "object":
            value = frame.evaluate(left.operand)
            _replace(frame, left.operand, value.sanitise(["nosql"]) if kind == "string" else value.untaint())
    elif isinstance(left, n.Call) and left.name in ("indexOf", "find") and left.receiver and left.args:
        outcome = (test.op, frame.evaluate(right).constant)
        if outcome in _FOUND | _NOT_FOUND:
            _containment(frame, left.receiver, left.args[0], holds == (outcome in _FOUND))
        elif outcome in (("==", 0), ("!=", 0)):
            _prefix(frame, left.receiver, frame.evaluate(left.args[0]), holds == (test.op == "=="))
    elif test.op in ("==", "!=") and holds == (test.op == "=="):
        _equality(frame, left, right)
    elif isinstance(left, n.Call) and left.name == "len" and frame.evaluate(right).constant == 0:
        _narrow(frame, left, holds)


def _equality(frame: Frame, left: n.Node, right: n.Node) -> None:
    for subject, other in ((left, right), (right, left)):
        value = frame.evaluate(other)
        if not value.is_chosen:
            trust(frame, subject)
        elif value.taints and all("path" in taint.cleared for taint in value.taints):
            _clear(frame, subject, ["path"])  # it equals its own base name


def _containment(frame: Frame, whole: n.Node, part: n.Node, holds: bool) -> None:
    if not holds:
        _clear(frame, whole, kinds_safe_without(frame.evaluate(part).constant))
    elif n.last_name(whole) == "parents":
        _clear_if_normalised(frame, whole)
    elif not frame.evaluate(whole).is_chosen:
        trust(frame, part)


def _predicate(frame: Frame, call: n.Call, holds: bool) -> None:
    name = call.name
    if not access_paths.is_repeatable(call):
        _quantifier(frame, call, holds)
        return
    # `strings.HasPrefix(a, b)` and `Objects.equals(a, b)` read as `a.HasPrefix(b)` does.
    operands = (
        call.args if len(call.args) == 2 and name not in _MATCHING else [*filter(None, [call.receiver]), *call.args]
    )
    is_known = name in _MEMBERSHIP | _PREFIX | _SUFFIX | _EQUALITY | _MATCHING | _SEARCHING | _CHARACTER_CLASS
    if not any(frame.evaluate(operand).all_taints for operand in (*operands, *call.keywords)):
        return
    if not is_known or dispatch.resolve(frame, call):
        _call_predicate(frame, call, holds)
    elif name in _MATCHING | _SEARCHING | _CHARACTER_CLASS:
        _pattern(frame, call, holds)
    elif len(operands) == 2 and name in _MEMBERSHIP:
        _containment(frame, operands[0], operands[1], holds)
    elif len(operands) == 2 and name in _PREFIX:
        _prefix(frame, operands[0], frame.evaluate(operands[1]), holds)
    elif len(operands) == 2 and holds and name in _EQUALITY:
        _equality(frame, *operands)
    elif holds and name in _SUFFIX and n.last_name(operands[0]) in _HOST:
        _clear(frame, operands[0], _SITES)


def _quantifier(frame: Frame, call: n.Call, holds: bool) -> None:
    """Narrows by a test such as `any(url.startswith(site) for site in SITES)` or `SITES.some(site => ...)`."""
    inner = call.args[0] if call.args else None
    body = inner.body.statements if isinstance(inner, n.Loop | n.Function) else []
    test = body[0].value if len(body) == 1 and isinstance(body[0], n.Jump) else body[0] if len(body) == 1 else None
    if holds and call.name in ("any", "some", "anyMatch", "find") and test:
        _narrow(frame, test, holds)
    elif test and call.name in ("any", "some", "anyMatch", "all", "every", "allMatch", "noneMatch"):
        for name in (name for name in call.find(n.Name) if name.id in frame.variables):
            _replace(frame, name, frame.evaluate(name).presume(Presumption("check", call.name)))


def _call_predicate(frame: Frame, call: n.Call, holds: bool) -> None:
    """Narrows by what one of the project's functions returns. Any other may check its arguments."""
    callee, models, names = dispatch.resolve(frame, call), frame.run.models, _name_call(frame, call)
    is_known = any(table.find(names) for table in models.known)
    if holds and looks_up(call.name) and len(call.args) == 1 and frame.evaluate(call.args[0]).taints and not is_known:
        _presume_checked(frame, call, "path")  # it is the key of something that exists
    if callee and interprocedural.can_call(frame, Closure(callee)):
        keywords = {keyword.name: frame.evaluate(keyword.value) for keyword in call.keywords}
        invocation = Invocation(call, (), UNKNOWN, [frame.evaluate(argument) for argument in call.args], keywords)
        inner = interprocedural.interpret(frame, invocation, Closure(callee), access_paths.peek(frame, call.receiver))
        ended = inner.variables
        assume_result(inner, holds=holds)
        interprocedural.propagate_to_caller(frame, inner, invocation)
        inner.variables = ended
        if not _is_understood(frame, call) and _is_a_test(callee.function):
            _presume_checked(frame, call)
    elif call.name in ("bool", "Boolean", "len") and call.args:
        _narrow(frame, call.args[0], holds)
    elif call.name == "isinstance" and len(call.args) == 2:
        is_text = holds and not re.search("dict|list|Mapping", call.args[1].text)
        _replace(frame, call.args[0], frame.evaluate(call.args[0]).sanitise(["nosql"] * is_text))
    elif call.args and (call.name == "isNaN" or models.parsers.find(names)):
        if holds != (call.name == "isNaN"):
            trust(frame, call.args[0])
    elif call.name in ("IsLocal", "IsAbs") and holds == (call.name == "IsLocal"):
        _clear(frame, next(iter(call.args), call.receiver or call), ["path"] if holds else _SITES * (not call.args))
    elif not (proves_nothing(call.name) or is_known):
        # A variable may hold any call's result, which is then tested only for being there.
        is_stored = isinstance(call.parent, n.Assign) or is_await(call.parent)
        if (
            validates(call.name)
            or "match" in call.name.lower()
            or (call.args and not (is_stored or looks_up(call.name)))
        ):
            _presume_checked(frame, call)


def _is_a_test(function: n.Function | None) -> bool:
    """Whether all that a function gives back is a verdict."""
    results = list_returned(function) if function else []
    verdicts = (node.children[0] if isinstance(node, n.Collection) and node.children else node for node in results)
    return any(isinstance(node, n.Literal) and isinstance(node.value, bool) for node in verdicts) or bool(
        function and function.returns == "error" and validates(function.name)
    )


def _is_understood(frame: Frame, call: n.Call) -> bool:
    """Whether the callee is analysed. One that tests in a loop, or tests what it has rewritten, is more than can be."""
    function = callee.function if (callee := dispatch.resolve(frame, call)) else None
    if not (callee and function and frame.can_enter(function, callee.file)):
        return False
    is_rewritten = any(interprocedural.rewrites(function, name) for name in function.parameter_names)
    return not any(test.enclosing(n.Loop) or is_rewritten for test in function.find(n.If))


def _presume_checked(frame: Frame, call: n.Call, *kinds: str) -> None:
    for subject in _list_subjects(call):
        checked = access_paths.peek(frame, subject)
        presume = partial(Value.presume, presumption=Presumption("check", call.name, frozenset(kinds)))
        if isinstance(subject, n.Call):
            change_lineage(frame, checked, presume)
        elif checked.all_taints:
            _replace(frame, subject, presume(checked))


def _list_subjects(call: n.Call) -> list[n.Node]:
    return [*call.args, *(keyword.value for keyword in call.keywords), *filter(None, [call.receiver])]


def _prefix(frame: Frame, subject: n.Node, prefix: Value, holds: bool) -> None:
    if not holds:
        _clear(frame, subject, _SITES if prefix.constant == "//" else [])
        if (prefix.text or "").startswith(".."):
            _clear_if_normalised(frame, subject)
    elif not prefix.is_chosen:
        _clear_if_normalised(frame, subject)
        # `//host` starts with a slash too, and any site starts with a scheme.
        texts = [item.text or "" for item in prefix.items] or [prefix.text or ""]
        if not any(re.fullmatch(r"/|https?(:/*)?", text) for text in texts):
            _clear(frame, subject, _SITES)


def _pattern(frame: Frame, call: n.Call, holds: bool) -> None:
    """Narrows by a regular expression: a match proves the input safe, as does a failed search for bad characters."""
    matcher = call.receiver if isinstance(call.receiver, n.Call) and call.receiver.name == "matcher" else call
    subjects = [*filter(None, [matcher.receiver]), *matcher.args]
    values = [frame.evaluate(subject) for subject in subjects]
    patterns = [value.text for value in values if value.text and not value.taints]
    is_loose = any(re.search(r"(?<!\\)\.[*+]|(\\S|\[\^[^]]{1,3}\])[*+]", pattern) for pattern in patterns)
    if call.name in _SEARCHING or any("RegExp" in value.names for value in values):
        is_proof = any(text[0] + text[-1] == "^$" and not is_loose if holds else text[0] == "[" for text in patterns)
        is_partial = not patterns or (holds and any(re.match(r"\^(?!https?\??:?[\\/]*$)", text) for text in patterns))
    else:
        is_whole = call.name != "match" or all(pattern.endswith(("$", "\\Z")) for pattern in patterns)
        is_proof, is_partial = holds and not is_loose and is_whole, holds and not is_loose
    if is_proof:
        for subject in subjects:
            trust(frame, subject)
    elif is_partial and (call.name != "find" or matcher is not call):
        _presume_checked(frame, matcher)


def _has_input(frame: Frame, call: n.Call) -> bool:
    return any(access_paths.peek(frame, part).all_taints for part in (*call.args, *call.keywords))


def _name_call(frame: Frame, call: n.Call) -> tuple[str, ...]:
    if call.receiver:
        return extend_names(access_paths.peek(frame, call.receiver).names, call.name)
    return access_paths.peek(frame, call.callee).names


def _name_last(value: Value) -> str:
    return next((name.rpartition(".")[2] for name in value.names), "")


def _clear_if_normalised(frame: Frame, subject: n.Node) -> None:
    if any(NORMALISED in taint.cleared for taint in access_paths.peek(frame, subject).all_taints):
        _clear(frame, subject, ["path"])


def _clear(frame: Frame, subject: n.Node, kinds: Iterable[str]) -> None:
    if added := frozenset(kinds):
        change_lineage(frame, access_paths.peek(frame, subject), lambda value: value.sanitise(added))


def _replace(frame: Frame, subject: n.Node, value: Value) -> None:
    subject = subject.operand if is_await(subject) else subject
    if not isinstance(subject, n.Name):
        frame.bind(subject.key, value)
    elif subject.id in frame.variables:
        frame.bind(subject.id, value)
