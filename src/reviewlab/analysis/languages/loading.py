"""How each language loads modules.

Imports are read from the text here, since a cycle's search may cross hundreds of files and parsing is far slower.
Only those that always run when the module loads are read.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal, NamedTuple

from reviewlab.analysis.symbols.scoping import WHOLE_EXPORT


class Statement(NamedTuple):
    """An import at `offset`, which takes `names` from the module at once. A hoisted one runs before all other code."""

    offset: int
    module: str
    names: tuple[str, ...] = ()
    is_hoisted: bool = False


class Loading(NamedTuple):
    """A language's rules for loading. `early_name` is what taking a name gives before its module has defined it."""

    list_statements: Callable[[str, str], Iterator[Statement]]  # from a file's path and text
    is_program: Callable[[str, str], object] = lambda path, code: False
    forbids_cycles: bool = False
    package_file: str = ""  # runs before any other module in its folder
    early_name: Literal["error", "undefined"] = "error"
    fallback_hook: str = ""  # a function that supplies any name that a module lacks
    runs_class_bodies: bool = False


def _list_python(_: str, code: str) -> Iterator[Statement]:
    pattern = r'(?m)"""[\s\S]*?"""|^(?:from +([\w.]+) +)?import\b *(\([^)]*\)|(?:.*\\\r?\n)*.*)'
    last = max(code.rfind("\nimport"), code.rfind("\nfrom "))
    for found in re.finditer(pattern, code):
        items = re.sub(r"#.*|;.*|[()\\]", " ", found[2] or "").split(",")
        names = tuple(item.split()[0] for item in items if item.split())
        if found[1]:
            yield Statement(found.start(), found[1], names)
        else:
            yield from (Statement(found.start(), name) for name in names)
        if found.end() > last + 1:
            break  # most of a file comes after its imports


def _list_go(_: str, code: str) -> Iterator[Statement]:
    header = re.split(r"(?m)^(?:func|type|var|const)\b", code, maxsplit=1)[0]
    if not re.search(r"(?m)^//(go:build| \+build) ", header):
        for found in re.finditer(r'(?m)/\*[\s\S]*?\*/|^(?:import[ (]*|[ \t]+)(?:[\w.]+ +)?"([^"\n]+)"', header):
            if found[1]:
                yield Statement(found.start(), found[1])


def _list_javascript(path: str, code: str) -> Iterator[Statement]:
    def uses_a_value(clause: str, start: int) -> bool:
        names = re.findall(r"([\w$]+)\s*(?=[,}]|$)", re.sub(r"\btype [\w$]+( as [\w$]+)?", "", clause))
        return any(find_uses(code).get(name, -1) >= start for name in names)

    find_uses = cache(_find_value_uses)
    comment = r"^/\*[\s\S]*?\*/"
    declaration = r"^(import|export) (?!type\b)(?:([\w$*, ]*(?:\{[^}]*\})?) *from *)?['\"]([^'\"\n]+)"
    required = r"^(?:const|let|var) (\{[^}]*\}|[\w$]+) = require\(['\"]([^'\"\n]+)['\"]\)(?:\.([\w$]+))?"
    for found in re.finditer(f"(?m){comment}|{declaration}|{required}", code):
        if found[5]:
            names = [found[6]] if found[6] else re.findall(r"[{,]\s*([\w$]+)", found[4]) or [WHOLE_EXPORT]
            # A name that is left undefined does harm only if it is used.
            yield Statement(found.start(), found[5], tuple(names) if uses_a_value(found[4], 0) else ())
        elif found[3]:
            is_erasable = found[1] == "import" and found[2] and re.search(r"\.[cm]?tsx?$", path)
            if not is_erasable or uses_a_value(found[2], found.end()):
                yield Statement(found.start(), found[3], is_hoisted=True)


def _find_value_uses(code: str) -> dict[str, int]:
    """The last place at which code plainly calls or opens each name. TypeScript erases an import of only types."""
    uses = (
        r"\b(?:new|instanceof|class [\w$]+ extends) ([\w$]+)|(?<![\w$.])([\w$]++)(?:\(|\.[a-z]|\.[A-Z_]+\b)"
        r"|<([\w$]+)\s+(?:\w+=|/>)"
    )
    return {found[found.lastindex or 0]: found.start() for found in re.finditer(uses, code)}


# An `index` deeper down only gathers its folder's exports.
_JAVASCRIPT_ENTRY = r"((^|(^|/)src/)index|(^|/)(main|app|server|cli))\.\w+$"

LOADING = {
    "python": Loading(
        _list_python,
        lambda path, code: path.endswith("__main__.py") or re.search(r"(?m)^if __name__ ==", code),
        package_file="__init__.py",
        fallback_hook="__getattr__",
        runs_class_bodies=True,
    ),
    "go": Loading(_list_go, forbids_cycles=True),
    "javascript": Loading(
        _list_javascript,
        lambda path, code: code.startswith("#!") or re.search(_JAVASCRIPT_ENTRY, path),
        early_name="undefined",
    ),
}
