"""The rule `test-weakened`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from reviewlab.analysis.compare.comparison import FileComparison, ParsedFile
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.languages.registry import languages_with
from reviewlab.analysis.languages.testing import Testing, testing_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.queries import is_await, with_arguments
from reviewlab.core.finding import Evidence
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, Hit, ProjectContext, ProjectRule, describe, quote
from reviewlab.rules.stated_intent import PURPOSE, Claim

_ASSERTS = Pattern(r"(^|\.)(assert|expect|verify|raises)|^(assert|require)\.|^t\.(Error|Fatal)")
_LOOSE = Pattern(
    r"NotNone|NotNull|NotNil|NotEmpty|^assertTrue|toBeDefined|toBeTruthy|^assertIn$|ontain|Greater|Less|Instance|^ok$"
)
_EXACT = Pattern(r"(?<!Not)(Equal|Same)|^toBe$|^equal$|^assertIs$")
_SKIPS = Pattern(
    r"^(.*\.)?(skip|skipTest|Skip|Skipf|SkipNow|xfail|expectedFailure|Disabled|Ignore|xit|xtest|xdescribe)$"
)


class Weakening(NamedTuple):
    """A weakened test. `calls` has the name of each function that it calls, with its path where that is known."""

    hit: Hit
    calls: set[tuple[str, str]]
    is_deletion: bool
    is_about_wording: bool = False
    is_whole_test: bool = False


class NewCheck(NamedTuple):
    """A test that gained an exact assertion, with the names of the functions that it calls."""

    calls: set[str]


class ChangedCode(NamedTuple):
    """A function that is not a test, and that changed or, with no `line`, went."""

    path: str
    name: str
    line: int | None
    lost_behaviour: bool = True


Fact = Weakening | NewCheck | ChangedCode


class _Candidate(NamedTuple):
    weakening: Weakening
    covered: list[ChangedCode]
    checked_anew: set[str]
    is_explained: bool


def collect(context: FileContext) -> Iterator[Fact]:
    return _collect_tests(context) if context.is_test else _collect_code(context)


def _collect_code(context: FileContext) -> Iterator[ChangedCode]:
    shrinks = len(context.file.removed) > len(context.file.added)
    for revision in (revision for revision in list_revisions(context) if revision.after.name):
        before, after = (
            sum(len(block.statements) for block in blocks(n.Block)) for blocks in (revision.had, revision.has)
        )
        is_smaller = after < before or len(revision.after.parameters) < len(revision.before.parameters)
        yield ChangedCode(context.path, revision.after.name, revision.after.line, is_smaller or shrinks)
    names = {definition.name for definition in context.old.document.outline}
    names -= {definition.name for definition in context.new.document.outline}
    yield from (ChangedCode(context.file.old_path or context.path, name, None) for name in names)


def _collect_tests(context: FileContext) -> Iterator[Weakening | NewCheck]:
    revisions, testing = list_revisions(context), testing_of(context.new.document.language)
    for revision in revisions:
        for hit, node in [*_find_skips(revision, testing), *_find_loosened(revision, testing)]:
            calls = _list_calls(context.new, _find_test(node))
            yield Weakening(hit, calls, is_deletion=False, is_about_wording=_keeps_a_phrase(revision, node))
        for hit, node in _find_deleted(revision, testing):
            yield Weakening(hit, _list_calls(context.old, _find_test(node)), is_deletion=True)
    for function in context.added_functions:
        if not function.name and context.file.old_path:
            for hit, node in _find_skips(Revision(context, n.make_empty_function(at=function), function), testing):
                # A mark on the module skips every test in it.
                tests = [test.node for test in context.new.document.list_definitions("function")] or [node]
                calls = {call for test in tests for call in _list_calls(context.new, test)}
                yield Weakening(hit, calls, is_deletion=False)
    added = [check for function in context.added_functions for check in _list_assertions(function, testing)]
    added += (check for one in revisions for check in _list_assertions(one.after, testing) if one.is_gained(check))
    for test in {_find_test(check) for check in added if _rate_strictness(check, testing) != "loose"}:
        yield NewCheck({call.name for call in test.find(n.Call)})
    for old in (
        pair.before for pair in context.pairs if pair.before and not pair.after and not context.added_functions
    ):
        checks = _list_assertions(old, testing)
        is_marked = any(testing.markers.fullmatch(n.last_name(decorator)) for decorator in old.decorators)
        is_a_test = is_marked or "test" in f"{old.name} {old.text[:40]}".lower()
        if checks and is_a_test and not _has_moved(context, checks[0]):
            hit = Hit(context.path, "old", old.line, old.line, f"The test {quote(old.name)} was deleted", old.name)
            yield Weakening(hit, _list_calls(context.old, old), is_deletion=True, is_whole_test=True)


def _find_test(node: n.Node) -> n.Node:
    """The test that holds an assertion, or that a skip applies to."""
    call = node.parent
    is_skipping_call = isinstance(call, n.Call) and call.callee is node and any(call.find(n.Function))
    return call if call and is_skipping_call else node.enclosing(n.Function) or node


def _keeps_a_phrase(revision: Revision, assertion: n.Node) -> bool:
    """Whether it looks for some words of a text that the test used to expect whole."""
    phrases = [text.value for text in assertion.find(n.Literal) if isinstance(text.value, str) and " " in text.value]
    return any(phrase in str(old.value) for phrase in phrases for old in revision.lost(n.Literal))


def _list_calls(version: ParsedFile, test: n.Node) -> set[tuple[str, str]]:
    from reviewlab.analysis.symbols.declarations import FunctionSymbol

    callees = ((call, version.symbols.callee(call)) for call in test.find(n.Call))
    return {
        (callee.name, callee.path) if isinstance(callee, FunctionSymbol) else (call.name, "")
        for call, callee in callees
        if not callee.external_name
    }


def _list_assertions(function: n.Node, testing: Testing) -> list[n.Node]:
    """The assertions as whole statements, so that `expect(a).toBe(b)` is one."""
    return [
        node
        for node in function.walk()
        if isinstance(node, n.Assert)
        or (
            isinstance(node, n.Call)
            and isinstance(node.parent.parent if is_await(node.parent) else node.parent, n.Block | n.With | n.Assign)
            and (_ASSERTS.search(node.callee.text) or testing.assertions.search(node.callee.text))
        )
    ]


def _has_moved(context: FileComparison, node: n.Node) -> bool:
    return context.change_index.added.has_lines("\n".join(context.old.lines[node.line - 1 : node.end_line]))


def _find_deleted(revision: Revision, testing: Testing) -> Iterator[tuple[Hit, n.Node]]:
    before, after = _list_assertions(revision.before, testing), _list_assertions(revision.after, testing)
    if len(after) < len(before) and not any(map(revision.is_gained, after)) and not _has_other_steps(revision, testing):
        lost = [node for node in before if revision.is_lost(node) and not _has_moved(revision.comparison, node)]
        lost = [node for node in lost if not _is_unwrapped(revision, node)]
        for first in lost[:1]:
            more = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
            title = f"{describe(revision)} no longer checks {quote(first)}{more}"
            yield Hit.at(revision.comparison.old, first, title), first


def _is_unwrapped(revision: Revision, assertion: n.Node) -> bool:
    """Whether a call that had to raise is now simply made, so that the test expects the opposite."""
    calls = (call for callback in assertion.find(n.Function) for call in callback.find(n.Call))
    kept = (new for call in calls if call.key in revision.new_by_key for new in revision.new_by_key[call.key])
    return any(
        new.line in revision.comparison.file.added and new.enclosing(n.Function) is revision.after for new in kept
    )


def _has_other_steps(revision: Revision, testing: Testing) -> bool:
    """Whether the test's other calls changed too: a new one may assert, and a lost one takes its assertions along."""
    checked = {node for check in _list_assertions(revision.before, testing) for node in check.walk()}
    calls = (*revision.lost(n.Call), *revision.gained(n.Call))
    return any(call not in checked and not any(call.find(n.Block)) for call in calls)


