"""The rule `caller-left-behind`."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from reviewlab.analysis.languages.java import JAVA
from reviewlab.analysis.languages.python import PYTHON
from reviewlab.analysis.languages.registry import language_of, semantics_of, suffixes_like
from reviewlab.analysis.symbols.modules import family_of, module_of, share_a_package
from reviewlab.analysis.symbols.signatures import ChangedDefinition, Signature, find_changed_definitions
from reviewlab.analysis.symbols.uses import NameIndex, Uses
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.core.finding import Evidence
from reviewlab.core.text import count, find_words, split_lines
from reviewlab.rules.example import Example
from reviewlab.rules.rule import Hit, ProjectContext, ProjectRule, quote

_MAX_SHOWN = 5
_MAX_COUNTED = 10  # finding every use of a much-used name would mean parsing the whole project


class _Candidates:
    """The files that may use any of the symbols. Each is parsed at most once, and only if it names one."""

    def __init__(self, symbols: Sequence[ChangedDefinition], context: ProjectContext) -> None:
        self.head = context.project.head
        suffixes = {ending for symbol in symbols for ending in suffixes_like(symbol.path)}
        paths = sorted(self.head.paths_with({symbol.top for symbol in symbols}, suffixes))
        included = (path for path in paths if path not in context.excluded)
        self.texts = {path: text for path in included if (text := self.head.read(path)) is not None}
        words = {word for symbol in symbols for word in (symbol.top, symbol.word, _pick_module_word(symbol))}
        self._by_word: dict[str, set[str]] = defaultdict(set)
        self._by_folder: dict[str, set[str]] = defaultdict(set)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for path, text in self.texts.items():
            for word in find_words(text) & words:
                self._by_word[word].add(path)
            self._by_folder[_find_package(path)].add(path)
            self._by_name[posixpath.basename(path)].add(path)
        self._documents: dict[str, NameIndex] = {}
        self.lines = cache(lambda path: split_lines(self.texts[path]))
        self._exists = cache(lambda path: self.head.read(path) is not None)

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and self._exists(path)

    def __getitem__(self, path: str) -> NameIndex:
        if path not in self._documents:
            language = language_of(path)
            assert language
            self._documents[path] = NameIndex(Document(language, self.texts[path]))
        return self._documents[path]

    def find_beside(self, symbol: ChangedDefinition) -> set[str]:
        """The files of its own package that name it."""
        return self._by_word[symbol.top] & self._by_folder[_find_package(symbol.path)]

    def find_below(self, symbol: ChangedDefinition) -> set[str]:
        """The files that name it in a folder that has its module's name."""
        return self._by_word[symbol.top] & self._by_folder[symbol.path.rpartition(".")[0]]

    def find_namesakes(self, symbol: ChangedDefinition) -> set[str]:
        """The Java files that name it and have its file's name, as in another source tree."""
        is_java = language_of(symbol.path) is JAVA
        return self._by_word[symbol.top] & self._by_name[posixpath.basename(symbol.path)] if is_java else set()

    def find_users(self, symbol: ChangedDefinition) -> list[str]:
        """The files that may use it: those that name a method's class, or any other symbol's module."""
        paths = self._by_word[symbol.top]
        if symbol.owner:
            paths = paths & self._by_word[symbol.word]
        elif not symbol.new:
            module = module_of(symbol.path)
            # From inside a package, dots alone can lead to it.
            is_package = module == posixpath.dirname(symbol.path) and not semantics_of(symbol.path).imports_folders
            inside = {path for path in paths if path.startswith(f"{module}/")} if is_package else set()
            beside = {path for path in self.find_beside(symbol) if share_a_package(path, symbol.path)}
            paths = paths & self._by_word[word] | inside | beside if (word := _pick_module_word(symbol)) else paths
        return sorted(path for path in paths if family_of(path) == family_of(symbol.path))


def _pick_module_word(symbol: ChangedDefinition) -> str:
    """A word that every import of the symbol's module holds, if there is one."""
    module = module_of(symbol.path).rpartition("/")[2]
    is_package = module == semantics_of(symbol.path).package_file
    return "" if is_package else max(sorted(find_words(module)), key=len, default="")


def _find_package(path: str) -> str:
    return (semantics_of(path).package_of or posixpath.dirname)(path)


def check(symbols: list[ChangedDefinition], context: ProjectContext) -> Iterator[Hit]:
    if not symbols:
        return
    candidates = _Candidates(symbols, context)
    for symbol in symbols:
        try:
            if not symbol.new and _is_still_defined(symbol, candidates):
                continue
            uses = (use for path in candidates.find_users(symbol) for use in _find_stale_uses(symbol, path, candidates))
            stale = list(islice(uses, _MAX_COUNTED + 1))
            if stale and _is_harmless(symbol, stale):
                stale += islice((use for use in uses if not _is_harmless(symbol, [use])), 1)
        except Unparsable:
            continue
        if stale:
            yield _build_hit(symbol, stale)


def _is_still_defined(symbol: ChangedDefinition, candidates: _Candidates) -> bool:
    """Whether another file of its package defines it, or a module that has replaced the old one."""
    if symbol.path != symbol.reported_in and symbol.path in candidates:
        return True
    stem = symbol.path.rpartition(".")[0]
    for path in candidates.find_beside(symbol) | candidates.find_below(symbol) | candidates.find_namesakes(symbol):
        if path != symbol.path and path.rpartition(".")[0] in (stem, f"{stem}/__init__", f"{stem}/index", f"{stem}.d"):
            return True
        is_twin = language_of(path) is JAVA and path.endswith(stem.rpartition("/java/")[2] + ".java")
        fits_any_file = not symbol.owner or semantics_of(path).methods_outside_classes
        may_define = is_twin or (fits_any_file and share_a_package(path, symbol.path))
        outline = candidates[path].document.outline if may_define else []
        if any((definition.owner, definition.name) == (symbol.owner, symbol.name) for definition in outline):
            return True
    return False


