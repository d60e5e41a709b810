"""What a web framework gives to a request handler, and what it does with the result."""

import re

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import access_paths, sinks
from reviewlab.analysis.taint.frame import Frame
from reviewlab.analysis.taint.models import is_secret
from reviewlab.analysis.taint.values import UNKNOWN, Value, make_source

_ROUTING = {"route", "api_route", "get", "post", "put", "patch", "delete", "websocket"}
_TEXT_TYPE = re.compile(r"^$|\b(str|bytes|String|byte|dict|UploadFile|MultipartFile)\b")
_INJECTED = re.compile(r"Depends|Security|Dep\b|\b(Request|Response|WebSocket|BackgroundTasks|Session)\b")
_OTHER_CONTENT = re.compile(r"content-type\W+(?!text/html)\w", re.IGNORECASE)
_CONSTRAINED = re.compile(r"\b(pattern|regex) ?=|@Pattern\b")


def bind_parameters(frame: Frame) -> None:
    for parameter in frame.function.parameters:
        if parameter.name == "self" and frame.cls:
            continue
        value = _bind_parameter(frame, parameter).add_names(parameter.name)
        if parameter.name == "request" and _is_django(frame):
            value = value.add_names("HttpRequest")
        frame.bind(parameter.name, access_paths.apply_type(frame, value, parameter.type))


def check_returns(frame: Frame) -> None:
    name = frame.function.name
    for node, value in frame.returned:
        if not value.all_taints:
            continue
        if is_secret(name, holds_text=value.text is not None):
            sinks.report(frame, "secret", node, name, value, blocks=False)
        if (prefix := frame.libraries.redirect_prefix) and (text := value.text or "").startswith(prefix):
            sinks.report(frame, "redirect", node, "return", value._replace(text=text.removeprefix(prefix)))
        elif _returns_html(frame) and not _OTHER_CONTENT.search(node.text):
            sinks.report(frame, "html", node, "return", sinks.extract_body(value))


def _route(frame: Frame) -> n.Call | None:
    calls = (decorator for decorator in frame.function.decorators if isinstance(decorator, n.Call))
    return next((call for call in calls if call.name in _ROUTING and call.receiver and call.args), None)


def _is_flask(frame: Frame) -> bool:
    return frame.spellings.imports("flask", "quart")


def _is_django(frame: Frame) -> bool:
    return frame.spellings.imports("django", "rest_framework")


def _returns_html(frame: Frame) -> bool:
    if _route(frame) and _is_flask(frame):
        return True
    keywords = (keyword for decorator in frame.function.decorators for keyword in decorator.find(n.Keyword))
    return any(
        keyword.name in ("response_class", "produces") and "html" in keyword.text.lower() for keyword in keywords
    )


def _bind_parameter(frame: Frame, parameter: n.Parameter) -> Value:
    spellings, route = frame.spellings, _route(frame)
    if frame.run.models.sources.find(n.last_name(decorator) for decorator in parameter.decorators):
        return _typed(parameter)
    if route and _is_flask(frame):
        return _from_flask_rule(parameter, route.args[0].text)
    if route and spellings.imports("fastapi") and not _INJECTED.search(parameter.text):
        is_segment = f"{{{parameter.name}}}" in route.args[0].text
        return _typed(parameter).sanitise(["path"] if is_segment else [])
    names = [name for name in frame.function.parameter_names if name != "self"]
    if _is_django(frame) and names[:1] == ["request"] and parameter.name in names[1:] and _is_view(frame):
        return _input(parameter, "the URL pattern may restrict it")
    return UNKNOWN


def _is_view(frame: Frame) -> bool:
    return frame.function.name in _ROUTING if frame.cls else not frame.function.name.startswith("_")


def _from_flask_rule(parameter: n.Parameter, rule: str) -> Value:
    """A parameter of a Flask URL rule. Only the `path` converter lets a slash through."""
    match = re.search(rf"<(?:(string|path):)?{re.escape(parameter.name)}>", rule)
    return _input(parameter).sanitise([] if match[1] == "path" else ["path"]) if match else UNKNOWN


def _typed(parameter: n.Parameter) -> Value:
    if _CONSTRAINED.search(parameter.text):
        return UNKNOWN
    return _input(parameter, "" if _TEXT_TYPE.search(parameter.type) else f"`{parameter.type}` may restrict it")


def _input(parameter: n.Parameter, uncertainty: str = "") -> Value:
    return make_source("request", parameter, f"`{parameter.name}` comes from the request", uncertainty)
