"""Looks up the definitions in a file, treating one that cannot be parsed as empty."""

import re
from functools import lru_cache

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax.document import Definition, Document
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.builds import TestResult
from reviewlab.engine.prove.javascript import find_titled, is_script
from reviewlab.engine.prove.results import get_function_name, strip_parameters

_RUST_FUNCTION = re.compile(r"(?:#\[[^\]]*\] *)*(?:pub |async )*fn (\w+)")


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


def find_test(test: TestResult, text: str | None) -> range:
    """The lines of a test in this text of its file. Empty if it is not there."""
    path, name = test.file or "", get_function_name(test.id)
    if is_script(path):
        return find_titled(path, text or "", test.id.partition("::")[2])
    if path.endswith(".rs"):
        return list_rust_functions(text or "").get(name, range(0))
    owners = set(re.findall(r"\w+", strip_parameters(test.id)))
    named = [found for found in parse_outline(path, text) if (found.kind, found.name) == ("function", name)]
    best = max(named, key=lambda found: found.owner.rpartition(".")[2] in owners, default=None)
    return range(best.line, best.end_line + 1) if best else range(0)


@lru_cache(maxsize=64)
def list_rust_functions(text: str) -> dict[str, range]:
    """The lines of each function, with its attributes. With no grammar for Rust, it ends where rustfmt would end it."""
    spans, lines = {}, text.split("\n")
    opened: dict[str, tuple[str, int]] = {}  # by indentation
    attributes = 0
    for number, line in enumerate(lines, 1):
        code = line.strip()
        indent = line[: len(line) - len(line.lstrip())]
        if function := _RUST_FUNCTION.match(code):
            opened[indent] = function[1], number - attributes
        if indent in opened and (code.endswith("}") if function else code == "}"):
            name, first = opened.pop(indent)
            spans[name] = range(first, number + 1)
        attributes = attributes + 1 if code.startswith("#[") and not function else 0
    return spans


def read_test(test: TestResult, text: str | None) -> str:
    span = find_test(test, text)
    return "\n".join((text or "").split("\n")[span.start - 1 : span.stop - 1]) if span else ""
