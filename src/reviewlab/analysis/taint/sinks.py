"""Decides whether what reaches a sink can do harm there, and records the flow if so."""

import re
from collections.abc import Iterator

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_spread
from reviewlab.analysis.taint import access_paths, containers, dispatch, xml
from reviewlab.analysis.taint.circumstances import is_only_read, weigh
from reviewlab.analysis.taint.flow import Flow, TemplateOutput
from reviewlab.analysis.taint.frame import Frame, Invocation
from reviewlab.analysis.taint.hints import is_secret, split_name
from reviewlab.analysis.taint.values import HOLE, MADE_SAFE, UNKNOWN, Value, derive, extend_names, sequence
from reviewlab.core.patterns import Pattern
from reviewlab.settings.flow import Sink

_INTERPRETER = Pattern(r"(?i)(.*[/\\])?((ba|z|da|k)?sh|cmd|powershell|pwsh)(\.exe)?")
_NOT_TEXT = Pattern(r"json|(dict|list|\.args|\.form|\.body|\.query|\.params|\.headers)$")
_PRIVILEGE = Pattern(r"\b(user ?id|uid|account ?id|roles?|admin|permissions?|authenticated)\b")
_LOGS_IN = Pattern(r"(?i)passw|authenticat|credential")
_CONTENT_TYPE = Pattern(r"""(?i)(?:content[-_]?type|mimetype|media_?type|\.type)["']?\]?\s*[=:,(](?!=)([^\n]*)""")
_ORIGINS = {
    "secret": ("random",),
    "password": ("password",),
    **dict.fromkeys(("path", "archive"), ("request", "archive", "argument")),
}


def check_call(frame: Frame, call: Invocation) -> bool:
    """Reports tainted arguments, and says whether the call is a sink. What a sink returns is no longer the input."""
    is_sink = False
    for sink in frame.run.models.sinks.find(call.names):
        if sink.given and not (call.args and any(name.endswith(sink.given) for name in call.args[0].names)):
            continue
        # The project's own function of that name counts for what it does.
        is_by_name = not sink.containing and sink in frame.run.models.builtin_sinks
        if is_by_name and any(value.all_taints for value in call.inputs) and dispatch.resolve(frame, call.node):
            continue
        for argument, value in _list_arguments(sink, call):
            if _holds_text(sink, value) and _has_options(sink, call, argument, sink.when or ("",)):
                is_sink |= sink.kind not in ("secret", "session", "password", "jwt", "nosql")
                if value.all_taints and not _has_options(sink, call, argument, sink.unless):
                    _check_argument(frame, sink, call, argument, value)
    return is_sink


def check_entry(frame: Frame, node: n.KeyValue | n.Keyword, key: object, value: Value) -> None:
    """Reports an entry of a map's literal whose key makes it a sink."""
    if sink := frame.run.models.key_sinks.get(str(key)):
        report(frame, sink.kind, node, str(key), _as_code(value), sink.blocks)


def check_store(frame: Frame, node: n.Assign, value: Value) -> None:
    """Reports an assignment that is a sink: to a listed field, to a session, or to a name that suggests a secret."""
    target, name = node.target, n.last_name(node.target)
    if not value.all_taints and not isinstance(target, n.Index):
        return
    if isinstance(target, n.Attribute):
        names = extend_names(access_paths.peek(frame, target.owner).names, name)
        for sink in frame.run.models.field_sinks.find(frame.run.models.add_aliases(names)):
            if _holds_text(sink, value):
                is_response = sink.kind == "response"
                harmful = extract_body(frame, value) if is_response else value
                report(frame, "html" if is_response else sink.kind, node, name, harmful, sink.blocks, node.value)
    if isinstance(target, n.Index):
        key = access_paths.peek(frame, target.index)
        name, holder = key.text or "", n.last_name(target.owner)
        if holder == "session":
            _check_session(frame, node, key, value)
        if name.lower() == "location" and re.search(r"(?i)header|res", holder):
            report(frame, "redirect", node, name, value)
        if value.text is not None and holder.lower().endswith(("session", "cookies")):
            report(frame, "secret", node, holder, value, blocks=False)
    if value.taints and is_secret(name, holds_text=value.text is not None):
        report(frame, "secret", node, name, value, blocks=False)


