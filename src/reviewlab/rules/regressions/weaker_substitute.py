"""The rule `weaker-substitute`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.languages.go import GO
from reviewlab.analysis.languages.python import PYTHON
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote

_UNORDERED = "Its items no longer keep their order, so whatever goes through them sees an arbitrary one."
_UNSHARED = "It is no longer safe to use from two threads at once."
_NARROW = "A value past the smaller type's range now overflows or is refused."
_CASED = "Text that differs only in case no longer matches."
_SUBSTITUTES = {
    ("LinkedHashMap", "HashMap"): _UNORDERED, ("LinkedHashSet", "HashSet"): _UNORDERED,
    ("TreeMap", "HashMap"): _UNORDERED, ("TreeSet", "HashSet"): _UNORDERED,
    ("ConcurrentHashMap", "HashMap"): _UNSHARED, ("CopyOnWriteArrayList", "ArrayList"): _UNSHARED,
    ("deepcopy", "copy"): "What the value holds is now shared with the original, so a change inside one shows in both.",
    ("parseLong", "parseInt"): _NARROW, ("parseDouble", "parseFloat"): _NARROW,
    ("equalsIgnoreCase", "equals"): _CASED, ("compareToIgnoreCase", "compareTo"): _CASED,
    ("fullmatch", "match"): "Text with anything at all after the pattern now passes.",
    ("discard", "remove"): "A missing item now raises an error.",
}  # fmt: skip
_CONSTANT_TIME = {"compare_digest", "constant_time_compare", "timingSafeEqual", "ConstantTimeCompare"}
_LOCKS = {
    PYTHON: {("RLock", "Lock"): "A thread that takes it a second time now deadlocks."},
    GO: {("Lock", "RLock"): "Several goroutines can now be here at once, so any write in it is a race."},
}


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        gained = {call.name: call for call in revision.gained(n.Call)}
        lost = {call.name for call in revision.lost(n.Call)}
        for (old, new), consequence in (_SUBSTITUTES | _LOCKS.get(context.new.document.language, {})).items():
            if old in lost and new in gained and revision.has_fewer_calls_of(old):
                title = f"{describe(revision)} now uses {quote(new)} in place of {quote(old)}"
                yield Hit.at(context.new, gained[new], title, consequence=consequence)
        yield from [*_find_lost_widening(revision), *_find_truth_tests(revision), *_find_loops_made_ifs(revision)]
        yield from _find_timing_leaks(revision)


def _find_timing_leaks(revision: Revision) -> Iterator[Hit]:
    """The same two values, once compared in constant time, are now compared in the ordinary way."""
    for old in revision.lost(n.Call):
        is_constant = old.name in _CONSTANT_TIME or n.dotted(old.callee) == "MessageDigest.isEqual"
        if not (is_constant and revision.has_fewer_calls_of(old.name)):
            continue
        plain: list[n.Node] = [test for test in revision.gained(n.Operation) if test.op in ("==", "!=")]
        plain += (call for call in revision.gained(n.Call) if call.name in ("equals", "Equal"))
        for new in plain:
            if len(old.args) == 2 and {arg.key for arg in old.args} <= {node.key for node in new.walk()}:
                title = f"{describe(revision)} now compares with {quote(new)} in place of {quote(old.name)}"
                consequence = "The comparison is no longer constant-time, which allows a timing attack."
                yield Hit.at(revision.comparison.new, new, title, consequence=consequence, cwe=208)


def _find_truth_tests(revision: Revision) -> Iterator[Hit]:
    """`x is not None` became `x`, which is also false for zero and for what is empty."""
    tested = {check.node.key: check for check in revision.gained_checks if check.kind == "empty"}
    for old in revision.lost_checks:
        new = tested.get(old.tested.key) if old.kind == "null" else None
        if new and type(new.holder) is type(old.holder) and not isinstance(new.node, n.Call) and not revision.new_calls:
            title = f"{describe(revision)} now tests the truthiness of {quote(new.node)} in place of {quote(old.node)}"
            consequence = "Zero, an empty string and an empty collection are now taken for a missing value."
            yield Hit.at(revision.comparison.new, new.node, title, consequence=consequence, cwe=480)


def _find_loops_made_ifs(revision: Revision) -> Iterator[Hit]:
    loops = {loop.condition.key for loop in revision.lost(n.Loop) if loop.condition}
    loops -= {loop.condition.key for loop in revision.after.find(n.Loop) if loop.condition}
    loops -= {branch.condition.key for branch in revision.had(n.If)}
    for new in revision.gained(n.If):
        if new.condition.key in loops:
            title = f"{describe(revision)} now tests {quote(new.condition)} once instead of in a loop"
            consequence = "The code after it can now run while that still holds."
            yield Hit.at(revision.comparison.new, new.condition, title, consequence=consequence)


def _find_lost_widening(revision: Revision) -> Iterator[Hit]:
    for old in revision.lost(n.Cast):
        is_arithmetic = isinstance(old.parent, n.Operation) and old.parent.op in ("*", "/", "<<", "+")
        if old.type in ("long", "double") and is_arithmetic and revision.is_reduced(old, old.value):
            consequence = "If its operands are `int`, it now overflows or drops the fraction."
            title = f"In {describe(revision)}, {quote(old.value)} is no longer widened to {quote(old.type)}"
            yield Hit.at(revision.comparison.old, old, title, consequence=consequence, cwe=190)


RULE = FileRule(
    name="weaker-substitute",
    summary="A type, call or test was replaced by a similar one with weaker guarantees.",
    reason="Code that relied on the stronger guarantee still compiles, and fails only on some inputs.",
    advice="Go back to the stronger one, unless nothing relies on it.",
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
    ],
)  # fmt: skip
