"""The HTML around a template's tags."""

import re
from collections.abc import Iterator

from reviewlab.analysis.templates.dialects import Dialect, Kind, compile_tags
from reviewlab.core.patterns import Pattern

_ATTRIBUTES = r"""(?:"[^"]*+"|'[^']*+'|[^>])*+"""
_ELEMENT = Pattern(
    rf"(?is)<!--.*?(?:-->|\Z)|<script(?P<options>\s{_ATTRIBUTES})?>?(?P<code>.*?)(?:</script|\Z)|<[a-z]{_ATTRIBUTES}"
)
_ATTRIBUTE = Pattern(r"""(?<=\s)([\w:@.-]++)\s*+=\s*+("[^"]*+"?|'[^']*+'?|\S*+)""")
_NOT_CODE = Pattern(r"""(?i)\stype\s*+=\s*+["']?+(?!module|(?:text|application)/(?:java|ecma)script)""")
_JAVASCRIPT = Pattern(r"""(?s)(["'`])(?:\\.|(?!\1).)*+\1?|//[^\n]*|/\*.*?(?:\*/|\Z)|\0""")


def find_tags(text: str, dialect: Dialect) -> Iterator[tuple[Kind, str, re.Match[str]]]:
    """Each tag's kind and body."""
    for tag in compile_tags(dialect).finditer(text):
        group = tag.lastgroup or ""
        yield dialect.tags[int(group.removeprefix("body"))][0], tag[group].strip(), tag


def blank_tags(text: str, dialect: Dialect) -> str:
    """The text with each tag turned to spaces, but for a NUL where an output starts. Offsets and lines are kept."""
    parts, done = [], 0
    for kind, _, tag in find_tags(text, dialect):
        blank = "\n".join(" " * len(line) for line in tag[0].split("\n"))
        parts += [text[done : tag.start()], f"\0{blank[1:]}" if kind in ("output", "raw") else blank]
        done = tag.end()
    return "".join(parts) + text[done:]


def find_scripts(page: str) -> Iterator[re.Match[str]]:
    """The elements whose group `code` a browser runs."""
    return (one for one in _ELEMENT.finditer(page) if one["code"] and not _NOT_CODE.search(one["options"] or ""))


def find_code_offsets(page: str) -> set[int]:
    """The outputs of a blanked page that can add code although they are escaped for HTML."""
    offsets = set()
    for script in find_scripts(page):
        tokens = _JAVASCRIPT.finditer(script["code"])
        offsets |= {script.start("code") + token.start() for token in tokens if token[0] == "\0"}
    for element in _ELEMENT.finditer(page):
        if element["code"] is None and element[0][1] != "!":
            for attribute in _ATTRIBUTE.finditer(element[0]):
                # A browser decodes a handler before it runs it, so quotes inside one do not help.
                if attribute[1].startswith("on") or not attribute[2].startswith(("'", '"')):
                    start = element.start() + attribute.start(2)
                    offsets |= {start + at for at, character in enumerate(attribute[2]) if character == "\0"}
    return offsets
