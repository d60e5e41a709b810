"""Follows the values that a view gives a template to the places where the template writes them unescaped."""

from collections.abc import Iterator
from functools import reduce
from typing import TYPE_CHECKING

from reviewlab.analysis.symbols.layout import Layout
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import containers, sinks
from reviewlab.analysis.taint.flow import TemplateOutput
from reviewlab.analysis.taint.frame import Frame, Invocation
from reviewlab.analysis.taint.values import HOLE, UNKNOWN, Value

if TYPE_CHECKING:
    from reviewlab.analysis.templates.outputs import Output

_MAX_INCLUDED = 20


def check_call(frame: Frame, call: Invocation) -> None:
    """Notes a variable that the call sets for a template, or follows those that it renders one with."""
    models = frame.run.models
    if len(call.args) == 2 and isinstance(name := call.args[0].constant, str) and models.model_setters.find(call.names):
        frame.run.model[name] = call.args[1].add_step(call.node, f"It becomes the template's `{name}`")
        render(frame, call.node, frame.run.view, [])  # which may have been named first
    for renderer in models.renderers.find(call.names)[:1]:
        names = (value for value in _select(call, renderer.template) if isinstance(value.constant, str))
        keywords = Value(entries={(name,): value for name, value in call.keywords.items()})
        frame.run.view = next(names, UNKNOWN)
        render(frame, call.node, frame.run.view, [keywords, *_select(call, renderer.context)])


def _select(call: Invocation, places: tuple[str | int, ...]) -> Iterator[Value]:
    for place in places:
        yield from call.args[place : place + 1] if isinstance(place, int) else filter(None, [call.keywords.get(place)])


def render(frame: Frame, node: n.Node, name: Value, contexts: list[Value]) -> None:
    model = Value(entries={(key,): value for key, value in frame.run.model.items()})
    context = reduce(containers.merge, (one for one in contexts if one.text is None), model)
    if not context.is_untrusted and frame.run.printed is None:
        return
    layout = frame.file.project.layout
    for text in (text for text in name.constants if isinstance(text, str)):
        for path, output in layout.shared(_list_exposed, text, frame.file.path):
            place = TemplateOutput(path, output.line, output.end_line, output.text)
            for keys in output.paths:
                value = reduce(lambda whole, key: containers.read(whole, None if key == "*" else (key,)), keys, context)
                if (printed := frame.run.printed) is not None:
                    printed[path, output.line] = printed.get((path, output.line), True) and _is_harmless(frame, value)
                if output.is_escaped:
                    value = value.mark_uncertain("it is escaped for HTML, but stands in a script")
                sinks.report(frame, "html", node, output.text, value._replace(text=""), output=place)


def _is_harmless(frame: Frame, value: Value) -> bool:
    if value.all_taints:
        return not any(taint.can_harm("html") for taint in value.all_taints)
    sanitisers = frame.run.models.sanitisers.find(value.names)
    return HOLE not in (value.text or HOLE) or any("html" in one.kinds or not one.kinds for one in sanitisers)


def _list_exposed(layout: Layout, name: str, near: str) -> list[tuple[str, "Output"]]:
    """The places where a template, or one that it includes, writes a value that could be run."""
    from reviewlab.analysis.templates.lookup import find_templates, list_included
    from reviewlab.analysis.templates.outputs import list_outputs

    paths, exposed = find_templates(layout, name, near)[:1], []
    for path in paths:
        text = layout.read(path) or ""
        exposed += [(path, one) for one in list_outputs(path, text) if not one.is_escaped or one.is_in_script]
        included = (found for other in list_included(path, text) for found in find_templates(layout, other, path)[:1])
        paths += [found for found in dict.fromkeys(included) if found not in paths][: _MAX_INCLUDED - len(paths)]
    return exposed
