"""Decides whether what reaches a sink can do harm there, and records the flow if so."""

import re
from collections.abc import Iterator

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import access_paths
from reviewlab.analysis.taint.frame import Flow, Frame, Invocation
from reviewlab.analysis.taint.models import is_secret, split_name
from reviewlab.analysis.taint.values import HOLE, UNKNOWN, Taint, Value, derive, make_source, sequence
from reviewlab.settings.flow import Sink

_ENTITIES_NOTE = "This parser resolves external entities"
_ALLOWS_ENTITIES = re.compile(r"external.(ges|general|entities)|support_?dtd|access_?external_?dtd", re.IGNORECASE)
_FORBIDS_ENTITIES = re.compile(r"disallow.doctype|secure.processing", re.IGNORECASE)

_INTERPRETER = re.compile(r"(.*[/\\])?((ba|z|da|k)?sh|cmd|powershell|pwsh)(\.exe)?", re.IGNORECASE)
_FIXED_SITE = re.compile(r"(https?:)?//[^/\0]+[/?#]|/[^/\\\0]|[\w.-]*[?#]|[\w.-]+/")
_NOT_TEXT = re.compile(r"json|(dict|list|\.args|\.form)$")
_PRIVILEGE = re.compile(r"\b(user ?id|uid|account ?id|roles?|admin|permissions?|authenticated)\b")
_LOGS_IN = re.compile(r"passw|authenticat|credential", re.IGNORECASE)


def find_entity_taints(value: Value) -> list[Taint]:
    return [taint for taint in value.taints if taint.origin == "entities"]


def mark_parser(frame: Frame, call: Invocation) -> tuple[Taint, ...]:
    """The taint that marks an XML parser made by this call as resolving external entities (XXE)."""
    is_asked = call.keywords.get("resolve_entities", UNKNOWN).constant is True
    is_unsafe = is_asked or frame.run.models.unsafe_xml_factories.find(call.names)
    return make_source("entities", call.node, _ENTITIES_NOTE).taints if is_unsafe else ()


def configure_parser(frame: Frame, call: Invocation) -> None:
    """Marks or unmarks an XML parser whose features this call sets."""
    node = call.node
    if frame.libraries.unsafe_xml_factories:
        note = f"`{node.name}` may turn external entities off"
        for argument, value in zip(node.args, call.args, strict=True):
            if find_entity_taints(value):
                access_paths.store(frame, argument, value.mark_uncertain(note))
    if not node.receiver or node.name not in ("setFeature", "setProperty", "setAttribute", "setEntityResolver"):
        return
    feature, setting = (f"{call.args[0].text} {node.args[0].text}", call.args[-1]) if call.args else ("", UNKNOWN)
    allows, forbids = _ALLOWS_ENTITIES.search(feature), _FORBIDS_ENTITIES.search(feature)
    if allows and setting.truth:
        parser = call.receiver.add_taints(make_source("entities", node, _ENTITIES_NOTE).taints)
    elif allows or len(call.args) == 1 or (forbids and setting.truth is not False):
        parser = call.receiver.map_taints(lambda taint: None if taint.origin == "entities" else taint)
    else:
        return
    access_paths.store(frame, node.receiver, parser)


def check_call(frame: Frame, call: Invocation) -> bool:
    """Reports tainted arguments, and says whether the call is a sink. What a sink returns is no longer the input."""
    is_sink = False
    for sink in frame.run.models.sinks.find(call.names):
        for value in _arguments(sink, call):
            if not sink.containing or any(part in (value.text or "").lower() for part in sink.containing):
                is_sink |= sink.kind not in ("secret", "session")
                if value.all_taints and not _is_made_safe(sink, call):
                    _check_argument(frame, sink, call, value)
    return is_sink


