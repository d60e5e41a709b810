"""The rule `caller-left-behind`."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from reviewlab.analysis.compare.definitions import ChangedDefinition, find_changed_definitions
from reviewlab.analysis.languages.registry import languages_with
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.core.change import Change
from reviewlab.core.finding import Evidence
from reviewlab.core.paths import is_source
from reviewlab.core.text import count, split_lines
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import Hit, ProjectContext, ProjectRule, quote

if TYPE_CHECKING:
    from reviewlab.analysis.compare.stale_uses import StaleUse, User

_MAX_SHOWN = 5
_MAX_COUNTED = 10  # finding every use of a much-used name would mean parsing the whole project


class _Candidate(NamedTuple):
    symbol: ChangedDefinition
    use: "StaleUse"
    change: Change


def check(symbols: list[ChangedDefinition], context: ProjectContext) -> Iterator[Hit]:
    if not symbols:
        return
    from reviewlab.analysis.compare.stale_uses import is_still_declared
    from reviewlab.rules.project._users import Users

    users, old, new = Users(symbols, context), context.sources.symbols("old"), context.sources.symbols("new")
    for symbol in symbols:
        try:
            if symbol.is_removed and is_still_declared(symbol, old, new):
                continue
            uses = (use for user in users.find(symbol) for use in _find_stale_uses(symbol, user))
            stale, exemption = _select_uses(symbol, uses, context.change)
            if stale:
                yield _build_hit(symbol, stale, exemption, context.change)
        except Unparsable:
            continue


def _find_stale_uses(symbol: ChangedDefinition, user: "User") -> list["StaleUse"]:
    """One use for each line, in order."""
    # Within one Python file, ruff already knows an undefined name.
    is_own_name = user.file.path == symbol.path and symbol.is_removed and not symbol.owner
    if is_own_name and user.file.document.language.semantics.has_checkers:
        return []
    by_line = {use.line: use for use in reversed(list(user.find_stale_uses(symbol)))}
    return [by_line[line] for line in sorted(by_line)]


def _select_uses(symbol: ChangedDefinition, uses: Iterator["StaleUse"], change: Change) -> tuple[list["StaleUse"], str]:
    """The first uses that nothing excuses; if there are none, the excused ones and why."""
    excused: dict[str, list[StaleUse]] = {}

    def is_reported(use: "StaleUse") -> bool:
        if exemption := find_exemption(_EXEMPTIONS, _Candidate(symbol, use, change)):
            excused.setdefault(exemption, []).append(use)
        return not exemption

    reported = filter(is_reported, uses)
    stale = list(islice(reported, _MAX_COUNTED + 1))
    if stale and all(map(_is_harmless, stale)):
        stale += islice((use for use in reported if not _is_harmless(use)), 1)
    return (stale, "") if stale else next(((found, why) for why, found in excused.items()), ([], ""))


def _is_harmless(use: "StaleUse") -> bool:
    """Whether it still runs: an import for type checkers, or extra arguments in a language that ignores them."""
    if not use.node and (definition := use.file.document.definition_at(use.line)):
        branches = (branch for branch in definition.node.find(n.If) if n.last_name(branch.condition) == "TYPE_CHECKING")
        return any(branch.then.line <= use.line <= branch.then.end_line for branch in branches)
    only_surplus = use.misfit and use.misfit._replace(surplus=[]).fits
    return bool(only_surplus and use.signature and use.signature.file.semantics.surplus_reader)


def _cite(use: "StaleUse") -> Evidence:
    if not (misfit := use.misfit):
        note = "still uses it" if use.node else "still imports it"
    elif misfit.unknown:
        note = f"passes `{misfit.unknown[0].name}`, which it no longer takes"
    elif misfit.repeated:
        note = f"now passes `{misfit.repeated[0].name}` twice"
    elif misfit.surplus:
        note = "passes more arguments than it now takes"
    else:
        note = f"does not pass `{misfit.missing[0].name}`, which it now needs"
    return Evidence(note, use.file.path, use.line, use.line, split_lines(use.file.document.text)[use.line - 1].strip())


def _build_hit(symbol: ChangedDefinition, stale: Sequence["StaleUse"], exemption: str, change: Change) -> Hit:
    def is_old(use: "StaleUse") -> bool:
        return use.file.path not in change.by_path or use.line not in change.by_path[use.file.path].added

    name, stale = quote(symbol.local_name), sorted(stale, key=is_old)
    gone = "is gone" if symbol.path == symbol.reported_in else "has moved"
    places = f"more than {_MAX_COUNTED} places" if len(stale) > _MAX_COUNTED else count(len(stale), "place")
    what = gone if symbol.is_removed else "has a new signature"
    title = f"{name} {what}, but {places} still {'uses' if len(stale) == 1 else 'use'} the old form"
    is_harmless = all(map(_is_harmless, stale))
    return Hit(
        symbol.reported_in, "old" if symbol.is_removed else "new", symbol.line, symbol.line, title,
        identity=name, quote=symbol.name, evidence=tuple(map(_cite, stale[:_MAX_SHOWN])),
        severity="minor" if is_harmless else None, exemption=exemption,
        is_shown_at_evidence=not is_old(stale[0]),  # a use that the change wrote is the line at fault
        consequence="They still run, but no longer mean what they say." if is_harmless else "",
    )  # fmt: skip


def _may_be_generated(candidate: _Candidate) -> bool:
    symbol, use, _ = candidate
    if use.holder:
        may_have_others = symbol.is_removed or use.file.semantics.overloads
        return may_have_others and use.holder.may_generate(symbol.name)
    home = use.file.project.file(symbol.path)
    return symbol.is_removed and not symbol.owner and home is not None and home.may_gain(symbol.name)


def _may_be_inherited(candidate: _Candidate) -> bool:
    symbol, use, _ = candidate
    may_have_others = symbol.is_removed or (use.file.semantics.overloads and not symbol.is_constructor)
    return may_have_others and use.holder is not None and bool(use.holder.list_unread_bases(symbol.name))


def _is_in_subclass(candidate: _Candidate) -> bool:
    from reviewlab.analysis.symbols.extensions import may_be_in_subclass

    symbol, use, _ = candidate
    is_late_bound = use.file.scoping.is_dynamic or not use.file.semantics.static_types
    if not (symbol.is_removed and use.holder and is_late_bound and isinstance(use.node, n.Attribute)):
        return False
    receiver = use.file.type_of(use.node.owner)
    return bool(receiver) and not receiver.is_exact and may_be_in_subclass(use.holder, symbol.name)


def _is_optional_import(candidate: _Candidate) -> bool:
    use = candidate.use
    definition = None if use.node else use.file.document.definition_at(use.line)
    attempts = definition.node.find(n.Try) if definition else ()
    return any(attempt.handlers and attempt.body.line <= use.line <= attempt.body.end_line for attempt in attempts)


def _may_be_in_a_new_library(candidate: _Candidate) -> bool:
    symbol, use, change = candidate
    if not (symbol.is_removed and not symbol.owner and (pattern := use.file.semantics.library_reference)):
        return False
    manifests = [file for file in change.files if not is_source(file.path)]
    added = {name for file in manifests for line in file.added.values() for name in re.findall(pattern, line)}
    return bool(added - {name for file in manifests for name in re.findall(pattern, file.text("old"))})


_EXEMPTIONS: list[Exemption[_Candidate]] = [
    Exemption(
        "may-be-in-a-new-library",
        "a whole type is gone, and the change adds a library, which may supply it in the same namespace",
        _may_be_in_a_new_library,
        Example({
            "Clock.cs": "-namespace Shop;\n-public class Clock { }",
            "Shop.csproj": ' <Project>\n+<PackageReference Include="Shop.Time" Version="1.0" />\n </Project>',
            "Till.cs": "namespace Shop;\npublic class Till { object Open() { return new Clock(); } }",
        }),
    ),
    Exemption(
        "may-be-generated",
        "its class or module may have names that its text does not show",
        _may_be_generated,
        Example({
            "prices.py": """
                -def total(items):
                -    return sum(items)
                +def __getattr__(name):
                +    return LEGACY[name]
            """,
            "cart.py": "from prices import total",
        }),
    ),
    Exemption(
        "may-be-inherited",
        "a base class from outside the project may supply it",
        _may_be_inherited,
        Example({
            "cart.py": """
                 from orm import Model
                 class Cart(Model):
                -    def save(self):
                -        super().save()
                     def close(self):
                         self.save()
            """,
        }),
    ),
    Exemption(
        "defined-in-subclass",
        "the object may be of a subclass that has it",
        _is_in_subclass,
        Example({
            "shapes.py": """
                 class Shape:
                -    def area(self):
                -        raise NotImplementedError
                     def describe(self):
                         return str(self.area())
                 class Dot(Shape):
                     def area(self):
                         return 0
            """,
        }),
    ),
    Exemption(
        "signature-may-be-wrapped",
        "a decorator or a declared type may give callers another signature",
        lambda candidate: candidate.use.signature and candidate.use.signature.is_wrapped,
        Example({
            "prices.py": """
                 from db import with_session
                +@with_session
                -def total(items):
                +def total(session, items):
                     return sum(items)
            """,
            "cart.py": "from prices import total\n\nprint(total([1, 2]))",
        }),
    ),
    Exemption(
        "optional-import",
        "the import is in a `try` that handles its failure",
        _is_optional_import,
        Example({
            "prices.py": " RATE = 1\n-def total(items):\n-    return sum(items)",
            "cart.py": "try:\n    from prices import total\nexcept ImportError:\n    total = sum",
        }),
    ),
]  # fmt: skip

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
    languages=languages_with("scoping"),
    check=check,
    exemptions=_EXEMPTIONS,
    bad=[
        Example({
            "shop/prices.py": "-def total(items):  <- major\n+def order_total(items):\n     return sum(items)",
            "shop/cart.py": "from shop.prices import total\n\nprint(total([1, 2]))",
        }),
        Example({
            "prices.py": "-class Price:  <- minor\n+class Cost:\n     cents = 0",
            "cart.py": "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    from prices import Price",
        }),
        Example({
            "prices.py": "-def total(items, tax=0):\n+def total(items):  <- major\n     return sum(items)",
            "cart.py": "import prices\n\nprint(prices.total([1, 2], tax=0.2))",
        }),
        Example({
            "prices.py": " def total(\n     items,\n+    tax,  <- major\n ):\n     return sum(items)",
            "cart.py": "import prices\n\nprint(prices.total([1, 2]))",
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
        Example({"Relay.cs": """
            -class Relay
            +class Relay(Action next)
             {
            -    private readonly Action next;
            -    public Relay(Action next) { this.next = next; }
                 public void Run() { next(); }
             }
        """}),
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
