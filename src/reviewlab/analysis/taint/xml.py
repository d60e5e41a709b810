"""Tracks which XML parsers resolve external entities (XXE), as a taint on the parser."""

from reviewlab.analysis.taint import access_paths
from reviewlab.analysis.taint.frame import Frame, Invocation
from reviewlab.analysis.taint.values import UNKNOWN, Taint, Value, make_source
from reviewlab.core.patterns import Pattern

_NOTE = "This parser resolves external entities"
_ALLOWS = Pattern(r"(?i)external.(ges|general|entities)|support_?dtd|access_?external_?dtd")
_FORBIDS = Pattern(r"(?i)disallow.doctype|secure.processing")


def _find_marks(value: Value) -> list[Taint]:
    return [taint for taint in value.taints if taint.origin == "entities"]


def mark_parser(frame: Frame, call: Invocation) -> tuple[Taint, ...]:
    """The taint that marks an XML parser made by this call as resolving external entities."""
    is_asked = call.keywords.get("resolve_entities", UNKNOWN).constant is True
    is_unsafe = is_asked or frame.run.models.unsafe_xml_factories.find(call.names)
    return make_source("entities", call.node, _NOTE).taints if is_unsafe else ()


def configure_parser(frame: Frame, call: Invocation) -> None:
    """Marks or unmarks an XML parser whose features this call sets."""
    node = call.node
    if frame.run.models.libraries.unsafe_xml_factories:
        note = f"`{node.name}` may turn external entities off"
        for argument, value in zip(node.args, call.args, strict=True):
            if _find_marks(value):
                access_paths.store(frame, argument, value.mark_uncertain(note))
    if not node.receiver or node.name not in ("setFeature", "setProperty", "setAttribute", "setEntityResolver"):
        return
    feature, setting = (f"{call.args[0].text} {node.args[0].text}", call.args[-1]) if call.args else ("", UNKNOWN)
    allows, forbids = _ALLOWS.search(feature), _FORBIDS.search(feature)
    if allows and setting.truth:
        parser = call.receiver.add_taints(make_source("entities", node, _NOTE).taints)
    elif allows or len(call.args) == 1 or (forbids and setting.truth is not False):
        parser = call.receiver.map_taints(lambda taint: None if taint.origin == "entities" else taint)
    else:
        return
    access_paths.store(frame, node.receiver, parser)


def expose(call: Invocation, document: Value) -> Value:
    """The document, if the call parses it with a marked parser."""
    marks = [mark for value in (call.receiver, *call.inputs) for mark in _find_marks(value)]
    return document.add_step(*marks[0].steps[0]).mark_uncertain(marks[0].uncertainty) if marks else UNKNOWN
