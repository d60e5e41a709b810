"""The rule `weaker-substitute`."""

from collections import Counter
from collections.abc import Iterator

from reviewlab.analysis.compare.checks import find_exit
from reviewlab.analysis.compare.delegation import in_new, list_origins
from reviewlab.analysis.compare.removals import list_new_forms
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.languages.library import Guarantee, Library, library_of
from reviewlab.analysis.languages.registry import languages_with
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.text import split_words
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote

_LOSSES: dict[Guarantee, str] = {
    "order": "Its items no longer keep their order, so whatever goes through them sees an arbitrary one.",
    "threads": "It is no longer safe to use from two threads at once.",
    "depth": "What the value holds is now shared with the original, so a change inside one shows in both.",
    "range": "A value past the smaller type's range now overflows or is refused.",
    "case": "Text that differs only in case no longer matches.",
    "anchoring": "Text with anything at all after the pattern now passes.",
    "reentry": "A thread that takes it a second time now deadlocks.",
    "exclusion": "Several goroutines can now be here at once, so any write in it is a race.",
}
_CONSTANT_TIME = {"compare_digest", "constant_time_compare", "timingSafeEqual", "ConstantTimeCompare", "hash_equals"}
_ARITHMETIC = ("+", "-", "*", "/", "//", "<", "<=", ">", ">=")


def check(context: FileContext) -> Iterator[Hit]:
    library = library_of(context.new.document.language)
    for revision in list_revisions(context):
        yield from [*_find_weaker_calls(revision, library), *_find_lost_widening(revision, library)]
        yield from [*_find_truth_tests(revision), *_find_loops_made_ifs(revision), *_find_timing_leaks(revision)]


def _find_weaker_calls(revision: Revision, library: Library) -> Iterator[Hit]:
    """A call that has another callee now, with the same arguments and, if it is assigned, the same target."""
    before, after = (
        Counter((call.name, _describe_use(call)) for call in calls(n.Call))
        for calls in (revision.lost, revision.gained)
    )
    lost = before - after
    for (old, new), guarantee in library.substitutes.items():
        calls = [call for call in revision.gained(n.Call) if call.name == new and (old, _describe_use(call)) in lost]
        if calls and (guarantee != "exclusion" or _writes_shared_state(revision.after)):
            title = f"{describe(revision)} now uses {quote(new)} in place of {quote(old)}"
            yield Hit.at(revision.comparison.new, calls[-1], title, consequence=_LOSSES[guarantee])


def _describe_use(call: n.Call) -> tuple[str, ...]:
    target = call.parent.target.key if isinstance(call.parent, n.Assign) else ""
    return target, *(argument.key for argument in call.args)


def _writes_shared_state(function: n.Function) -> bool:
    assigns = any(isinstance(assign.target, n.Attribute | n.Index) for assign in function.find(n.Assign))
    return assigns or any(call.name == "delete" for call in function.find(n.Call))


def _find_timing_leaks(revision: Revision) -> Iterator[Hit]:
    """The same two values, once compared in constant time, are now compared in the ordinary way."""
    for old in revision.lost(n.Call):
        is_constant = old.name in _CONSTANT_TIME or n.dotted(old.callee) == "MessageDigest.isEqual"
        if not is_constant or len(old.args) != 2:
            continue
        plain: list[n.Node] = [test for test in revision.gained(n.Operation) if test.op in ("==", "!=")]
        plain += (call for call in revision.gained(n.Call) if call.name in ("equals", "Equal"))
        values = {argument.key for argument in old.args}
        if any(values <= {node.key for node in call.walk()} for call in list_new_forms(revision, old)):
            continue
        for new in plain:
            if values <= {node.key for node in new.walk()}:
                title = f"{describe(revision)} now compares with {quote(new)} in place of {quote(old.name)}"
                consequence = "The comparison is no longer constant-time, which allows a timing attack."
                yield Hit.at(revision.comparison.new, new, title, consequence=consequence, cwe=208)


def _find_truth_tests(revision: Revision) -> Iterator[Hit]:
    """`x is not None` became `x`, which is also false for zero, and `x` is a number."""
    tested = {check.node.key: check for check in revision.gained_checks if check.kind == "empty"}
    for old in revision.lost_checks:
        new = tested.get(old.tested.key) if old.kind == "null" else None
        if new and type(new.holder) is type(old.holder) and _can_be_zero(revision, new.node):
            title = f"{describe(revision)} now tests the truthiness of {quote(new.node)} in place of {quote(old.node)}"
            consequence = "Zero is now taken for a missing value."
            yield Hit.at(revision.comparison.new, new.node, title, consequence=consequence, cwe=480)


