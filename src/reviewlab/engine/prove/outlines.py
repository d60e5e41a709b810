"""Looks up the definitions in a file, treating one that cannot be parsed as empty."""

from functools import lru_cache

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax.document import Definition, Document
from reviewlab.analysis.syntax.lowering import Unparsable


@lru_cache(maxsize=64)
def parse_outline(path: str, text: str | None) -> list[Definition]:
    """Lists a file's definitions: none if it is absent, in an unknown language or past the parser's limits."""
    try:
        return Document(language, text).outline if text and (language := language_of(path)) else []
    except Unparsable:
        return []


def find_enclosing(path: str, text: str | None, line: int) -> list[Definition]:
    """The definitions that hold a line, the outermost first."""
    return [definition for definition in parse_outline(path, text) if definition.line <= line <= definition.end_line]


def read_function(path: str, text: str | None, name: str) -> str:
    functions = (definition for definition in parse_outline(path, text) if definition.kind == "function")
    return "\n".join(function.text for function in functions if function.name == name)
