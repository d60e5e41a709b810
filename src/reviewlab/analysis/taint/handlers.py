"""What a web framework gives to a request handler, and what it does with the result."""

import re
from collections.abc import Callable

from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.layout import Layout
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import access_paths, sinks, templates, types
from reviewlab.analysis.taint.frame import Frame
from reviewlab.analysis.taint.hints import is_secret
from reviewlab.analysis.taint.models import Handler, Source
from reviewlab.analysis.taint.sources import make_input, mark_password
from reviewlab.analysis.taint.values import UNKNOWN, Value, constant, make_source
from reviewlab.core.patterns import Pattern

_HASHES_PASSWORDS = Pattern(r"(?i)(hash|digest|encode|encrypt)_?pass|pass(word)?_?(hash|digest)")
_HTML = Pattern(r"(?i)(response_class|produces)\W[^)]*html")


def find_handler(frame: Frame, function: n.Function) -> Handler | None:
    """The kind of handler that a function of this frame's file is, if it is one."""
    return next((one for one in frame.run.models.libraries.handlers if _fits(frame, function, one)), None)


def _fits(frame: Frame, function: n.Function, handler: Handler) -> bool:
    if handler.imports and not frame.spellings.imports(*handler.imports):
        return False
    user = function.parent
    facts: tuple[tuple[str, Callable[[], list[str]]], ...] = (
        (handler.name, lambda: [function.name]),
        (handler.parameters, lambda: [",".join(name for name in function.parameter_names if name != "self")]),
        (handler.decorator, lambda: [_name_decorator(decorator) for decorator in function.decorators]),
        (handler.passed_to, lambda: [_name_decorator(user)] if isinstance(user, n.Call) else []),
        (handler.base, lambda: _list_bases(frame.file.enclosing_class(function))),
    )
    return all(any(re.fullmatch(pattern, text) for text in read()) for pattern, read in facts if pattern)


def _name_decorator(node: n.Node) -> str:
    callee = node.callee if isinstance(node, n.Call) else node
    return n.dotted(callee) or n.last_name(callee)


def _list_bases(cls: ClassSymbol | None) -> list[str]:
    return [base.external_name or base.name for base in cls.hierarchy[1:]] if cls else []


def name_parameters(frame: Frame, handler: Handler | None) -> dict[str, str]:
    """What the framework's objects among the function's parameters are called in the models."""
    if not handler:
        return {}
    names = [name for name in frame.function.parameter_names if name != "self"]
    found = re.fullmatch(handler.parameters, ",".join(names))
    skipped = found.groupdict().get("before", "").count(",") if found else 0
    return dict(zip(names[skipped:], handler.objects, strict=False))


def bind_parameters(frame: Frame) -> None:
    """Binds the parameters of a function that is analysed with no caller."""
    handler = find_handler(frame, frame.function)
    objects = name_parameters(frame, handler)
    if own := frame.variables.get("self"):
        own = own.add_names(*frame.run.models.add_aliases(tuple(filter(None, _list_bases(frame.cls)))))
        frame.variables |= dict.fromkeys(filter(None, ("self", frame.function.receiver)), own)
    own_names = [name for name in frame.function.parameter_names if name not in ("self", "cls")]
    for parameter in frame.function.parameters:
        if parameter.name == "self" and frame.cls:
            continue
        if parameter.name in objects:
            value = Value(names=(objects[parameter.name],))
        elif frame.run.seed == "password":
            value = UNKNOWN
        else:
            value = _read_input(frame, parameter, handler) or _seed_argument(frame, parameter, handler)
        # What `hash_password` is given first is one, whatever it calls it.
        name = (
            "password"
            if parameter.name in own_names[:1] and _HASHES_PASSWORDS.search(frame.function.name)
            else parameter.name
        )
        value = mark_password(frame, parameter, name, value).add_names(parameter.name)
        access_paths.bind_parameter(frame, parameter, value)


def _seed_argument(frame: Frame, parameter: n.Parameter, handler: Handler | None) -> Value:
    is_seeded = frame.run.seed == "argument" and not handler and not parameter.decorators and parameter.name != "cls"
    return make_source("argument", parameter, "The caller gives it") if is_seeded else UNKNOWN