def _can_be_zero(revision: Revision, value: n.Node) -> bool:
    """Whether the function computes with the value, other than to divide by it, or declares it a number."""
    users = [(node, node.parent) for node in revision.new_by_key[value.key] if isinstance(node.parent, n.Operation)]
    if any(user.op in ("/", "//", "%") and user.operands[-1] is node for node, user in users):
        return False
    parameters = (origin.node for origin in list_origins(in_new(revision, value)))
    types = {word for one in parameters if isinstance(one, n.Parameter) for word in split_words(one.type)}
    return any(user.op in _ARITHMETIC for _, user in users) or not types.isdisjoint(("int", "float", "number"))


def _find_loops_made_ifs(revision: Revision) -> Iterator[Hit]:
    loops = {(loop.condition.key, loop.body.key) for loop in revision.lost(n.Loop) if loop.condition}
    for new in revision.gained(n.If):
        if (new.condition.key, new.then.key) in loops and not find_exit(new.then):
            title = f"{describe(revision)} now tests {quote(new.condition)} once instead of in a loop"
            consequence = "The code after it can now run while that still holds."
            yield Hit.at(revision.comparison.new, new.condition, title, consequence=consequence)


def _find_lost_widening(revision: Revision, library: Library) -> Iterator[Hit]:
    for old in revision.lost(n.Cast):
        is_arithmetic = isinstance(old.parent, n.Operation) and old.parent.op in ("*", "/", "<<", "+")
        if old.type in library.widening_casts and is_arithmetic and revision.is_reduced(old, old.value):
            now = revision.counterpart(old.value)
            if not any(_is_wide(revision, operand, library) for operand in (now.parent or now).children):
                consequence = "If its operands are `int`, it now overflows or drops the fraction."
                title = f"In {describe(revision)}, {quote(old.value)} is no longer widened to {quote(old.type)}"
                yield Hit.at(revision.comparison.old, old, title, consequence=consequence, cwe=190)


def _is_wide(revision: Revision, operand: n.Node, library: Library) -> bool:
    if isinstance(operand, n.Literal):
        return isinstance(operand.value, float) or operand.text.endswith(("L", "l"))
    written = operand.type if isinstance(operand, n.Cast) else revision.comparison.new.symbols.type_of(operand).text
    return written in library.widening_casts


RULE = FileRule(
    name="weaker-substitute",
    summary="A type, call or test was replaced by a similar one with weaker guarantees.",
    reason="Code that relied on the stronger guarantee still compiles, and fails only on some inputs.",
    advice="Go back to the stronger one, unless nothing relies on it.",
    languages=languages_with("library"),
    check=check,
    bad=[
        Example({"Sessions.java": """
             class Sessions {
            -    final Map<String, User> open = new ConcurrentHashMap<>();
            +    final Map<String, User> open = new HashMap<>();  <- minor
             }
        """}),
        Example({"wait.py": """
             def deadline(now, timeout):
            -    return now + timeout if timeout is not None else None
            +    return now + timeout if timeout else None  <- minor
        """}),
        Example({"Queue.java": """
             class Queue {
                 synchronized Job take() throws InterruptedException {
            -        while (jobs.isEmpty()) wait();
            +        if (jobs.isEmpty()) wait();  <- minor
                     return jobs.pop();
                 }
             }
        """}),
        Example({"Clock.java": """
             class Clock {
            -    long millis(int days) { return (long) days * 86400000; }  <- minor
            +    long millis(int days) { return days * 86400000; }
             }
        """}),
        Example({"tokens.py": """
             def matches(given, expected):
            -    return hmac.compare_digest(given, expected)
            +    return given == expected  <- minor
        """}),
        Example({"Tokens.java": """
             class Tokens {
            -    boolean matches(byte[] given) { return MessageDigest.isEqual(given, expected); }
            +    boolean matches(byte[] given) { return Arrays.equals(given, expected); }  <- minor
             }
        """}),
    ],
    near_misses=[
        Example({"tokens.py": """
             def matches(given, expected):
            -    return hmac.compare_digest(given, expected)
            +    return len(given) == len(expected) and hmac.compare_digest(given.encode(), expected.encode())
        """}),
        Example({"Sessions.java": """
             class Sessions {
            -    final Map<String, User> open = new HashMap<>();
            +    final Map<String, User> open = new ConcurrentHashMap<>();
             }
        """}),
        Example({"routes.ts": """
             function run(route?: Route) {
            -  if (route !== undefined) route.handle();
            +  if (route) route.handle();
             }
        """}),
        Example({"Clock.java": """
             class Clock {
            -    long millis(long days) { return (long) days * 86400000; }
            +    long millis(long days) { return days * 86400000; }
             }
        """}),
        Example({"Keys.java": """
             class Keys {
            -    boolean same(String b) { return exact ? keys[0].equals(b) : keys[0].equalsIgnoreCase(b); }
            +    boolean same(String b) { return exact ? first.equals(b) : first.equalsIgnoreCase(b); }
             }
        """}),
    ],
)  # fmt: skip
