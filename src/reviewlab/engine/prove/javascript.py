"""Reads and edits JavaScript and TypeScript tests, which are calls with a title and not definitions."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from posixpath import dirname, join, normpath, relpath, splitext
from typing import NamedTuple

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Unparsable

_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_DECLARES_TEST = re.compile(rb"(?:t\.)?[xf]?(?:it|test|specify|(describe|suite|context))\b")
_PLACEHOLDER = re.compile(r"\$\{.*?\}|\$[\w.]+|%[a-z#]|\\.")
_RELATIVE_IMPORT = re.compile(r"""(\b(?:from|import|require|mock)\s*\(?\s*["'])(\.\.?/[^"'\n]*)""")
_IMPORT = re.compile(
    r"""^(?:import\b[\w\s{},*$]*|(?:const|let|var)\b[\w\s{},:$]*=\s*require\(\s*)["'](?P<source>[^"'\n]+)["'].*""", re.M
)
_MISSING_EXPORT = re.compile(r"(?:export named|Named export|no exported member(?: named)?) '([\w$]+)'")
_MISSING_MODULE = re.compile(r"Cannot find module|Failed to (?:resolve import|load url)")


class DeclaredTest(NamedTuple):
    """A call such as `it("title", ...)`. `titles` are those of the suites around it, and then its own."""

    titles: tuple[str, ...]
    lines: range
    is_suite: bool


def is_script(path: str) -> bool:
    return _SCRIPT.search(path) is not None


@lru_cache(maxsize=64)
def _list_tests(path: str, text: str) -> list[DeclaredTest]:
    try:
        root = Document(language, text).root if (language := language_of(path)) else None
    except Unparsable:
        return []
    tests, pending = [], [(root, tuple[str, ...]())] if root else []
    while pending:
        node, titles = pending.pop()
        callee, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        title = arguments.named_children[0] if arguments and len(arguments.named_children) > 1 else None
        if callee and title and (declares := _DECLARES_TEST.match(callee.text or b"")):
            is_literal = title.type in ("string", "template_string")
            titles = (*titles, (title.text or b"").decode(errors="replace")[1:-1] if is_literal else "%s")
            tests.append(DeclaredTest(titles, range(node.start_point[0] + 1, node.end_point[0] + 2), bool(declares[1])))
        pending += ((child, titles) for child in reversed(node.named_children))
    return tests


def list_test_spans(path: str, text: str) -> list[range]:
    return [test.lines for test in _list_tests(path, text) if not test.is_suite]


def find_titled(path: str, text: str, name: str) -> range:
    """The lines of the test that is reported as `suite > title`. A title may be a template for many."""
    tests = _list_tests(path, text)
    exact = (test for test in tests if " > ".join(test.titles) == name)
    fitting = (test for test in tests if not test.is_suite and _fits(" > ".join(test.titles), name))
    return next((test.lines for matches in (exact, fitting) for test in matches), range(0))


def _fits(template: str, name: str) -> bool:
    first, *rest = _PLACEHOLDER.split(template)
    if not (rest and name.startswith(first) and name.endswith(rest[-1])):
        return False
    position = len(first)
    for piece in rest:
        if (position := name.find(piece, position)) < 0:
            return False
        position += len(piece)
    return True


def find_broken_imports(path: str, text: str, error: str, files: Collection[str]) -> Iterator[int]:
    """The lines of the imports that `error` may be about, since Node names a module or an export and not its line."""
    names = _MISSING_EXPORT.findall(error)
    for found in _IMPORT.finditer(text):
        is_gone = found["source"].startswith(".") and not _resolve(path, found["source"], files)
        if (is_gone and _MISSING_MODULE.search(error)) or not set(names).isdisjoint(_list_bound(found)):
            yield text.count("\n", 0, found.start()) + 1


def cut_import(text: str, line: int, error: str) -> tuple[int, int, str] | None:
    """The lines of the import at `line`, and what is left of it without the missing export or module."""
    for found in _IMPORT.finditer(text):
        first = text.count("\n", 0, found.start()) + 1
        if first <= line <= (last := first + found[0].count("\n")):
            names = [name for name in _MISSING_EXPORT.findall(error) if name in _list_bound(found)]
            if not names:
                return first, last, ""
            missing = rf"(?<=[{{,])\s*(?:type )?(?:{'|'.join(map(re.escape, names))})(?: as [\w$]+)?\s*(?:,|(?=\}}))"
            return first, last, " ".join(re.sub(missing, "", found[0]).split())
    return None


def follow_renames(path: str, text: str, renamed: Mapping[str, str]) -> str:
    """The text with its relative imports pointing to where files now are."""

    def rewrite(found: re.Match[str]) -> str:
        if not (old := _resolve(path, found[2], renamed)):
            return found[0]
        stem, ending = splitext(relpath(renamed[old], dirname(path) or "."))
        written = _SCRIPT.search(found[2])
        # TypeScript imports `a.ts` as `a.js`.
        ending = "" if not written else ending if old.endswith(written[0]) else written[0]
        return f"{found[1]}{'' if stem.startswith('../') else './'}{stem}{ending}"

    return _RELATIVE_IMPORT.sub(rewrite, text)


def _list_bound(statement: re.Match[str]) -> Sequence[str]:
    return re.findall(r"[\w$]+", statement.string[statement.start() : statement.start("source")])


def _resolve(importer: str, source: str, files: Collection[str]) -> str | None:
    target = normpath(join(dirname(importer), source))
    stems = (_SCRIPT.sub("", target), f"{target}/index")
    endings = ("js", "ts", "jsx", "tsx", "mjs", "cjs", "mts", "cts", "json")
    candidates = (target, *(f"{stem}.{ending}" for stem in stems for ending in endings))
    return next((path for path in candidates if path in files), None)