def _read_input(frame: Frame, parameter: n.Parameter, handler: Handler | None) -> Value | None:
    note = f"`{parameter.name}` comes from the request"
    annotations = (frame.spellings.type_name(_name_decorator(one)) for one in parameter.decorators)
    if sources := frame.run.models.sources.find(annotations):
        return types.restrict(parameter, make_input(sources[0], parameter, note))
    if not (handler and handler.inputs) or (handler.injected and re.search(handler.injected, parameter.text)):
        return None
    value = make_input(Source((), is_structured="dict" in parameter.type.lower()), parameter, note)
    name = re.escape(parameter.name)
    if place := re.search(
        rf"\(\?P<{name}>(.{{0,30}})|<(?:(\w+)(?:\(.*?\))?:)?{name}>|\{{{name}(:.*?)?\}}", _read_route(frame)
    ):
        pattern, converter, suffix = place.groups()
        if (pattern and not pattern.startswith((".", "[^"))) or converter not in (None, "str", "string", "path"):
            return UNKNOWN
        takes_slashes = converter == "path" or suffix or (pattern or "").startswith(".")
        return types.restrict(parameter, value.sanitise([] if takes_slashes else ["path"]))
    return types.restrict(parameter, value.mark_uncertain(handler.doubt)) if handler.inputs == "all" else None


def _read_route(frame: Frame) -> str:
    """The code that gives a handler its URL pattern: its decorators, or else the calls that name it or its class."""
    holders = [frame.function, *filter(None, [frame.cls and frame.cls.node])]
    calls = [one for holder in holders for one in holder.decorators if isinstance(one, n.Call) and one.args]
    if patterns := [call.args[0].text for call in calls if "/" in call.args[0].text]:
        return "\n".join(patterns)
    name = re.escape(frame.cls.name if frame.cls else frame.function.name)
    files = frame.file.project.layout.shared(_read_route_files, frame.run.models.libraries.route_files)
    literal = r"""r?["'][^\n]*["']"""
    registration = rf"{literal},\s*(?:\w+ ?= ?)?[\w.'\"(]*\b{name}\b|\(\s*[\w.]*\b{name},\s*{literal}"
    texts = (text for text in (*files, frame.file.document.text) if re.search(rf"\b{name}\b", text))
    return "\n".join(found for text in texts for found in re.findall(registration, text)) if name else ""


def _read_route_files(layout: Layout, names: tuple[str, ...]) -> list[str]:
    paths = (path for paths in layout.folders.values() for path in paths if path.rpartition("/")[2] in names)
    return [text for path in paths if (text := layout.read(path))] if names else []


def check_returns(frame: Frame) -> None:
    """Reports what an entry point returns to the framework."""
    function, prefix = frame.function, frame.support.redirect_prefix
    handler = find_handler(frame, function)
    decorators = [*function.decorators, *(frame.cls.node.decorators if frame.cls and frame.cls.node else ())]
    is_html = handler and (handler.returns == "html" or any(_HTML.search(one.text) for one in function.decorators))
    is_body = any(n.last_name(decorator) in ("RestController", "ResponseBody") for decorator in decorators)
    # A component's template sees the variables at the top of its script.
    if (
        component := frame.file.path.partition("#code.")[0]
    ) != frame.file.path and function.body.source == function.source:
        variables = Value(entries={(name,): value for name, value in frame.variables.items()})
        templates.render(frame, function.body, constant(component), [variables])
    for node, value in frame.returned:
        if is_secret(function.name, holds_text=value.text is not None):
            sinks.report(frame, "secret", node, function.name, value, blocks=False)
        if prefix and (value.text or "").startswith(prefix):
            sinks.report(frame, "redirect", node, "return", value)
        elif is_html:
            sinks.report(frame, "html", node, "return", sinks.extract_body(frame, value))
        elif handler and is_body and "<" in (value.text or "") and "produces" not in function.text:
            sinks.report(frame, "html", node, "return", value.mark_uncertain("the response may be sent as plain text"))
        elif handler and handler.returns == "view" and not is_body:
            templates.render(frame, node, value, [])
