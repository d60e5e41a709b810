"""The rule `override-removed`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from reviewlab.analysis.compare.change_index import find_identifiers
from reviewlab.analysis.compare.checks import is_logging
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, quote, quote_start
from reviewlab.rules.stated_intent import STATED_INTENT

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.classes import ClassSymbol


class _Override(NamedTuple):
    """A removed method, with the statements that it added to the inherited one, and its class before and after."""

    context: FileContext
    method: n.Function
    extras: list[n.Node]
    before: "ClassSymbol"
    after: "ClassSymbol"


def check(context: FileContext) -> Iterator[Hit]:
    for pair in context.pairs:
        old = pair.before
        if not (old and old.name and pair.owner and not pair.after and (extras := _list_extras(old))):
            continue
        before = context.old.symbols.enclosing_class(old)
        after = next((cls for cls in context.new.symbols.list_classes() if cls.local_name == pair.owner), None)
        if before and after:
            title = f"{quote(pair.owner)} no longer overrides {quote(old.name)}"
            consequence = f"Callers now get the inherited version, without {quote_start(extras[0])}."
            exemption = find_exemption(_EXEMPTIONS, _Override(context, old, extras, before, after))
            yield Hit(context.path, "old", old.line, old.line, title, old.name, "", consequence, exemption=exemption)


def _list_extras(method: n.Function) -> list[n.Node]:
    """What a method that calls the inherited version does besides, other than log."""
    if not any(n.last_name(call.receiver) == "super" and call.name == method.name for call in method.find(n.Call)):
        return []
    return [statement for statement in method.body.statements if not _adds_nothing(statement, method.name)]


def _adds_nothing(statement: n.Node, name: str) -> bool:
    call = statement.value if isinstance(statement, n.Jump) else statement
    call = call.operand if isinstance(call, n.Unary) else call
    is_inherited = isinstance(call, n.Call) and call.name == name and n.last_name(call.receiver) == "super"
    return isinstance(statement, n.Literal) or is_inherited or is_logging(statement)


def _is_inherited(override: _Override) -> bool:
    """Whether the class now inherits a version that the change wrote or altered."""
    from reviewlab.analysis.symbols.declarations import FunctionSymbol

    def describe(cls: "ClassSymbol") -> list[str]:
        method = cls.inherited_member(override.method.name, "call")
        bodies = [node.key for node in method.nodes] if isinstance(method, FunctionSymbol) else []
        return [*(base.name for base in cls.bases), *bodies]

    return describe(override.before) != describe(override.after)


def _has_moved(override: _Override) -> bool:
    written = (pair.after for pair in override.context.pairs if pair.after)
    keys = {node.key for function in written for node in function.walk()}
    has_the_name = override.method.name in override.after.own_members()
    return has_the_name or any(extra.key in keys for extra in override.extras)


def _lost_its_subject(override: _Override) -> bool:
    """Whether a member that it used was used elsewhere in the file too, and no longer is."""
    context, method = override.context, override.method
    nodes = [node for extra in override.extras for node in extra.walk()]
    names = {node.name for node in nodes if isinstance(node, n.Attribute) and n.dotted(node.owner) == "self"}
    names |= {node.value for node in nodes if isinstance(node, n.Literal) and isinstance(node.value, str)}
    names |= {node.id for node in nodes if isinstance(node, n.Name)} & override.before.own_members().keys()
    elsewhere = find_identifiers("\n".join(context.old.lines[: method.line - 1] + context.old.lines[method.end_line :]))
    return bool(names & elsewhere - find_identifiers(context.new.document.text))


_EXEMPTIONS = (
    Exemption(
        "parent-changed",
        "the change also alters the version that the class inherits",
        _is_inherited,
        Example({"store.py": """
             class Store:
                 def delete(self, key):
            +        self.forget(key)
                     self.rows.pop(key)
        """, "cache.py": """
             from store import Store
             class CachedStore(Store):
                 limit = 100
            -    def delete(self, key):
            -        self.cache.pop(key, None)
            -        super().delete(key)
        """}),
    ),
    Exemption(
        "moved",
        "another changed method of the file does what it added",
        _has_moved,
        Example({"cache.py": """
             class CachedStore(Store):
            -    def delete(self, key):
            -        self.cache.clear()
            -        super().delete(key)
                 def on_write(self):
            +        self.cache.clear()
                     self.writes += 1
        """}),
    ),
    Exemption(
        "subject-gone",
        "what it looked after went with it",
        _lost_its_subject,
        Example({"cache.py": """
             class CachedStore(Store):
                 limit = 100
            -    cache = {}
            -    def delete(self, key):
            -        self.cache.pop(key, None)
            -        super().delete(key)
        """}),
    ),
)  # fmt: skip


RULE = FileRule(
    name="override-removed",
    summary="An override that extended the inherited method was removed, and nothing replaced it.",
    reason="Every call still compiles and runs, but without what the override added.",
    advice="Put it back, unless the parent class now does the same.",
    confidence=0.4,
    needs_whole_file=True,
    exemptions=(*_EXEMPTIONS, *STATED_INTENT),
    languages=WITH_CONTROL_FLOW,
    check=check,
    bad=[
        Example({"cache.py": """
             class CachedStore(Store):
                 limit = 100
            -    def delete(self, key):  <- minor
            -        self.cache.pop(key, None)
            -        super().delete(key)
        """}),
        Example({"Form.java": """
             class Form extends Element {
                 List<Node> fields;
            -    void remove(Node child) { super.remove(child); fields.remove(child); }  <- minor
            +    String title() { return "Untitled"; }
             }
        """}),
    ],
    near_misses=[
        Example({"cache.py": """
             class CachedStore(Store):
                 limit = 100
            -    def delete(self, key):
            -        super().delete(key)
        """}),
    ],
)  # fmt: skip
