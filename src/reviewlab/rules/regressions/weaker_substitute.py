"""The rule `weaker-substitute`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.revision import Revision, revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.paths import suffix
from reviewlab.rules.file_context import FileContext
from reviewlab.rules.rule import Example, FileRule, Hit, code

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
    "py": {("RLock", "Lock"): "A thread that takes it a second time now waits for ever."},
    "go": {("Lock", "RLock"): "Several goroutines can now be here at once, so any write in it is a race."},
}


def check(edit: FileContext) -> Iterator[Hit]:
    for revision in revisions(edit):
        gained = {call.name: call for call in revision.gained(n.Call)}
        lost = {call.name for call in revision.lost(n.Call)}
        for (old, new), consequence in (_SUBSTITUTES | _LOCKS.get(suffix(edit.path), {})).items():
            if old in lost and new in gained and revision.has_fewer_calls_of(old):
                title = f"{revision.subject} now uses {code(new)} in place of {code(old)}"
                yield edit.new.hit(gained[new], title, consequence=consequence)
        yield from [*_narrowed(revision), *_truth_for_null(revision), *_once_for_repeatedly(revision)]
        yield from _timed_comparisons(revision)


def _timed_comparisons(revision: Revision) -> Iterator[Hit]:
    """The same two values, once compared in constant time, are now compared in the ordinary way."""
    for old in revision.lost(n.Call):
        is_constant = old.name in _CONSTANT_TIME or n.dotted(old.callee) == "MessageDigest.isEqual"
        if not (is_constant and revision.has_fewer_calls_of(old.name)):
            continue
        plain: list[n.Node] = [each for each in revision.gained(n.Operation) if each.op in ("==", "!=")]
        plain += (each for each in revision.gained(n.Call) if each.name in ("equals", "Equal"))
        for new in plain:
            if len(old.args) == 2 and {x.key for x in old.args} <= {x.key for x in new.walk()}:
                title = f"{revision.subject} now compares with {code(new)} in place of {code(old.name)}"
                consequence = "The time that it takes now tells an attacker how much of a guess was right."
                yield revision.edit.new.hit(new, title, consequence=consequence, cwe=208)


def _truth_for_null(revision: Revision) -> Iterator[Hit]:
    """`x is not None` became `x`, which is also false for zero and for what is empty."""
    tested = {each.node.key: each for each in revision.gained_checks if each.kind == "empty"}
    for old in revision.lost_checks:
        new = tested.get(old.tested.key) if old.kind == "null" else None
        if new and type(new.holder) is type(old.holder) and not isinstance(new.node, n.Call) and not revision.new_calls:
            title = f"{revision.subject} now tests the truth of {code(new.node)} in place of {code(old.node)}"
            consequence = "Zero, an empty string and an empty collection are now taken for a missing value."
            yield revision.edit.new.hit(new.node, title, consequence=consequence, cwe=480)


def _once_for_repeatedly(revision: Revision) -> Iterator[Hit]:
    loops = {each.condition.key for each in revision.lost(n.Loop) if each.condition}
    loops -= {each.condition.key for each in revision.after.find(n.Loop) if each.condition}
    loops -= {branch.condition.key for branch in revision.had(n.If)}
    for new in revision.gained(n.If):
        if new.condition.key in loops:
            title = f"{revision.subject} now tests {code(new.condition)} once, where it looped on it"
            consequence = "The code after it can now run while that still holds."
            yield revision.edit.new.hit(new.condition, title, consequence=consequence)


def _narrowed(revision: Revision) -> Iterator[Hit]:
    for old in revision.lost(n.Cast):
        is_arithmetic = isinstance(old.parent, n.Operation) and old.parent.op in ("*", "/", "<<", "+")
        if old.type in ("long", "double") and is_arithmetic and revision.is_reduced(old, old.value):
            consequence = "If its operands are `int`, it now overflows or drops the fraction."
            title = f"In {revision.subject}, {code(old.value)} is no longer widened to {code(old.type)}"
            yield revision.edit.old.hit(old, title, consequence=consequence, cwe=190)


RULES = [
    FileRule(
        name="weaker-substitute",
        summary="A type, call or test was replaced by a near relative that promises less.",
        reason="Code that relied on the stronger promise still compiles, and fails only on some inputs.",
        advice="Go back to the stronger one, unless nothing relies on it.",
        check=check,
        bad=[
            Example({"Sessions.java": """
                 class Sessions {
                -    final Map<String, User> open = new ConcurrentHashMap<>();
                +    final Map<String, User> open = new HashMap<>();
                 }
            """}),
            Example({"wait.py": """
                 def deadline(now, timeout):
                -    return now + timeout if timeout is not None else None
                +    return now + timeout if timeout else None
            """}),
            Example({"Queue.java": """
                 class Queue {
                     synchronized Job take() throws InterruptedException {
                -        while (jobs.isEmpty()) wait();
                +        if (jobs.isEmpty()) wait();
                         return jobs.pop();
                     }
                 }
            """}),
            Example({"Clock.java": """
                 class Clock {
                -    long millis(int days) { return (long) days * 86400000; }
                +    long millis(int days) { return days * 86400000; }
                 }
            """}),
            Example({"tokens.py": """
                 def matches(given, expected):
                -    return hmac.compare_digest(given, expected)
                +    return given == expected
            """}),
            Example({"Tokens.java": """
                 class Tokens {
                -    boolean matches(byte[] given) { return MessageDigest.isEqual(given, expected); }
                +    boolean matches(byte[] given) { return Arrays.equals(given, expected); }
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
    ),
]  # fmt: skip
