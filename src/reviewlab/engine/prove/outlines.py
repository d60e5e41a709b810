"""The definitions in a file, for code that can do without them."""

from functools import lru_cache

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax.document import Definition, Document
from reviewlab.analysis.syntax.lowering import Unparsable


@lru_cache(maxsize=64)
def outline(path: str, text: str | None) -> list[Definition]:
    """Empty for a file that is absent, in an unknown language or past the parser's limits."""
    try:
        return Document(language, text).outline if text and (language := language_of(path)) else []
    except Unparsable:
        return []


def around(path: str, text: str | None, line: int) -> list[Definition]:
    """The definitions that hold a line, the outermost first."""
    return [each for each in outline(path, text) if each.line <= line <= each.end_line]


def function_text(path: str, text: str | None, name: str) -> str:
    return "\n".join(each.text for each in outline(path, text) if each.kind == "function" and each.name == name)
