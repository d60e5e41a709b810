"""The values that a template prints."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.templates.dialects import Action, Dialect, choose_dialect
from reviewlab.analysis.templates.expressions import Read, list_reads, select
from reviewlab.analysis.templates.markup import blank_tags, find_code_offsets, find_tags
from reviewlab.analysis.templates.suffixes import is_template

__all__ = ["Output", "is_template", "list_outputs", "match_statement"]

_MAX_STATEMENT = 500
# The engines' own filters and well-known libraries' functions, by what their results can hold.
_SAFE_ANYWHERE = {
    "tojson", "json_script", "escapejs", "js_string", "js", "json_encode", "urlencode", "url_encode", "url_escape", "u",
    "uc", "urlquery", "encodeURIComponent", "forJavaScript", "escapeJavaScript", "escapeEcmaScript", "slugify",
    "url_for", "static_url", "reverse_url", "length", "count", "len", "size", "int", "float", "round", "abs", "sum",
    "Number", "parseInt", "parseFloat", "toFixed", "floatformat", "filesizeformat", "date", "time", "timesince",
    "strftime", "pluralize", "yesno",
}  # fmt: skip
_SAFE_IN_HTML = _SAFE_ANYWHERE | {
    "e", "escape", "forceescape", "force_escape", "xhtml_escape", "h", "x", "html", "esc", "escapeXml", "escapeHtml",
    "escapeHtml4", "htmlEscape", "escapeExpression", "forHtml", "forHtmlContent", "forHtmlAttribute", "encodeForHTML",
    "striptags", "xmlattr", "linkify", "htmlspecialchars", "htmlentities", "strip_tags",
}  # fmt: skip
_KEEP_MARKUP = {
    "default", "d", "default_if_none", "trim", "strip", "lower", "upper", "title", "capitalize", "capfirst", "string",
    "str", "String", "toString", "toLowerCase", "toUpperCase", "join", "format", "printf", "print", "concat", "add",
    "truncate", "truncatechars", "truncatewords", "linebreaks", "linebreaksbr", "indent", "wordwrap", "stringify",
    "dumps", "dump", "decodeURIComponent", "items", "values", "sort", "reverse", "list",
}  # fmt: skip
_CONTEXT = {"this", "locals", "$", "@root", "requestScope"}  # names for the view's whole context


class Output(NamedTuple):
    """A tag that prints. Where only some of its values are unescaped, the fields describe those."""

    line: int
    end_line: int
    text: str
    is_escaped: bool  # by default or explicitly
    is_explicitly_escaped: bool  # and so even if auto-escaping is off
    is_in_script: bool  # in a place where escaping for HTML does not protect
    paths: tuple[tuple[str, ...], ...]  # what it surely prints of the view's context; `*` is any element
    reads_request: bool
    reads: tuple[Read, ...]  # also what passes through a function that may escape it
    switch: tuple[int, str] | None  # the line and text of the tag that turned escaping off around it


class _Scopes:
    """The names that a template has bound, and whether escaping is off, at one point of it."""

    def __init__(self, dialect: Dialect) -> None:
        self.switch: tuple[int, str] | None = None
        self._dialect = dialect
        self._names: dict[str, list[Read] | None] = {".": [Read(())]}
        self._blocks: list[tuple[tuple[int, str] | None, dict[str, list[Read] | None]]] = []

    def read(self, expression: str) -> list[Read]:
        return list_reads(expression, self._dialect, self._look_up)

    def _look_up(self, name: str) -> list[Read]:
        if (bound := self._names.get(name)) is not None:
            return bound
        return [Read(())] if name in _CONTEXT else select(self._names["."] or [], name.removeprefix("#"))

    def run(self, action: Action, groups: dict[str, str | None], place: tuple[int, str]) -> None:
        if action == "close" and self._blocks:
            self.switch, shadowed = self._blocks.pop()
            for name, earlier in shadowed.items():
                self._names[name] = earlier
        if action in ("close", "include"):
            return
        if action not in ("set", "each"):
            self._blocks.append((self.switch, {}))
            self.switch = place if action == "off" else None if action == "on" else self.switch
        reads = self.read(value := groups.get("value") or "")
        if action in ("for", "each"):
            whole = [
                Read(path[:-1] if path[-1:] in (("items",), ("values",)) else path, calls) for path, calls in reads
            ]
            reads = select(whole, "*")
        for name in re.findall(r"[\w$]+", groups.get("name") or "") or ["."] * bool(value):
            if self._blocks:
                self._blocks[-1][1].setdefault(name, self._names.get(name))
            self._names[name] = [Read((name,), ("macro",))] if action == "macro" else reads


def list_outputs(path: str, text: str) -> list[Output]:
    dialect = choose_dialect(path, text)
    in_code = set() if dialect.knows_context else find_code_offsets(blank_tags(text, dialect))
    scopes, outputs, line, done = _Scopes(dialect), [], 1, 0
    for kind, body, tag in find_tags(text, dialect):
        line += text.count("\n", done, done := tag.start())
        if kind == "statement":
            for action, groups in match_statement(body, dialect):
                scopes.run(action, groups, (line, tag[0]))
        elif kind != "comment":
            reads = scopes.read(body)
            exposed = [read for read in reads if not _is_escaped(read, _SAFE_IN_HTML)]
            marked = [read for read in exposed if any(_is_mark(call, dialect) for call in read.calls)]
            raw = exposed if kind == "raw" or scopes.switch else marked
            code = [read for read in reads if tag.start() in in_code and not _is_escaped(read, _SAFE_ANYWHERE)]
            reads = raw or code or exposed or reads
            paths = tuple(dict.fromkeys(_list_paths(reads, dialect)))
            is_request = any(re.match(dialect.request, ".".join(path)) for path in paths)
            place = line, line + tag[0].count("\n"), tag[0].strip()
            switch = None if marked or kind == "raw" else scopes.switch
            outputs.append(Output(*place, not raw, not exposed, bool(code), paths, is_request, tuple(reads), switch))
    return outputs


def match_statement(body: str, dialect: Dialect) -> Iterator[tuple[Action, dict[str, str | None]]]:
    """What a tag does. One that holds lines of code may do something in each."""
    for statement in re.split(r"[;\n]", body) if dialect.holds_code else [" ".join(body.split())]:
        for action, pattern in dialect.statements:
            if found := re.match(pattern, statement.strip()[:_MAX_STATEMENT]):
                yield action, found.groupdict()
                break


def _is_mark(call: str, dialect: Dialect) -> bool:
    return re.fullmatch(dialect.marks, call) is not None


def _is_escaped(read: Read, escapers: set[str]) -> bool:
    is_marked = False
    for call in read.calls:
        # `escape` leaves alone what is already marked as safe.
        if call in escapers and not (is_marked and call in ("e", "escape")):
            return True
        is_marked |= call in ("safe", "Markup")
    return read.path[-1:] in (("length",), ("size",), ("urlencode",))


def _list_paths(reads: list[Read], dialect: Dialect) -> Iterator[tuple[str, ...]]:
    for path, calls in reads:
        if path and all(call in _KEEP_MARKUP or call in _SAFE_IN_HTML or _is_mark(call, dialect) for call in calls):
            yield path
