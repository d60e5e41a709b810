"""Decides whether what reaches a sink can do harm there, and records the flow if so."""

import re
from collections.abc import Iterator

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import access_paths, words
from reviewlab.analysis.taint.entities import resolves_entities
from reviewlab.analysis.taint.frame import Flow, Frame, Invocation
from reviewlab.analysis.taint.values import HOLE, UNKNOWN, Value, derived, sequence
from reviewlab.settings.flow import Sink

_INTERPRETER = re.compile(r"(.*[/\\])?((ba|z|da|k)?sh|cmd|powershell|pwsh)(\.exe)?", re.IGNORECASE)
_FIXED_SITE = re.compile(r"(https?:)?//[^/\0]+[/?#]|/[^/\\\0]|[\w.-]*[?#]|[\w.-]+/")
_NOT_TEXT = re.compile(r"json|(dict|list|\.args|\.form)$")
_PRIVILEGE = re.compile(r"\b(user ?id|uid|account ?id|roles?|admin|permissions?|authenticated)\b")
_LOGS_IN = re.compile(r"passw|authenticat|credential", re.IGNORECASE)


def check_call(frame: Frame, call: Invocation) -> bool:
    """Whether the call is a sink. What one returns, such as rows or a file, is no longer the input."""
    is_sink = False
    for sink in frame.run.knowledge.sinks.find(call.names):
        for value in _arguments(sink, call):
            if not sink.containing or any(part in (value.text or "").lower() for part in sink.containing):
                is_sink |= sink.kind not in ("secret", "session")
                if value.all_taints and not _is_excused(sink, call):
                    _check_argument(frame, sink, call, value)
    return is_sink


def check_store(frame: Frame, node: n.Assign, value: Value) -> None:
    """Assignments are sinks too: to a session, or to a name that says it holds a secret."""
    target, name = node.target, n.last_name(node.target)
    if isinstance(target, n.Index):
        key = access_paths.peek(frame, target.index)
        name, holder = key.text or "", n.last_name(target.owner)
        if holder == "session":
            _check_session(frame, node, key, value)
        if value.text is not None and holder.lower().endswith(("session", "cookies")):
            report(frame, "secret", node, holder, value, blocks=False)
    if value.taints and words.is_secret(name, holds_text=value.text is not None):
        report(frame, "secret", node, name, value, blocks=False)


def report(frame: Frame, kind: str, node: n.Node, sink: str, value: Value, blocks: bool = True) -> None:
    if not frame.is_reachable:
        return
    value = _harmful_part(kind, value)
    origin = "random" if kind == "secret" else "request"
    # An object that came out of unknown code is more likely a query builder or a response than text.
    may_be_object = kind in ("sql", "html") and all(part.text is None for part in (value, *value.items))
    for taint in value.all_taints:
        if taint.origin == origin and kind not in taint.cleared and not (taint.doubt and may_be_object):
            frame.run.flows.append(Flow(kind, node, sink, taint, blocks))


def _harmful_part(kind: str, value: Value) -> Value:
    if kind == "redirect" and _FIXED_SITE.match(value.text or ""):
        return UNKNOWN
    return UNKNOWN if kind in ("html", "sql") and value.shape == "map" else value


def _arguments(sink: Sink, call: Invocation) -> Iterator[Value]:
    for place in sink.arguments:
        if place == "self":
            yield call.receiver
        elif place == "*":
            yield call.args[0] if len(call.args) == 1 else sequence(call.args)
        elif isinstance(place, int):
            yield from call.args[place : place + 1]
        elif place in call.keywords:
            yield call.keywords[place]


def _is_excused(sink: Sink, call: Invocation) -> bool:
    others = [*call.node.args[1:], *(keyword for keyword in call.node.keywords if keyword.name not in sink.arguments)]
    return any(part in other.text for other in others for part in sink.unless)


def _check_argument(frame: Frame, sink: Sink, call: Invocation, value: Value) -> None:
    kind: str = sink.kind
    if kind == "session":
        _check_session(frame, call.node, call.args[0] if call.args else UNKNOWN, value)
        return
    if kind == "program":
        kind, value = "shell", _command(frame, call, value)
    elif kind == "xml":
        value = _parsed_with_entities(call, value)
    elif kind == "html":
        value = body_of(value) if frame.libraries.tuple_responses else value
        value = value if _is_page(frame, call.node) else UNKNOWN
    report(frame, kind, call.node, call.node.name, value, sink.blocks)


def body_of(response: Value) -> Value:
    """Flask takes a body, a status and headers as a tuple, and sends other collections as JSON."""
    body = response.items[0] if response.items else response
    is_json = body.text is None and any(_NOT_TEXT.search(name) for name in body.names)
    return UNKNOWN if body.shape or is_json else body


def _command(frame: Frame, call: Invocation, value: Value) -> Value:
    """With no shell, input does harm only if it names the program, or if that program is a shell."""
    if call.keywords.get("shell", Value(constants=frozenset([False]))).truth is not False:
        return value.items[0] if value.items else value
    if value.shape != "list":
        return value if frame.libraries.splits_commands or (value.text or HOLE).startswith(HOLE) else UNKNOWN
    if not value.items:
        return derived([value]).doubted("it may be only an argument of the program")
    runs_script = any(_INTERPRETER.fullmatch(str(name)) for name in value.items[0].constants) and any(
        str(flag).lower() in ("-c", "-lc", "/c", "-command") for item in value.items[1:] for flag in item.constants
    )
    return value if runs_script else value.items[0]


def _parsed_with_entities(call: Invocation, document: Value) -> Value:
    marks = [mark for value in (call.receiver, *call.inputs) for mark in resolves_entities(value)]
    if not marks:
        return UNKNOWN
    return document.through(*marks[0].steps[0]).doubted(marks[0].doubt)


def _is_page(frame: Frame, call: n.Call) -> bool:
    if n.last_name(call.parent) in ("unescape", "striptags"):
        return False
    nodes = (node for function in (*frame.callers, frame.function) for node in function.walk())
    types = [node.children[-1].text.lower() for node in nodes if _sets_content_type(node)]
    return not types or any("html" in content_type for content_type in types)


def _sets_content_type(node: n.Node) -> bool:
    if isinstance(node, n.Assign):
        return n.last_name(node.target) in ("mimetype", "content_type")
    return isinstance(node, n.Call) and node.name == "setContentType"


def _check_session(frame: Frame, node: n.Node, key: Value, value: Value) -> None:
    """Sessions hold input all the time. It matters where the sender picks the key, or says who they are unasked."""
    report(frame, "session", node, "session", key, blocks=False)
    if value.taints and _PRIVILEGE.search(" ".join(words.words(key.text or ""))):
        is_login = any(_LOGS_IN.search(n.last_name(node)) for node in frame.function.body.walk())
        report(frame, "session", node, "session", UNKNOWN if is_login else value, blocks=False)