def _find_stale_uses(symbol: ChangedDefinition, path: str, candidates: _Candidates) -> Iterator[Evidence]:
    # Within one Python file, ruff already knows an undefined name.
    if path == symbol.path and not (symbol.new or symbol.owner) and language_of(path) is PYTHON:
        return
    uses = Uses(symbol, path, candidates[path], candidates)
    faults = dict.fromkeys(uses.find_stale_imports(), "still imports it")
    # The import of a module that has moved fails, and says all there is to say about this file.
    has_moved = symbol.path != symbol.reported_in
    for node in () if faults and has_moved else uses.references():
        call = node.parent if isinstance(node.parent, n.Call) and node.parent.callee is node else None
        if not symbol.new:
            faults.setdefault(node.line, "still uses it")
        elif call and not _spreads_results(call, path) and _fits(call, symbol.old) and not _fits(call, symbol.new):
            faults.setdefault(call.line, symbol.new[0].explain_mismatch(call))
    lines = candidates.lines(path) if faults else []
    yield from (Evidence(note, path, line, line, lines[line - 1].strip()) for line, note in sorted(faults.items()))


def _fits(call: n.Call, overloads: Sequence[Signature]) -> bool:
    return not all(overload.explain_mismatch(call) for overload in overloads)


def _spreads_results(call: n.Call, path: str) -> bool:
    """Go lets one call's several results be another's arguments. A struct's literal is no call at all."""
    has_one_call = len(call.args) == 1 and isinstance(call.args[0], n.Call)
    return semantics_of(path).spreads_results and (call.is_new or has_one_call)


def _is_harmless(symbol: ChangedDefinition, stale: Sequence[Evidence]) -> bool:
    """Whether the calls only pass extra arguments, in a language that ignores them."""
    return not semantics_of(symbol.path).checks_arity and all("more arguments" in use.note for use in stale)


def _build_hit(symbol: ChangedDefinition, stale: Sequence[Evidence]) -> Hit:
    name = quote(f"{symbol.owner}.{symbol.name}".lstrip("."))
    what = "has a new signature" if symbol.new else "is gone" if symbol.path == symbol.reported_in else "has moved"
    places = f"more than {_MAX_COUNTED} places" if len(stale) > _MAX_COUNTED else count(len(stale), "place")
    title = f"{name} {what}, but {places} still {'uses' if len(stale) == 1 else 'use'} the old form"
    return Hit(
        symbol.reported_in, "new" if symbol.new else "old", symbol.line, symbol.line, title,
        identity=name, quote=symbol.name, evidence=tuple(stale[:_MAX_SHOWN]),
        severity="minor" if _is_harmless(symbol, stale) else None,
    )  # fmt: skip


RULE = ProjectRule(
    name="caller-left-behind",
    summary="A function, class or constant was removed, renamed or changed, but code still uses its old form.",
    reason="Those places no longer compile, or fail as soon as they run.",
    advice="Update the callers, or keep the old form working beside the new one.",
    severity="major",
    confidence=0.9,
    cwe=628,
    reads_tests=True,
    needs_whole_file=True,
    collect=find_changed_definitions,
    check=check,
    bad=[
        Example({
            "shop/prices.py": "-def total(items):  <- major\n+def order_total(items):\n     return sum(items)",
            "shop/cart.py": "from shop.prices import total\n\nprint(total([1, 2]))",
        }),
        Example({
            "prices.py": "-def total(items, tax=0):\n+def total(items):  <- major\n     return sum(items)",
            "cart.py": "import prices\n\nprint(prices.total([1, 2], tax=0.2))",
        }),
        Example({
            "limits.py": " MAX_ITEMS = 50\n-MAX_PRICE = 900  <- major",
            "cart.py": "import limits\n\nprint(limits.MAX_PRICE)",
        }),
        Example({
            "shop/Cart.java": """
                 class Cart {
                -    void add(Item item) {}
                +    void add(Item item, int count) {}  <- major
                 }
            """,
            "shop/Till.java": "class Till {\n    void scan(Cart cart, Item item) { cart.add(item); }\n}",
        }),
        Example({
            "src/prices.ts": """
                -export function total(items: number[]) {  <- major
                +export function sum(items: number[]) {
                   return 0;
                 }
            """,
            "src/cart.ts": 'import { total } from "./prices";\n\ntotal([1, 2]);',
        }),
        Example({
            "prices/total.go": """
                 package prices
                -func Total(cents int) int { return cents }
                +func Total(cents, tax int) int { return cents + tax }  <- major
            """,
            "main.go": 'package main\nimport "example.test/shop/prices"\nfunc main() { prices.Total(1) }',
        }),
    ],
    near_misses=[
        Example({
            "prices.py": "-def total(items):\n+def total(items, tax=0):\n     return sum(items)",
            "cart.py": "from prices import total\n\nprint(total([1, 2]))",
        }),
        Example({
            "prices.py": "-def total(items):\n+def order_total(items):\n     return sum(items)",
            "stock.py": "from counting import total\n\n# Not the total of prices.\nprint(total([1, 2]))",
        }),
        Example({
            "prices.py": "-def total(items):\n-    return sum(items)\n+from sums import total",
            "cart.py": "from prices import total",
        }),
    ],
)  # fmt: skip
