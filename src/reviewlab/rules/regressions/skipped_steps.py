"""Escaping, copying, encoding and other steps that a value no longer goes through."""

import re
from collections.abc import Callable, Iterator

from reviewlab.analysis.compare.permissions import phrase
from reviewlab.analysis.compare.revision import revisions
from reviewlab.analysis.compare.steps import skipped_steps
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.file_context import FileContext
from reviewlab.rules.rule import Example, FileRule, Hit, code, opening

_ESCAPE = r"\b(escape\w*|quote( plus)?|saniti[sz]e\w*|secure filename|encode (uri|for)\b.*|urlencode|safe join)\b"
_COPY = r"\b(copy|deepcopy|cloned?|unmodifiable)\b|^((array|linked) list|(linked )?hash (map|set)|dict|list|set|tuple)$"
_ENCODING = (
    r"\b(encode|decode|encoder|(to|as|ensure|force|smart) (native )?(bytes|str|text|unicode)|utf 8|native str)\b"
)
_NORMALISATION = (
    r"^(to )?(lower|upper)( case)?$|^(casefold|[lr]?strip|trim( space)?|abs|min|max|clip|clamp"
    r"|abspath|realpath|normpath|expanduser|astype|int|float|str)$|\b(normali[sz]e|check not null|require non null)\b"
)
_KINDS = {"escape": _ESCAPE, "copy": _COPY, "encoding": _ENCODING, "normalisation": _NORMALISATION}
_OPTIONS = {
    "encoding": "The text is now read or written in a default encoding, which may differ from machine to machine.",
    "errors": "Bytes that do not decode now raise an error.",
}


def _kind(call: n.Call) -> str:
    return next((kind for kind, pattern in _KINDS.items() if re.search(pattern, phrase(call.name))), "other")


def _check(kinds: tuple[str, ...], consequence: str) -> Callable[[FileContext], Iterator[Hit]]:
    def check(edit: FileContext) -> Iterator[Hit]:
        for step in skipped_steps(edit):
            if _kind(step.call) in kinds and (kinds == ("escape",) or not step.revision.is_stopgap(step.call)):
                value, user = code(step.value), opening(step.user)
                title = f"In {step.revision.subject}, {value} no longer goes through {code(step.call.name)}"
                yield edit.old.hit(step.call, title, consequence=consequence.format(value=value, user=user))

    return check


def check_conversions(edit: FileContext) -> Iterator[Hit]:
    yield from _check(("encoding", "normalisation"), "{user} now gets {value} in whatever form it arrives.")(edit)
    for revision in revisions(edit):
        for keyword, call in revision.dropped_options(_OPTIONS):
            title = f"In {revision.subject}, {code(call.name)} is no longer given {code(keyword)}"
            yield edit.old.hit(keyword, title, consequence=_OPTIONS[keyword.name])
        for old, new in revision.shortened_calls():
            if re.search(r"(?i)utf.?8|charset|ISO.?8859", old.args[-1].text) and edit.path.endswith(".java"):
                title = f"In {revision.subject}, {code(new.name)} is no longer given {code(old.args[-1])}"
                yield edit.old.hit(old, title, consequence=_OPTIONS["encoding"])


def check_copies(edit: FileContext) -> Iterator[Hit]:
    consequence = "{user} now works on {value} itself, so a change to one is a change to both."
    yield from _check(("copy",), consequence)(edit)
    for revision in revisions(edit):
        for old in revision.lost(n.Node):
            if (value := _copied_by_syntax(old)) and revision.is_reduced(old, value):
                title = f"In {revision.subject}, {code(old)} is now {code(value)} itself"
                yield edit.old.hit(old, title, consequence=consequence.format(user="The code", value=code(value)))


def _copied_by_syntax(node: n.Node) -> n.Node | None:
    """What `[...x]`, `{**x}` or `x[:]` copies."""
    if isinstance(node, n.Collection) and len(node.items) == 1:
        only = node.items[0]
        return only.operand if isinstance(only, n.Unary) and only.op == "spread" else None
    return node.owner if isinstance(node, n.Index) and node.index.text == ":" else None


RULES = [
    FileRule(
        name="escape-removed",
        summary="A value is no longer escaped, quoted or sanitised before it is used.",
        reason="Special characters in the value are now read as markup, a pattern or a command.",
        advice="Escape it again, unless whatever receives it now does so.",
        category="vulnerability",
        confidence=0.6,
        cwe=116,
        check=_check(("escape",), "Special characters in {value} now reach {user} with their meaning intact."),
        bad=[
            Example({"page.py": """
                 def heading(title):
                -    return "<h1>" + html.escape(title) + "</h1>"
                +    return "<h1>" + title + "</h1>"
            """}),
            Example({"link.js": """
                 function link(term) {
                -  return `/search?q=${encodeURIComponent(term)}`;
                +  return `/search?q=${term}`;
                 }
            """}),
        ],
        near_misses=[
            Example({"page.py": """
                 def heading(title):
                -    return "<h1>" + html.escape(title) + "</h1>"
                +    title = html.escape(title)
                +    return "<h1>" + title + "</h1>"
            """}),
        ],
    ),
    FileRule(
        name="copy-removed",
        summary="A defensive copy was removed, so two owners now share one value.",
        reason="A change made through one owner shows up in the other.",
        advice="Copy it again, unless neither side ever changes it.",
        cwe=374,
        check=check_copies,
        bad=[
            Example({"Team.java": """
                 class Team {
                     Team(List<String> names) {
                -        this.names = new ArrayList<>(names);
                +        this.names = names;
                     }
                 }
            """}),
            Example({"options.py": """
                 def with_defaults(options):
                -    options = options.copy()
                     options.setdefault("retries", 3)
                     return options
            """}),
        ],
        near_misses=[
            Example({"options.py": """
                 def with_defaults(options):
                -    options = options.copy()
                +    options = dict(options)
                     options.setdefault("retries", 3)
                     return options
            """}),
        ],
    ),
    FileRule(
        name="conversion-removed",
        summary="A value is no longer encoded, decoded, clamped or normalised before it is used.",
        reason="The code that follows was written for the converted form.",
        advice="Put the step back, unless the value always arrives in that form.",
        confidence=0.4,
        cwe=704,
        check=check_conversions,
        bad=[
            Example({"headers.py": """
                 def is_chunked(value):
                -    return value.lower() == "chunked"
                +    return value == "chunked"
            """}),
            Example({"notes.py": """
                 def read(path):
                -    return open(path, encoding="utf-8").read()
                +    return open(path).read()
            """}),
        ],
        near_misses=[
            Example({"headers.py": """
                 def is_chunked(value):
                -    return value.lower() == "chunked"
                +    return value.casefold() == "chunked"
            """}),
        ],
    ),
]  # fmt: skip