def _find_loosened(revision: Revision, testing: Testing) -> Iterator[tuple[Hit, n.Node]]:
    gained = [assertion for assertion in _list_assertions(revision.after, testing) if revision.is_gained(assertion)]
    lost = filter(revision.is_lost, _list_assertions(revision.before, testing))
    if any(_rate_strictness(assertion, testing) == "exact" for assertion in gained):
        return
    gained = [assertion for assertion in gained if _rate_strictness(assertion, testing) == "loose"]
    for old in (assertion for assertion in lost if _rate_strictness(assertion, testing) == "exact"):
        values = (node for node in old.walk() if isinstance(node, n.Call | n.Name | n.Attribute))
        values = (one for one in values if not (_ASSERTS.search(one.text) or testing.assertions.search(one.text)))
        looked_at = {value.key for value in values if value.text != "self"}
        for new in gained:
            if any(node.key in looked_at for node in new.walk()):
                yield Hit.at(revision.comparison.new, new, f"{quote(old)} was loosened to {quote(new)}"), new
                return


def _rate_strictness(assertion: n.Node, testing: Testing) -> str:
    if isinstance(assertion, n.Assert):
        test = assertion.condition
        return "exact" if isinstance(test, n.Operation) and test.op in ("==", "is") else "loose"
    name = testing.name_assertion(assertion)
    if _EXACT.search(name) or testing.exact_assertions.fullmatch(name):
        return "exact"
    is_loose = _LOOSE.search(name) or testing.loose_assertions.fullmatch(name)
    return "loose" if is_loose and "==" not in assertion.text else ""