def report(
    frame: Frame,
    kind: str,
    node: n.Node,
    sink: str,
    value: Value,
    blocks: bool = True,
    argument: n.Node | None = None,
    output: TemplateOutput | None = None,
) -> None:
    run = frame.run
    if not (frame.is_reachable and run.is_recording) or (
        kind in ("html", "sql", "url", "redirect") and value.shape == "map"
    ):
        return
    # An object that came out of unknown code is more likely a query builder or a response than text.
    may_be_object = kind in ("sql", "html", "url") and all(part.text is None for part in (value, *value.items))
    for taint in value.all_taints:
        if taint.origin in _ORIGINS.get(kind, ("request", "argument")) and taint.can_harm(kind):
            if taint.origin == "archive" and is_only_read(node):
                continue
            taint = weigh(frame, kind, node, taint)
            is_opaque = may_be_object and taint.uncertainty.endswith(MADE_SAFE)
            steps = (step.node for step in reversed(taint.steps) if run.find_file(step.node) is run.file)
            if site := _find_site(frame, node) or next(steps, None) or run.visited:
                own_kind = "archive" if taint.origin == "archive" else kind
                # Where a caller built the text, or chose to have it run, that is what to mend.
                is_callers = taint.prefix or kind in ("sql", "shell", "code")
                fault = _find_fault(frame, node, argument) if is_callers else (node, argument)
                run.flows.append(Flow(own_kind, node, *fault, site, sink, taint, blocks, is_opaque, output))


def _find_site(frame: Frame, node: n.Node) -> n.Node | None:
    """The sink, or the innermost call on the way to it, that is in the analysed file."""
    while frame.file is not frame.run.file and frame.caller and frame.call:
        node, frame = frame.call, frame.caller
    return node if frame.file is frame.run.file else None


def _find_fault(frame: Frame, node: n.Node, argument: n.Node | None) -> tuple[n.Node, n.Node | None]:
    """The call to mend, and its argument. A function that only hands its parameter to a sink is itself a sink."""
    found, home = (node, argument), frame.file
    while frame.caller and frame.call and isinstance(argument, n.Name) and argument.id in frame.arguments:
        if any(n.dotted(assign.target) == argument.id for assign in frame.function.find(n.Assign)):
            break
        node, argument, frame = frame.call, frame.arguments[argument.id], frame.caller
        found = (node, argument) if frame.file is not home else found
    return found


def _list_arguments(sink: Sink, call: Invocation) -> Iterator[tuple[n.Node | None, Value]]:
    nodes = call.node.args
    for place in sink.arguments:
        if place == "self":
            yield call.node.receiver, call.receiver
        elif isinstance(place, int):
            yield from zip(nodes[place : place + 1], call.args[place : place + 1], strict=True)
        elif place.endswith("*"):
            start = int(place[:-1] or 0)
            if nodes[start:]:
                yield nodes[-1] if len(nodes) == start + 1 else None, _gather(nodes[start:], call.args[start:])
        elif value := call.option(place, 1 if 0 in sink.arguments else None):
            yield call.node.keyword(place), value


def _gather(nodes: list[n.Node], values: list[Value]) -> Value:
    """Several arguments as one list, without options and callbacks."""
    if len(values) == 1:
        return values[0]
    result = sequence([])
    for node, value in zip(nodes, values, strict=True):
        if value.shape != "map" and not value.function:
            is_list = value.shape == "list" or is_spread(node)
            result = containers.concatenate_lists(result, value if is_list else sequence([value]))
    return result


def _holds_text(sink: Sink, value: Value) -> bool:
    return not sink.containing or any(part in (value.text or "").lower() for part in sink.containing)


def _has_options(sink: Sink, call: Invocation, argument: n.Node | None, wanted: tuple[str, ...]) -> bool:
    """Whether the code of another argument holds one of these texts, spaces and case aside."""
    if not wanted or wanted == ("",):
        return bool(wanted)
    keywords = (keyword for keyword in call.node.keywords if keyword.name not in sink.arguments)
    others = (
        node for node in (*call.node.args, *keywords) if node is not argument and not isinstance(node, n.Function)
    )
    entries = (f"{key[0]}:{entry.constant}" for value in call.args[1:] for key, entry in value.entries.items())
    code = "".join("".join((*(node.text for node in others), *entries)).lower().split())
    return any(part.lower() in code for part in wanted)


