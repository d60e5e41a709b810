"""The rule `import-cycle`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.core.finding import Evidence
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.repeats import merge_repeats
from reviewlab.rules.rule import FileContext, Hit, ProjectContext, ProjectRule, quote

if TYPE_CHECKING:
    from reviewlab.analysis.imports.cycles import BrokenCycle
    from reviewlab.analysis.symbols.layout import Layout

_MAX_SHOWN = 6
_MAX_FILES = 200

_Importer = tuple[str, str]  # a file's path and language family


def collect(context: FileContext) -> Iterator[_Importer]:
    added, document = context.file.added, context.new.document
    # An import with no names is not among `imports`.
    if any(text.startswith("import ") for text in added.values()) or any(one.line in added for one in document.imports):
        yield context.path, document.language.family


def check(importers: list[_Importer], context: ProjectContext) -> Iterator[Hit]:
    if not importers:
        return
    from reviewlab.analysis.imports.cycles import find_broken_cycle
    from reviewlab.analysis.imports.graph import ImportGraph

    new, old = context.sources.symbols("new"), context.sources.symbols("old")
    families = {family for _, family in importers}
    graphs = {family: (ImportGraph(new, family), ImportGraph(old, family)) for family in families}
    reported: set[str] = set()
    hits = []
    for path, family in importers[:_MAX_FILES]:
        if path not in reported and (cycle := find_broken_cycle(*graphs[family], path)):
            reported |= {edge.path for edge in cycle.route}
            hits.append(_build_hit(cycle, new.layout))
    # Cycles that fail for one name have one cause.
    yield from merge_repeats(hits, lambda hit: hit.title if hit.consequence else hit.path)


def _build_hit(cycle: "BrokenCycle", layout: "Layout") -> Hit:
    def cite(path: str, line: int, note: str) -> Evidence:
        return Evidence(note, path, line, line, (layout.read(path) or "").split("\n")[line - 1].strip())

    first, failure = cycle.route[0], cycle.failure
    evidence = [cite(edge.path, edge.line, "continues the cycle") for edge in cycle.route[1:_MAX_SHOWN]]
    title, consequence = "This import closes a cycle of packages, which does not compile", ""
    if failure:
        name = quote(failure.name) if failure.name.isidentifier() else "its export"
        title = f"This import closes a cycle, in which {quote(failure.owner)} is asked for {name} before it defines it"
        outcome = "fails" if failure.raises else "leaves that name undefined"
        consequence = f"Loading {quote(cycle.entry)} first {outcome}."
        if all((failure.path, failure.line) != (edge.path, edge.line) for edge in cycle.route[:_MAX_SHOWN]):
            evidence.append(cite(failure.path, failure.line, "needs it too early"))
    is_certain = cycle.reach in ("always", "program") and (not failure or failure.raises)
    return Hit(
        first.path, "new", first.line, first.line, title,
        identity=first.target,
        quote=cite(first.path, first.line, "").text,
        consequence=consequence,
        severity="major" if is_certain else "minor",
        evidence=tuple(evidence),
        exemption=find_exemption([_ENTERED_SAFELY], cycle),
    )  # fmt: skip


def _change_users(*lines: str, entry: str = "") -> Example:
    files = {"shop/orders.py": "from shop.users import User\nclass Order: pass", "shop/users.py": "\n".join(lines)}
    return Example(files | ({"shop/__main__.py": f"import {entry}"} if entry else {}))


_ENTERED_SAFELY: Exemption["BrokenCycle"] = Exemption(
    "entered-in-a-safe-order",
    "every program and module that leads to the cycle enters it at a place from which it loads",
    lambda cycle: cycle.reach == "hypothetical",
    _change_users(" class User: pass", "+from shop.orders import Order", entry="shop.users"),
)

RULE = ProjectRule(
    name="import-cycle",
    summary="A new import closes a cycle that cannot load.",
    reason="The program does not compile, or stops while it loads its modules.",
    advice="Move what both need to a third module, or import it inside the function that uses it.",
    severity="major",
    confidence=0.9,
    cwe=1047,
    languages=("Python", "JavaScript", "TypeScript", "Go"),
    needs_whole_file=True,
    collect=collect,
    check=check,
    exemptions=[_ENTERED_SAFELY],
    bad=[
        _change_users("+from .orders import Order  <- major", " class User: pass"),
        _change_users(" class User: pass", "+from shop.orders import Order  <- major", entry="shop.orders"),
        Example({
            "shop/__init__.py": "from . import base",
            "shop/base.py": "+from . import cards  <- major\n class Payment: pass",
            "shop/cards.py": "from . import base\nclass Card(base.Payment): pass",
        }),
        Example({
            "shop/links/__init__.py": "+from .client import fetch  <- minor",
            "shop/links/client.py": "from shop.links import client\nimport shop.fields\ndef fetch(): pass",
            "shop/fields.py": "from shop.links import fetch",
        }),
        Example({
            "go.mod": "module example.test/shop",
            "orders/orders.go": 'package orders\nimport "example.test/shop/users"',
            "users/users.go": ' package users\n+import "example.test/shop/orders"  <- major',
        }),
        Example({
            "main.ts": 'import { Payment } from "./payment";\nPayment.create();',
            "payment.ts": """
                +import { Card } from "./card";  <- major
                 export class Payment { static create = () => new Card(); }
            """,
            "card.ts": 'import { Payment } from "./payment";\nexport class Card extends Payment {}',
        }),
        Example({
            "users.js": '+const { list } = require("./orders");  <- minor\n module.exports = { find: () => list() };',
            "orders.js": 'const { find } = require("./users");\nmodule.exports = { list: () => find() };',
        }),
    ],
    near_misses=[
        _change_users("+if TYPE_CHECKING:", "+    from .orders import Order", " class User: pass"),
        _change_users(" class User:", "+    def orders(self):", "+        from .orders import Order"),
        Example({
            "shop/orders.py": "from shop import users\ndef list_all(): return users.find()",
            "shop/users.py": "+from shop import orders\n def find(): return orders.list_all()",
        }),
        Example({
            "payment.ts": '+import { Card } from "./card";\n export class Payment { card?: Card; }',
            "card.ts": 'import { Payment } from "./payment";\nexport class Card extends Payment {}',
        }),
    ],
)  # fmt: skip