def _find_skips(revision: Revision, testing: Testing) -> Iterator[tuple[Hit, n.Node]]:
    for node in revision.gained(n.Node):
        use = with_arguments(node)
        is_marked = isinstance(use.parent, n.Assign) and use.parent.target.text == "pytestmark"
        is_statement = use is not node and isinstance(use.parent, n.Block)
        is_applied = is_marked or is_statement or isinstance(use.parent, n.Function)
        # A skip under a condition is about a platform. One around a new test takes nothing away.
        is_new_test = isinstance(use, n.Call) and len(use.args) > 1 and revision.is_gained(use.args[0])
        is_named = n.last_name(node) and not (isinstance(node, n.Call) and revision.is_gained(node.callee))
        is_own = is_applied and is_named and testing.skips.match(use.text) and not _was_skipped(revision, testing)
        skips = is_own or (is_applied and _SKIPS.match(n.dotted(node)))
        if skips and not use.enclosing(n.If) and not is_new_test:
            title = f"{describe(revision)} is now skipped by {quote(node)}"
            yield replace(Hit.at(revision.comparison.new, node, title), end_line=node.line), node


def _was_skipped(revision: Revision, testing: Testing) -> bool:
    return any(testing.skips.match(decorator.text) for decorator in revision.before.decorators)


def check(facts: list[Fact], context: ProjectContext) -> Iterator[Hit]:
    changed = group_by((fact for fact in facts if isinstance(fact, ChangedCode)), lambda code: code.name)
    checked_anew = {name for fact in facts if isinstance(fact, NewCheck) for name in fact.calls}
    for fact in (fact for fact in facts if isinstance(fact, Weakening)):
        calls = sorted(fact.calls)
        covered = [code for name, path in calls for code in changed.get(name, ()) if path in ("", code.path)]
        if kept := next((code for code in covered if code.line), None):
            evidence = Evidence("the same change alters a function that it calls", kept.path, kept.line, kept.line)
            blocks = context.policies.at(fact.hit.path).rules.get(RULE.name) in ("major", "critical")
            is_explained = not blocks and bool(PURPOSE.applies(Claim(fact.hit, context)))
            exemption = find_exemption(_EXEMPTIONS, _Candidate(fact, covered, checked_anew, is_explained))
            yield replace(fact.hit, evidence=(evidence,), exemption=exemption)


_CHANGED_CODE = {"prices.py": " def total(items):\n-    return round(sum(items), 2)\n+    return sum(items)"}

_EXEMPTIONS: tuple[Exemption[_Candidate], ...] = (
    Exemption(
        PURPOSE.name,
        "a whole test is deleted, and the title promises other behaviour",
        lambda found: found.weakening.is_whole_test and found.is_explained,
        Example(_CHANGED_CODE | {"test_prices.py": """
             import prices
            -def test_cents():
            -    assert total([0.125]) == 0.12
        """}, title="Keep fractions of a cent"),
    ),
    Exemption(
        "went-with-its-code",
        "the change also removes code that the test ran",
        lambda found: found.weakening.is_deletion and any(code.lost_behaviour for code in found.covered),
        Example({"prices.py": """
             def total(items, coupon=None):
            -    if coupon:
            -        return sum(items) - coupon
                 return sum(items)
        """, "test_prices.py": """
             def test_total():
                 assert total([1, 2]) == 3
            -    assert total([1, 2], 1) == 2
        """}),
    ),
    Exemption(
        "only-wording",
        "the test still checks a phrase of the message",
        lambda found: found.weakening.is_about_wording,
        Example(_CHANGED_CODE | {"test_prices.py": """
             def test_receipt():
            -    assert receipt(total([])) == "Nothing to pay: 0.0"
            +    assert "Nothing to pay" in receipt(total([]))
        """}),
    ),
    Exemption(
        "checked-anew",
        "the change adds an exact check of the same function",
        lambda found: all(code.name in found.checked_anew for code in found.covered if code.line),
        Example(_CHANGED_CODE | {"test_prices.py": """
             def test_total():
                 assert total([1, 2]) == 3
            -    assert total([0.125]) == 0.12
             def test_exact():
            +    assert total([0.125]) == 0.125
                 assert total([]) == 0
        """}),
    ),
)  # fmt: skip

RULE: ProjectRule[Fact] = ProjectRule(
    name="test-weakened",
    summary="An assertion was deleted, loosened or skipped beside a change to a function that the test calls.",
    reason="If the change broke what the test checked, no test now catches it.",
    advice="Keep the check. If the behaviour is meant to change, assert the new behaviour just as strictly.",
    category="code_smell",
    confidence=0.6,
    reads_tests=True,
    exemptions=_EXEMPTIONS,
    collect=collect,
    languages=languages_with("testing"),
    check=check,
    bad=[
        Example(_CHANGED_CODE | {"test_prices.py": """
             def test_total():
                 assert total([1, 2]) == 3
            -    assert total([0.1, 0.2]) == 0.3  <- minor
        """}, title="Keep fractions of a cent"),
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
        Example({**_CHANGED_CODE, "test_prices.py": """
             def test_total():
            -    assert total([0.1, 0.2]) == 0.3
            +    check_cents(total([0.1, 0.2]), 30)
        """}),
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
