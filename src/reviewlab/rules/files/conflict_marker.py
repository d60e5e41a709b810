"""The rule `conflict-marker`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.core.paths import suffix
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit

_MARKER = Pattern(r"(<{7}|>{7})( \S.*)?")
_HEREDOC = r"(?<!<)<<[<~-]? ?[\"']?(?P<tag>[A-Za-z_]\w*+)[^\n]*\n.*?^[ \t]*(?P=tag)\b"
_TRIPLE_QUOTED = r"(?P<quotes>\"{3,}+|''').*?(?P=quotes)"
_QUOTED = r"\"(?:\\.|[^\"\\])*+\""
_SHORT = r"\"(?:\\.|[^\"\\\n])*+\"|'(?:\\.|[^'\\\n])'|/\*.*?\*/|//[^\n]*"
# Multi-line strings and code blocks in files with no parser. The other alternatives skip comments and short strings.
_STRINGS = (
    ("sh bash zsh rb php pl pm tf hcl", rf"(?ms)(?P<quoted>{_HEREDOC}|{_QUOTED}|'[^']*')|(?:#|//|\\)[^\n]*"),
    ("kt kts scala swift groovy gradle dart cs", rf"(?s)(?P<quoted>{_TRIPLE_QUOTED}|@\"[^\"]*\")|{_SHORT}"),
    ("toml ex exs jl", rf"(?s)(?P<quoted>{_TRIPLE_QUOTED})|#[^\n]*|{_SHORT}"),
    ("rs", rf"(?s)(?P<quoted>\br(?P<tag>#*)\".*?\"(?P=tag)|{_QUOTED})|{_SHORT}"),
    ("cc cpp cxx h hpp", rf"(?s)(?P<quoted>R\"(?P<tag>\w*)\(.*?\)(?P=tag)\")|{_SHORT}"),
    ("md mdx markdown", r"(?ms)^ {0,3}(?P<quoted>`{3,}+|~{3,}+).*?(?:^ {0,3}(?P=quoted)[`~]*[ \r]*$|\Z)"),
    ("adoc rst txt", r"(?ms)^(?P<quoted>```|-{4}(?=\r?$)|\.{4}(?=\r?$)).*?^(?P=quoted)\r?$"),
    ("html htm", r"(?s)(?P<quoted><pre\b.*?</pre>)"),
)


class _Marker(NamedTuple):
    path: str
    is_quoted: bool


def check(context: FileContext) -> Iterator[Hit]:
    old = set(context.file.removed.values())
    markers = [(line, text) for line, text in context.file.added.items() if _MARKER.fullmatch(text) and text not in old]
    quoted = _find_quoted(context, [line for line, _ in markers]) if markers else set()
    is_open = False
    for line, text in markers:
        # A conflict is reported once, at its first marker. A bare row of arrows alone may be decoration.
        if not (is_open and text[0] == ">") and (" " in text or len(markers) > 1):
            exemption = find_exemption(_EXEMPTIONS, _Marker(context.path, line in quoted))
            title = "A merge conflict is not resolved"
            yield Hit(context.path, "new", line, line, title, identity=text, quote=text, exemption=exemption)
        is_open = text[0] == "<"


def _find_quoted(context: FileContext, lines: list[int]) -> set[int]:
    """The lines in a string or a code block."""
    if context.language:
        document = context.new.document
        return {at for at in lines if document.is_in_string(at) or (context.is_test and not document.is_code(at, 0))}
    ending, text = suffix(context.path), context.file.text("new")
    pattern = next((pattern for endings, pattern in _STRINGS if ending in endings.split()), "")
    quoted: set[int] = set()
    line, done = 1, 0
    for found in re.finditer(pattern, text) if pattern else ():
        line += text.count("\n", done, done := found.start())
        if found["quoted"]:
            quoted.update(range(line + 1, line + found[0].count("\n") + 1))
    return quoted


_EXEMPTIONS: list[Exemption[_Marker]] = [
    Exemption(
        "recorded-output",
        "the file is a patch or a snapshot, which records other text as it is",
        lambda marker: suffix(marker.path) in ("diff", "patch", "rej", "snap", "golden"),
        Example({"merge.golden": "+<<<<<<< ours\n+=======\n+>>>>>>> theirs"}),
    ),
    Exemption(
        "quoted-marker",
        "it is in a string or a code block, where text about git shows markers on purpose",
        lambda marker: marker.is_quoted,
        Example({"git.md": " A conflict looks like this:\n+```\n+<<<<<<< HEAD\n+=======\n+>>>>>>> other\n+```"}),
    ),
]

RULE = FileRule(
    name="conflict-marker",
    summary="A merge conflict's markers were left in a file.",
    reason="The file holds both sides of the conflict, so it will not parse or will contradict itself.",
    advice="Resolve the conflict and delete the marker lines.",
    severity="major",
    confidence=0.99,
    languages=(),
    reads_tests=True,
    exemptions=_EXEMPTIONS,
    check=check,
    bad=[Example({"app.yml": "+<<<<<<< HEAD  <- major\n port: 80\n+=======\n+port: 8080\n+>>>>>>> feature"})],
    near_misses=[
        Example({"guide.rst": "+Install\n+=======\n Run it."}),
        Example({"merge.py": '+HELP = """\n+<<<<<<< ours\n+=======\n+>>>>>>> theirs\n+"""'}),
    ],
)
