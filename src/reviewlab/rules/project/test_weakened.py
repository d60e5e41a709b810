"""Tests that check less, in a change that also alters what they cover."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from reviewlab.analysis.compare.change_index import words_in
from reviewlab.analysis.compare.revision import Revision, revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Evidence
from reviewlab.core.patterns import Pattern
from reviewlab.rules.file_context import FileContext
from reviewlab.rules.project_context import ProjectContext
from reviewlab.rules.rule import Example, Hit, ProjectRule, code

_ASSERTS = Pattern(r"(^|\.)(assert|expect|verify|raises)|^(assert|require)\.|^t\.(Error|Fatal)")
_LOOSE = Pattern(
    r"NotNone|NotNull|NotNil|NotEmpty|^assertTrue|toBeDefined|toBeTruthy|^assertIn$|ontain|Greater|Less|Instance|^ok$"
)
_EXACT = Pattern(r"(?<!Not)Equal|^toBe$|^equal$|^assertIs$|Same$")
_SKIPS = Pattern(
    r"^(.*\.)?(skip|skipTest|Skip|Skipf|SkipNow|xfail|expectedFailure|Disabled|Ignore|xit|xtest|xdescribe)$"
)


class Weakening(NamedTuple):
    """`words` are those of the test, and `needs` those of the lost assertion, which must all still exist."""

    hit: Hit
    words: set[str]
    needs: set[str]


class Alteration(NamedTuple):
    """A function that is not a test, and that changed or went."""

    path: str
    names: set[str]
    line: int | None


def gather(edit: FileContext) -> Iterator[Weakening | Alteration]:
    if not edit.is_test:
        stem = edit.path.rpartition("/")[2].partition(".")[0]
        yield from (Alteration(edit.path, {x.after.name, stem}, x.after.line) for x in revisions(edit) if x.after.name)
        names = {each.name for each in edit.old.document.outline} - {each.name for each in edit.new.document.outline}
        yield from [Alteration(edit.path, names, None)] if names else []
        return
    for revision in revisions(edit):
        words = words_in(f"{revision.before.text} {edit.path}") | _subject_of(edit.path)
        yield from (Weakening(hit, words, set()) for hit in [*_skips(revision), *_loosened(revision)])
        yield from (Weakening(hit, words, words_in(hit.quote)) for hit in _deleted(revision))
    for pair in edit.pairs:
        if pair.after and not pair.after.name and not pair.before:
            nothing = n.Function(pair.after.source, "", [], [], n.Block(pair.after.source, []))
            words = words_in(edit.new.document.text) | _subject_of(edit.path)
            hits = _skips(Revision(edit, nothing, pair.after)) if edit.file.old_path else ()
            yield from (Weakening(hit, words, set()) for hit in hits)
    if not any(pair.after and not pair.before for pair in edit.pairs):
        for old in (pair.before for pair in edit.pairs if pair.before and not pair.after):
            if (
                (checks := _assertions(old))
                and "test" in f"{old.name} {old.text[:40]}".lower()
                and not _has_moved(edit, checks[0])
            ):
                hit = Hit(edit.path, "old", old.line, old.line, f"The test {code(old.name)} was deleted", old.name)
                yield Weakening(hit, words_in(old.text), words_in(old.text))


def _subject_of(path: str) -> set[str]:
    return {re.sub(r"^test_|_test$|Tests?$", "", path.rpartition("/")[2].partition(".")[0])}


def _assertions(function: n.Node) -> list[n.Node]:
    """Whole statements, so that `expect(a).toBe(b)` is one."""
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


def _has_moved(edit: FileContext, node: n.Node) -> bool:
    return edit.elsewhere.added.has_lines("\n".join(edit.old.lines[node.line - 1 : node.end_line]))


def _deleted(revision: Revision) -> Iterator[Hit]:
    before, after = _assertions(revision.before), _assertions(revision.after)
    if len(after) < len(before) and not any(map(revision.is_gained, after)) and not revision.new_calls:
        lost = [each for each in before if revision.is_lost(each) and not _has_moved(revision.edit, each)]
        for first in lost[:1]:
            more = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
            yield revision.edit.old.hit(first, f"{revision.subject} no longer checks {code(first)}{more}")


def _loosened(revision: Revision) -> Iterator[Hit]:
    gained = [each for each in _assertions(revision.after) if revision.is_gained(each)]
    lost = [each for each in _assertions(revision.before) if revision.is_lost(each) and _strictness(each) == "exact"]
    if any(_strictness(each) == "exact" for each in gained):
        return
    gained = [assertion for assertion in gained if _strictness(assertion) == "loose"]
    for old in lost:
        looked_at = {
            x.key
            for x in old.walk()
            if isinstance(x, n.Call | n.Name | n.Attribute) and not _ASSERTS.search(x.text) and x.text != "self"
        }
        for new in gained:
            if any(x.key in looked_at for x in new.walk()):
                yield revision.edit.new.hit(new, f"{code(old)} was loosened to {code(new)}")
                return


def _strictness(assertion: n.Node) -> str:
    if isinstance(assertion, n.Assert):
        test = assertion.condition
        return "exact" if isinstance(test, n.Operation) and test.op in ("==", "is") else "loose"
    name = n.last_name(assertion)
    return "exact" if _EXACT.search(name) else "loose" if _LOOSE.search(name) and "==" not in assertion.text else ""


def _skips(revision: Revision) -> Iterator[Hit]:
    for node in revision.gained(n.Node):
        use = node.parent if isinstance(node.parent, n.Call) and node.parent.callee is node else node
        is_marked = isinstance(use.parent, n.Assign) and use.parent.target.text == "pytestmark"
        is_applied = (
            is_marked or isinstance(use.parent, n.Function) or (use is not node and isinstance(use.parent, n.Block))
        )
        # A skip under a condition is about a platform. One around a new test takes nothing away.
        is_new_test = isinstance(use, n.Call) and len(use.args) > 1 and revision.is_gained(use.args[0])
        if is_applied and _SKIPS.match(n.dotted(node)) and not use.enclosing(n.If) and not is_new_test:
            yield replace(
                revision.edit.new.hit(node, f"{revision.subject} is now skipped by {code(node)}"), end_line=node.line
            )


def conclude(leads: list[Weakening | Alteration], survey: ProjectContext) -> Iterator[Hit]:
    alterations = [each for each in leads if isinstance(each, Alteration)]
    removed = {name for each in alterations if each.line is None for name in each.names}
    covering = {name: each for each in alterations if each.line is not None for name in each.names}
    for lead in leads:
        if (
            isinstance(lead, Weakening)
            and removed.isdisjoint(lead.needs)
            and (names := sorted(lead.words & set(covering)))
        ):
            covered = covering[names[0]]
            evidence = Evidence("the same change alters code that it covers", covered.path, covered.line, covered.line)
            yield replace(lead.hit, evidence=(evidence,))


_CHANGED_CODE = {"prices.py": " def total(items):\n-    return round(sum(items), 2)\n+    return sum(items)"}

RULES = [
    ProjectRule(
        name="test-weakened",
        summary="An assertion was deleted, loosened or skipped beside a change to the code that it covers.",
        reason="If the change broke what the test checked, nothing now says so.",
        advice="Keep the check. If the behaviour is meant to change, assert the new behaviour just as exactly.",
        category="code_smell",
        confidence=0.6,
        reads_tests=True,
        gather=gather,
        conclude=conclude,
        bad=[
            Example(_CHANGED_CODE | {"test_prices.py": """
                 def test_total():
                     assert total([1, 2]) == 3
                -    assert total([0.1, 0.2]) == 0.3
            """}),
            Example(_CHANGED_CODE | {"test_prices.py": """
                 def test_total():
                -    assert total([0.1, 0.2]) == 0.3
                +    assert total([0.1, 0.2]) > 0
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
                    +    @Disabled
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
                    +  expect(size(cart)).toBeDefined();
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
                    +    t.Skip("later")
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
    )
]  # fmt: skip
