"""What the code around a flow says about whether it does harm. A sign here lowers its severity, and clears nothing."""

import re

from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.symbols.layout import Layout
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint.frame import Frame
from reviewlab.analysis.taint.values import Taint, Value
from reviewlab.core.patterns import Pattern

_MAX_UNCERTAIN_FILES = 2
_ADMIN_DECORATOR = Pattern(r"""(?i)^(?!.*["']/).*(admin|superuser|staff)""")
_ADMIN_FILE = Pattern(r"(?i)admin|settings|setup")
_ADDRESS_TESTS = ("is_private", "is_global", "IsPrivate", "isPrivate", "isSiteLocalAddress", "unicast", "useAgent")
_CONNECTION_HOOK = Pattern(r"Dialer|DialContext|Transport\b|HTTPAdapter|[aA]gent\(|DnsResolver|Interceptor")
_READS = Pattern(r"(?i)^(read|list|is|exists|l?stat)|InputStream|Read(er|Stream)")


def weigh(frame: Frame, kind: str, sink: n.Node, taint: Taint) -> Taint:
    """The taint, with any doubt that holds at this sink."""
    value = Value((taint,)).mark_uncertain(_find_doubt(frame, kind, sink, taint))
    check = frame.run.checked.get(taint.steps[:2])
    return (value.presume(check) if check else value).taints[0]


def is_only_read(sink: n.Node) -> bool:
    """Whether a path is only read, which an archive's entry gains nothing by choosing."""
    name = n.last_name(sink)
    return bool(_READS.search(name) or (name.lower() == "open" and not re.search(r"""["'][wax]b?\+?["']""", sink.text)))


def _find_doubt(frame: Frame, kind: str, sink: n.Node, taint: Taint) -> str:
    if doubt := dict(taint.doubted_for).get(kind):
        return doubt
    if taint.uncertainty and len({frame.run.find_file(step.node) for step in taint.steps}) > _MAX_UNCERTAIN_FILES:
        return "it is long"
    if taint.only == ("html",) and not any(map(_is_repeated, (sink, *(step.node for step in taint.steps)))):
        return "a single answer is mostly the server's own text, where a list is of what users stored"
    if kind == "url" and _has_screening_transport(frame):
        return "the project has an HTTP transport that refuses private addresses"
    is_for_admins = any(_ADMIN_DECORATOR.search(decorator.text) for decorator in frame.stack[0].decorators)
    is_for_admins |= kind == "url" and bool(_ADMIN_FILE.search(frame.run.find_file(frame.stack[0]).path))
    return "an administrator may be meant to choose it" if kind in ("url", "path") and is_for_admins else ""


def _is_repeated(node: n.Node) -> bool:
    """Whether it runs for each item of a list."""
    return any(isinstance(one, n.Loop) or n.last_name(one) in ("forEach", "each", "map") for one in node.ancestors())


def _has_screening_transport(frame: Frame) -> bool:
    texts = frame.file.project.layout.shared(_read_address_tests, suffixes_like(frame.file.path))
    return bool(texts) and any(map(_CONNECTION_HOOK.search, (*texts, frame.file.document.text)))


def _read_address_tests(layout: Layout, suffixes: tuple[str, ...]) -> list[str]:
    return [layout.read(path) or "" for path in layout.search_any(_ADDRESS_TESTS, suffixes) or ()]