def _check_argument(frame: Frame, sink: Sink, call: Invocation, argument: n.Node | None, value: Value) -> None:
    kind: str = sink.kind
    is_builtin = sink in frame.run.models.builtin_sinks
    if kind == "session":
        _check_session(frame, call.node, call.args[0] if call.args else UNKNOWN, value)
        return
    if kind == "program":
        kind, value = "shell", _command(frame, sink, call, value)
    elif kind == "xml" and not sink.when and is_builtin:
        value = xml.expose(call, value)
    elif kind == "response":
        kind, value = "html", extract_body(frame, value, is_formatted="*" in str(sink.arguments[0]))
    elif kind == "nosql":
        value = _select_operands(value) if is_builtin or value.shape else _as_code(value)
    elif kind == "html" and n.last_name(call.node.parent) in ("unescape", "striptags"):
        return
    report(frame, kind, call.node, call.node.name, value, sink.blocks, argument)


def extract_body(frame: Frame, response: Value, *, is_formatted: bool = False) -> Value:
    """The HTML body of a response: not its status or headers, and nothing that is sent as JSON or as another type."""
    types = [found[1].lower() for function in frame.stack for found in _CONTENT_TYPE.finditer(function.text)]
    is_html = any("html" in found for found in types)
    if types and not is_html:
        return UNKNOWN
    body = response.items[0] if response.items and (frame.support.tuple_responses or is_formatted) else response
    if (body.shape and not is_formatted) or (body.text is None and any(_NOT_TEXT.search(name) for name in body.names)):
        return UNKNOWN
    # Rows are sent as JSON, unless they have been built into text.
    taints = derive([response]).taints if is_formatted else body.taints
    harmful = Value(tuple(taint for taint in taints if body.text is not None or not taint.only))
    starts_like_html = (body.text or "").lstrip().startswith(("<", "%")) or any(not one.prefix for one in body.taints)
    if frame.support.sniffs_responses and not (is_html or starts_like_html):
        harmful = harmful.mark_uncertain("the response may be sent as plain text")
    return harmful._replace(text=body.text)


def _as_code(text: Value) -> Value:
    """Text that a database will parse or run, and in which input therefore need not be an object."""
    return text.map_taints(lambda one: one._replace(cleared=one.cleared - {"nosql"}) if one.can_harm("code") else one)


def _select_operands(query: Value) -> Value:
    """The parts of a filter in which an object would be read as an operator. One with `where` is an SQL mapper's."""
    if query.text is not None:
        return _as_code(query).map_taints(lambda taint: taint if taint.prefix else None)
    if ("where",) in query.entries:
        return UNKNOWN
    operands = (value for key, value in query.entries.items() if not (value.shape == "map" or key == ("$where",)))
    return Value(query.taints).add_taints(derive(operands).taints)


def _command(frame: Frame, sink: Sink, call: Invocation, value: Value) -> Value:
    """The dangerous part of a command. With no shell, that is the program's name, unless the program is a shell."""
    if (shell := call.option("shell")) and shell.truth is not False:
        return value.items[0] if value.items and sink.arguments[0] == 0 else value
    if value.shape != "list":
        return value if frame.support.splits_commands or (value.text or HOLE).startswith(HOLE) else UNKNOWN
    if not value.items:
        return derive([value]).mark_uncertain("it may be only an argument of the program")
    runs_script = any(_INTERPRETER.fullmatch(str(name)) for name in value.items[0].constants) and any(
        str(flag).lower() in ("-c", "-lc", "/c", "-command") for item in value.items[1:] for flag in item.constants
    )
    return value if runs_script else value.items[0]


def _check_session(frame: Frame, node: n.Node, key: Value, value: Value) -> None:
    """Reports input that chooses a session's key, or sets the user's identity outside a login."""
    report(frame, "session", node, "session", key, blocks=False)
    if value.taints and _PRIVILEGE.search(" ".join(split_name(key.text or ""))):
        is_login = any(_LOGS_IN.search(n.last_name(node)) for node in frame.function.body.walk())
        report(frame, "session", node, "session", UNKNOWN if is_login else value, blocks=False)
