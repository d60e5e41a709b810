"""How JavaScript loads modules."""

import re
from collections.abc import Iterator
from functools import cache

from reviewlab.analysis.languages.loading import Loading, Statement
from reviewlab.analysis.symbols.scoping import WHOLE_EXPORT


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

LOADING = Loading(
    _list_javascript,
    lambda path, code: code.startswith("#!") or re.search(_JAVASCRIPT_ENTRY, path),
    early_name="undefined",
)
