"""The packages that a Python or JavaScript file imports."""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Source, field_text, line, parts, text

# Those of the versions of Python besides the one that runs this.
_OTHER_PYTHONS = frozenset({
    "aifc", "annotationlib", "asynchat", "asyncore", "audioop", "binhex", "cgi", "cgitb", "chunk", "compression",
    "crypt", "distutils", "formatter", "imghdr", "imp", "lib2to3", "mailcap", "msilib", "nis", "nntplib", "ossaudiodev",
    "parser", "pipes", "profiling", "smtpd", "sndhdr", "spwd", "sunau", "symbol", "telnetlib", "test", "uu", "xdrlib",
    "ConfigParser", "Queue", "StringIO", "cStringIO", "cPickle", "urllib2", "urlparse", "httplib", "HTMLParser",
    "BaseHTTPServer", "SimpleHTTPServer", "SocketServer", "Tkinter", "thread", "commands", "cookielib", "xmlrpclib",
})  # fmt: skip
_NODE = frozenset({
    "assert", "async_hooks", "buffer", "child_process", "cluster", "console", "constants", "crypto", "dgram",
    "diagnostics_channel", "dns", "domain", "events", "fs", "http", "http2", "https", "inspector", "module", "net",
    "os", "path", "perf_hooks", "process", "punycode", "querystring", "readline", "repl", "stream", "string_decoder",
    "sys", "timers", "tls", "trace_events", "tty", "url", "util", "v8", "vm", "wasi", "worker_threads", "zlib",
})  # fmt: skip
_NPM_NAME = r"((?:@[a-z0-9][\w.-]*/)?[a-z0-9][a-z0-9._-]*)(?:/[^!:]*)?"
_LOADERS = ("require", "import")
_CONDITIONAL = ("try_statement", "if_statement", "ternary_expression")


class PackageImport(NamedTuple):
    """An import of what is neither relative nor in the standard library. `package` is the start of `module`."""

    package: str
    module: str
    line: int
    is_optional: bool  # it is tried, or made under a condition


def list_python_imports(document: Document) -> Iterator[PackageImport]:
    for imported in document.imports:
        package = imported.module.partition(".")[0]
        if package and package[0] != "_" and package not in sys.stdlib_module_names and package not in _OTHER_PYTHONS:
            row = document.lines[imported.line - 1]
            point = imported.line - 1, len(row) - len(row.lstrip())
            source = document.root.named_descendant_for_point_range(point, point) or document.root
            module = f"{imported.module}.{imported.name}".rstrip(".*")
            start = next((one for one in _list_around(source) if one.type.startswith("import_")), source)
            yield PackageImport(package, module, line(start), _is_optional(source))


def list_javascript_imports(document: Document) -> Iterator[PackageImport]:
    """Unlike `Document.imports`, this has the imports that bind no name, and those inside functions."""
    data = document.text.encode(errors="replace")
    for found in re.finditer(rb"""\b(?:from|import|require)[\s(]{0,200}(["'][@a-z0-9][^"'\n]{0,200}["'])""", data):
        string = document.find_source(*found.span(1))
        parent = string.parent
        if string.type != "string" or not parent or not (name := re.fullmatch(_NPM_NAME, text(string)[1:-1])):
            continue
        is_call = parent.type == "arguments" and parent.parent and field_text(parent.parent, "function") in _LOADERS
        if (is_call or parent.type.startswith(("import_", "export_"))) and name[1] not in _NODE:
            yield PackageImport(name[1], name[0], line(string), _is_optional(string))


def _list_around(source: Source | None) -> Iterator[Source]:
    while source:
        yield source
        source = source.parent


def _is_optional(source: Source) -> bool:
    for one in _list_around(source):
        if one.type in _CONDITIONAL and "__main__" not in field_text(one, "condition"):
            return True
        if one.type == "with_statement" and "suppress(" in text(parts(one)[0]):
            return True
        if one.type == "member_expression" and field_text(one, "property") == "catch":
            return True
    return False
