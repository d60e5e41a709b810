"""Which XML parsers resolve external entities. Java's do until told not to; Python's only when told to."""

import re

from reviewlab.analysis.taint import access_paths
from reviewlab.analysis.taint.frame import Frame, Invocation
from reviewlab.analysis.taint.values import UNKNOWN, Taint, Value, source

_NOTE = "This parser resolves external entities"
_ALLOWS = re.compile(r"external.(ges|general|entities)|support_?dtd|access_?external_?dtd", re.IGNORECASE)
_FORBIDS = re.compile(r"disallow.doctype|secure.processing", re.IGNORECASE)


def resolves_entities(value: Value) -> list[Taint]:
    return [taint for taint in value.taints if taint.origin == "entities"]


def enabled_by(frame: Frame, call: Invocation) -> tuple[Taint, ...]:
    """The mark for a parser that this call makes."""
    is_asked = call.keywords.get("resolve_entities", UNKNOWN).constant is True
    is_unsafe = is_asked or frame.run.knowledge.unsafe_xml_factories.find(call.names)
    return source("entities", call.node, _NOTE).taints if is_unsafe else ()


def configure(frame: Frame, call: Invocation) -> None:
    """Marks or unmarks a parser whose features this call sets."""
    node = call.node
    if frame.libraries.unsafe_xml_factories:
        for argument, value in zip(node.args, call.args, strict=True):
            if resolves_entities(value):
                access_paths.store(frame, argument, value.doubted(f"`{node.name}` may turn external entities off"))
    if not node.receiver or node.name not in ("setFeature", "setProperty", "setAttribute", "setEntityResolver"):
        return
    feature, setting = (f"{call.args[0].text} {node.args[0].text}", call.args[-1]) if call.args else ("", UNKNOWN)
    if _ALLOWS.search(feature) and setting.truth:
        access_paths.store(frame, node.receiver, call.receiver.plus(source("entities", node, _NOTE).taints))
    elif _ALLOWS.search(feature) or len(call.args) == 1 or (_FORBIDS.search(feature) and setting.truth is not False):
        access_paths.store(
            frame, node.receiver, call.receiver.changed(lambda taint: None if taint.origin == "entities" else taint)
        )
