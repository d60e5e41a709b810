"""The values that go, unescaped, into markup that code marks as safe."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.compare.delegation import Site, list_origins
from reviewlab.analysis.symbols.callers import find_callers
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.rule import limit_suspects
from reviewlab.rules.security._calls import name_callee, name_option

_MARKS_AS_SAFE = r"(^|\.)(mark_safe|Markup|SafeString)$|template\.HTML$"
_FORMATS = ("format", "Sprintf", "Sprint")
_PASSES = ("str", "String", "stringify")
_MAX_DEPTH = 4


class RawValue(NamedTuple):
    """A value, the names that it goes by on its way, and the function that made it, if any."""

    node: n.Node
    names: tuple[str, ...]
    calls: tuple[str, ...]


def find_raw_values(function: n.Function, version: ParsedFile) -> Iterator[tuple[n.Node, list[RawValue]]]:
    """Each place that marks markup as safe, with its values that are not constants."""
    for place in limit_suspects(filter(_may_mark, function.walk())):
        markup = Site(version.symbols, place.args[0] if isinstance(place, n.Call) else place.children[-1])
        if isinstance(place, n.Call) and place.name != "bypassSecurityTrustHtml":
            # A server marks finished markup all the time. Only text that it puts together here shows a fault.
            is_built = any(_split(origin.node) for origin in list_origins(markup, lambda _: None))
            if not (is_built and re.search(_MARKS_AS_SAFE, name_callee(Site(markup.file, place)))):
                continue
        if values := list(_list_values(markup, _MAX_DEPTH)):
            yield place, values


def _may_mark(node: n.Node) -> bool:
    if isinstance(node, n.Call) and len(node.args) == 1:
        return node.name in ("bypassSecurityTrustHtml", "mark_safe", "Markup", "SafeString", "HTML")
    return isinstance(node, n.KeyValue) and name_option(node) == "__html"


def _list_values(site: Site, depth: int) -> Iterator[RawValue]:
    for file, node in list_origins(site, lambda _: None) if depth else ():
        if parts := _split(node):
            yield from (value for part in parts for value in _list_values(Site(file, part), depth - 1))
        elif isinstance(node, n.Parameter) and _is_given_constants(Site(file, node)):
            continue
        elif isinstance(node, n.Call):
            yield RawValue(site.node, (), (_name_maker(node),))
        elif isinstance(node, n.Name | n.Attribute | n.Index | n.Parameter) and not _is_harmless(node):
            named = site.node if n.dotted(site.node) else node
            yield RawValue(
                named, (n.dotted(node) if isinstance(node, n.Attribute) and node is not named else "", named.text), ()
            )


def _is_given_constants(site: Site) -> bool:
    """Whether a parameter's function is called in its file, and only with constants for it."""
    file, parameter = site
    if not (
        isinstance(parameter, n.Parameter) and isinstance(function := parameter.parent, n.Function) and function.name
    ):
        return False
    bound = (target.bind(call).by_parameter for call, target in limit_suspects(find_callers(file, function, file)))
    given = [arguments.get(parameter.name, parameter.default) for arguments in bound]
    return bool(given) and all(isinstance(argument, n.Literal) for argument in given)


def _is_harmless(node: n.Node) -> bool:
    """Whether it is a parameter that is a number, or the field's name that a form gives to its widget."""
    if not isinstance(node, n.Parameter) or not isinstance(function := node.parent, n.Function):
        return False
    return bool(re.fullmatch(r"u?int\d*|float\d*|number|bool\w*", node.type)) or (function.name, node.name) == (
        "render",
        "name",
    )


def _name_maker(call: n.Call) -> str:
    if "&lt;" in call.text:
        return "escape"  # by hand, with `replace`
    return "marked" if n.dotted(call.callee) == "marked.parse" else call.name


def _split(node: n.Node) -> list[n.Node]:
    """The parts from which text is put together."""
    match node:
        case n.Operation(op="%", operands=[n.Literal(value=str(text)), _]) if not re.search(r"%(\(\w+\))?[sr]", text):
            return []  # numbers only
        case n.Call(name="Sprintf", args=[n.Literal(value=str(text)), *values]):
            verbs = re.findall(r"%[^a-zA-Z%]*([a-zA-Z])", text.replace("%%", ""))
            return [node.args[0], *(value for verb, value in zip(verbs, values, strict=False) if verb in "svq")]
        case n.Template() | n.Collection() | n.Operation(op="+" | "%"):
            return node.children
        case (
            n.KeyValue(value=value) | n.Keyword(value=value) | n.Name(parent=n.Assign(op="+=", value=n.Node() as value))
        ):
            return [value]
        case n.Call(name=name) if name in _PASSES or (name in _FORMATS and not isinstance(node.receiver, n.Call)):
            return [*node.args, *node.keywords]
    return []
