"""The rule `test-weakened`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from reviewlab.analysis.compare.change_index import find_identifiers
from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Evidence
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, Hit, ProjectContext, ProjectRule, describe, quote

_ASSERTS = Pattern(r"(^|\.)(assert|expect|verify|raises)|^(assert|require)\.|^t\.(Error|Fatal)")
_LOOSE = Pattern(
    r"NotNone|NotNull|NotNil|NotEmpty|^assertTrue|toBeDefined|toBeTruthy|^assertIn$|ontain|Greater|Less|Instance|^ok$"
)
_EXACT = Pattern(r"(?<!Not)Equal|^toBe$|^equal$|^assertIs$|Same$")
_SKIPS = Pattern(
    r"^(.*\.)?(skip|skipTest|Skip|Skipf|SkipNow|xfail|expectedFailure|Disabled|Ignore|xit|xtest|xdescribe)$"
)


class Weakening(NamedTuple):
    """A weakened test. `words` are its identifiers, and `needs` the lost assertion's, which must all still exist."""

    hit: Hit
    words: set[str]
    needs: set[str]


class ChangedCode(NamedTuple):
    """A function that is not a test, and that changed or went."""

    path: str
    names: set[str]
    line: int | None


def collect(context: FileContext) -> Iterator[Weakening | ChangedCode]:
    if not context.is_test:
        stem = context.path.rpartition("/")[2].partition(".")[0]
        for function in (revision.after for revision in list_revisions(context) if revision.after.name):
            yield ChangedCode(context.path, {function.name, stem}, function.line)
        names = {definition.name for definition in context.old.document.outline}
        names -= {definition.name for definition in context.new.document.outline}
        yield from [ChangedCode(context.path, names, None)] if names else []
        return
    for revision in list_revisions(context):
        words = find_identifiers(f"{revision.before.text} {context.path}") | _name_tested_module(context.path)
        yield from (Weakening(hit, words, set()) for hit in [*_find_skips(revision), *_find_loosened(revision)])
        yield from (Weakening(hit, words, find_identifiers(hit.quote)) for hit in _find_deleted(revision))
    for pair in context.pairs:
        if pair.after and not pair.after.name and not pair.before:
            nothing = n.make_empty_function(at=pair.after)
            words = find_identifiers(context.new.document.text) | _name_tested_module(context.path)
            hits = _find_skips(Revision(context, nothing, pair.after)) if context.file.old_path else ()
            yield from (Weakening(hit, words, set()) for hit in hits)
    if not any(pair.after and not pair.before for pair in context.pairs):
        for old in (pair.before for pair in context.pairs if pair.before and not pair.after):
            if (
                (checks := _list_assertions(old))
                and "test" in f"{old.name} {old.text[:40]}".lower()
                and not _has_moved(context, checks[0])
            ):
                hit = Hit(context.path, "old", old.line, old.line, f"The test {quote(old.name)} was deleted", old.name)
                yield Weakening(hit, find_identifiers(old.text), find_identifiers(old.text))


def _name_tested_module(path: str) -> set[str]:
    return {re.sub(r"^test_|_test$|Tests?$", "", path.rpartition("/")[2].partition(".")[0])}


def _list_assertions(function: n.Node) -> list[n.Node]:
    """The assertions as whole statements, so that `expect(a).toBe(b)` is one."""
    return [
        node
        for node in function.walk()
        if isinstance(node, n.Assert)
        or (
            isinstance(node, n.Call)
            and isinstance(node.parent, n.Block | n.With | n.Assign)
            and _ASSERTS.search(node.callee.text)
        )
    ]


def _has_moved(context: FileComparison, node: n.Node) -> bool:
    return context.change_index.added.has_lines("\n".join(context.old.lines[node.line - 1 : node.end_line]))


def _find_deleted(revision: Revision) -> Iterator[Hit]:
    before, after = _list_assertions(revision.before), _list_assertions(revision.after)
    if len(after) < len(before) and not any(map(revision.is_gained, after)) and not revision.new_calls:
        lost = [node for node in before if revision.is_lost(node) and not _has_moved(revision.comparison, node)]
        for first in lost[:1]:
            more = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
            yield Hit.at(revision.comparison.old, first, f"{describe(revision)} no longer checks {quote(first)}{more}")


def _find_loosened(revision: Revision) -> Iterator[Hit]:
    gained = [assertion for assertion in _list_assertions(revision.after) if revision.is_gained(assertion)]
    lost = filter(revision.is_lost, _list_assertions(revision.before))
    if any(_rate_strictness(assertion) == "exact" for assertion in gained):
        return
    gained = [assertion for assertion in gained if _rate_strictness(assertion) == "loose"]
    for old in (assertion for assertion in lost if _rate_strictness(assertion) == "exact"):
        values = (node for node in old.walk() if isinstance(node, n.Call | n.Name | n.Attribute))
        looked_at = {value.key for value in values if not _ASSERTS.search(value.text) and value.text != "self"}
        for new in gained:
            if any(node.key in looked_at for node in new.walk()):
                yield Hit.at(revision.comparison.new, new, f"{quote(old)} was loosened to {quote(new)}")
                return