def check_store(frame: Frame, node: n.Assign, value: Value) -> None:
    """Reports an assignment that is a sink: to a session, or to a name that suggests a secret."""
    target, name = node.target, n.last_name(node.target)
    if isinstance(target, n.Index):
        key = access_paths.peek(frame, target.index)
        name, holder = key.text or "", n.last_name(target.owner)
        if holder == "session":
            _check_session(frame, node, key, value)
        if value.text is not None and holder.lower().endswith(("session", "cookies")):
            report(frame, "secret", node, holder, value, blocks=False)
    if value.taints and is_secret(name, holds_text=value.text is not None):
        report(frame, "secret", node, name, value, blocks=False)


def report(frame: Frame, kind: str, node: n.Node, sink: str, value: Value, blocks: bool = True) -> None:
    if not frame.is_reachable:
        return
    value = _select_harmful(kind, value)
    origin = "random" if kind == "secret" else "request"
    # An object that came out of unknown code is more likely a query builder or a response than text.
    may_be_object = kind in ("sql", "html") and all(part.text is None for part in (value, *value.items))
    for taint in value.all_taints:
        if taint.origin == origin and kind not in taint.cleared:
            is_opaque = may_be_object and bool(taint.uncertainty)
            frame.run.flows.append(Flow(kind, node, frame.site or node, sink, taint, blocks, is_opaque))


def _select_harmful(kind: str, value: Value) -> Value:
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


def _is_made_safe(sink: Sink, call: Invocation) -> bool:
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
        value = _check_entities(call, value)
    elif kind == "html":
        value = extract_body(value) if frame.libraries.tuple_responses else value
        value = value if _is_html_response(frame, call.node) else UNKNOWN
    report(frame, kind, call.node, call.node.name, value, sink.blocks)


def extract_body(response: Value) -> Value:
    """The HTML body of a response. Flask takes `(body, status, headers)`, and sends other collections as JSON."""
    body = response.items[0] if response.items else response
    is_json = body.text is None and any(_NOT_TEXT.search(name) for name in body.names)
    return UNKNOWN if body.shape or is_json else body


def _command(frame: Frame, call: Invocation, value: Value) -> Value:
    """The dangerous part of a command. With no shell, that is the program's name, unless the program is a shell."""
    if call.keywords.get("shell", Value(constants=frozenset([False]))).truth is not False:
        return value.items[0] if value.items else value
    if value.shape != "list":
        return value if frame.libraries.splits_commands or (value.text or HOLE).startswith(HOLE) else UNKNOWN
    if not value.items:
        return derive([value]).mark_uncertain("it may be only an argument of the program")
    runs_script = any(_INTERPRETER.fullmatch(str(name)) for name in value.items[0].constants) and any(
        str(flag).lower() in ("-c", "-lc", "/c", "-command") for item in value.items[1:] for flag in item.constants
    )
    return value if runs_script else value.items[0]


def _check_entities(call: Invocation, document: Value) -> Value:
    marks = [mark for value in (call.receiver, *call.inputs) for mark in find_entity_taints(value)]
    if not marks:
        return UNKNOWN
    return document.add_step(*marks[0].steps[0]).mark_uncertain(marks[0].uncertainty)


def _is_html_response(frame: Frame, call: n.Call) -> bool:
    if n.last_name(call.parent) in ("unescape", "striptags"):
        return False
    nodes = (node for function in (*frame.callers, frame.function) for node in function.walk())
    types = [node.children[-1].text.lower() for node in nodes if _sets_content_type(node)]
    return not types or any("html" in content_type for content_type in types)


def _sets_content_type(node: n.Node) -> bool:
    if isinstance(node, n.Assign):
        is_header = isinstance(node.target, n.Index) and "content-type" in node.target.index.text.lower()
        return is_header or n.last_name(node.target) in ("mimetype", "content_type")
    return isinstance(node, n.Call) and node.name == "setContentType"


def _check_session(frame: Frame, node: n.Node, key: Value, value: Value) -> None:
    """Reports input that chooses a session's key, or sets the user's identity outside a login."""
    report(frame, "session", node, "session", key, blocks=False)
    if value.taints and _PRIVILEGE.search(" ".join(split_name(key.text or ""))):
        is_login = any(_LOGS_IN.search(n.last_name(node)) for node in frame.function.body.walk())
        report(frame, "session", node, "session", UNKNOWN if is_login else value, blocks=False)
