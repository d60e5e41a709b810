"""Puts back the examples that run as tests from the documentation in a source file."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from reviewlab.evals.tasks.definitions import parse_python, walk_definitions

_RUST_DOCUMENTATION = re.compile(
    r"^((?:[ \t]*//!.*\n)+)|^((?:[ \t]*///.*\n)+)(?:[ \t]*#\[.*\n)*[^(=:{\n]*?(\w+)!?\s*(?:[<(=:{;,]|$)", re.M
)


def restore_doctests(path: str, old: str, new: str) -> str:
    """The new text, in which each docstring or doc comment that had an example is the old one."""
    find, mark = (_find_docstrings, ">>>") if path.endswith(".py") else (_find_doc_comments, "```")
    before = {name: old[place] for name, place in _number(find(old))}
    for name, place in sorted(_number(find(new)), key=lambda item: -item[1].start):
        if mark in before.get(name, ""):
            new = new[: place.start] + before[name] + new[place.stop :]
    return new


def _number(places: Iterator[tuple[str, slice]]) -> Iterator[tuple[tuple[str, int], slice]]:
    """A name that is defined more often than before takes its first texts in turn."""
    seen: Counter[str] = Counter()
    for name, place in places:
        seen[name] += 1
        yield (name, seen[name]), place


def _find_docstrings(text: str) -> Iterator[tuple[str, slice]]:
    starts = [0, *(found.end() for found in re.finditer("\r\n?|\n", text))]

    def locate(line: int | None, column: int | None) -> int:
        start = starts[(line or 1) - 1]
        return start + len(text[start : start + (column or 0)].encode()[:column].decode())

    module = parse_python(text)
    for name, body in [("", module), *((name, node.body) for name, node in walk_definitions(module))]:
        match body:
            case [ast.Expr(value=ast.Constant(value=str())) as first, *_]:
                yield (
                    name,
                    slice(locate(first.lineno, first.col_offset), locate(first.end_lineno, first.end_col_offset)),
                )


def _find_doc_comments(text: str) -> Iterator[tuple[str, slice]]:
    for found in _RUST_DOCUMENTATION.finditer(text):
        yield found[3] or "", slice(*found.span(1 if found[1] else 2))