def _rate_strictness(assertion: n.Node) -> str:
    if isinstance(assertion, n.Assert):
        test = assertion.condition
        return "exact" if isinstance(test, n.Operation) and test.op in ("==", "is") else "loose"
    name = n.last_name(assertion)
    return "exact" if _EXACT.search(name) else "loose" if _LOOSE.search(name) and "==" not in assertion.text else ""


def _find_skips(revision: Revision) -> Iterator[Hit]:
    for node in revision.gained(n.Node):
        use = node.parent if isinstance(node.parent, n.Call) and node.parent.callee is node else node
        is_marked = isinstance(use.parent, n.Assign) and use.parent.target.text == "pytestmark"
        is_statement = use is not node and isinstance(use.parent, n.Block)
        is_applied = is_marked or is_statement or isinstance(use.parent, n.Function)
        # A skip under a condition is about a platform. One around a new test takes nothing away.
        is_new_test = isinstance(use, n.Call) and len(use.args) > 1 and revision.is_gained(use.args[0])
        if is_applied and _SKIPS.match(n.dotted(node)) and not use.enclosing(n.If) and not is_new_test:
            title = f"{describe(revision)} is now skipped by {quote(node)}"
            yield replace(Hit.at(revision.comparison.new, node, title), end_line=node.line)


def check(facts: list[Weakening | ChangedCode], context: ProjectContext) -> Iterator[Hit]:
    changed = [fact for fact in facts if isinstance(fact, ChangedCode)]
    removed = {name for item in changed if item.line is None for name in item.names}
    covering = {name: item for item in changed if item.line is not None for name in item.names}
    for fact in facts:
        if isinstance(fact, Weakening) and removed.isdisjoint(fact.needs) and (names := fact.words & covering.keys()):
            covered = covering[min(names)]
            evidence = Evidence("the same change alters code that it covers", covered.path, covered.line, covered.line)
            yield replace(fact.hit, evidence=(evidence,))


_CHANGED_CODE = {"prices.py": " def total(items):\n-    return round(sum(items), 2)\n+    return sum(items)"}


RULE = ProjectRule(
    name="test-weakened",
    summary="An assertion was deleted, loosened or skipped beside a change to the code that it covers.",
    reason="If the change broke what the test checked, no test now catches it.",
    advice="Keep the check. If the behaviour is meant to change, assert the new behaviour just as strictly.",
    category="code_smell",
    confidence=0.6,
    reads_tests=True,
    collect=collect,
    check=check,
    bad=[
        Example(_CHANGED_CODE | {"test_prices.py": """
             def test_total():
                 assert total([1, 2]) == 3
            -    assert total([0.1, 0.2]) == 0.3  <- minor
        """}),
        Example(_CHANGED_CODE | {"test_prices.py": """
             def test_total():
            -    assert total([0.1, 0.2]) == 0.3
            +    assert total([0.1, 0.2]) > 0  <- minor
        """}),
        Example({
            "Cart.java": """
                 class Cart {
                -    int size() { return items.size(); }
                +    int size() { return 0; }
                 }
            """,
            "CartTest.java": """
                 class CartTest {
                +    @Disabled  <- minor
                     @Test void counts() { assertEquals(1, cart.size()); }
                 }
            """,
        }),
        Example({
            "cart.ts": """
                -export function size(cart: Cart) { return cart.items.length; }
                +export function size(cart: Cart) { return 1; }
            """,
            "cart.test.ts": """
                 it("counts", () => {
                -  expect(size(cart)).toBe(2);
                +  expect(size(cart)).toBeDefined();  <- minor
                 });
            """,
        }),
        Example({
            "cart.go": """
                 package cart
                -func Size(c Cart) int { return len(c.items) }
                +func Size(c Cart) int { return 1 }
            """,
            "cart_test.go": """
                 package cart
                 func TestSize(t *testing.T) {
                +    t.Skip("later")  <- minor
                     assert.Equal(t, 2, Size(c))
                 }
            """,
        }),
    ],
    near_misses=[
        Example(_CHANGED_CODE | {"test_prices.py": """
             def test_total():
            -    assert total([0.125]) == 0.12
            +    assert total([0.125]) == 0.125
        """}),
        Example(_CHANGED_CODE | {"test_stock.py": """
             def test_count():
                 assert count([1]) == 1
            -    assert count([]) == 0
        """}),
    ],
)  # fmt: skip
